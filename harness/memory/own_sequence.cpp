#include "memory/own_sequence.hpp"

#include <fmt/format.h>

#include "check/running.hpp"
#include "memory/link_witness.hpp"
#include "memory/sequence_driver.hpp"
#include "memory/timed_memory.hpp"
#include "os/heap.hpp"
#include "os/pages.hpp"
#include "protocol/sequence_job.hpp"
#include "sequence/rules.hpp"
#include "sequence/timing.hpp"

namespace clgate::memory {
namespace {

constexpr double kSecondsOfPasses = 1;

Session& session_for(const sequence::Sequence& commands) {
  return device_count(commands.queues) > 1 ? pair_session() : session();
}

/// Ends the check if the device cannot run the commands, or must not.
sequence::Plan plan_on_device(const sequence::Sequence& commands) {
  sequence::Capabilities capabilities = capabilities_of(session(), Objects::all);
  capabilities.largest_buffer = session().capabilities().largest_buffer;
  capabilities.longest_side = sequence::any_device().longest_side;
  capabilities.most_rows = sequence::any_device().most_rows;
  std::set<std::string> avoided = std::exchange(capabilities.left_out, {});
  const std::string objection = objection_to(commands, capabilities);
  require(objection.empty(), "the device cannot run this sequence: " + objection);
  require_images(commands);
  std::erase_if(avoided, [&](const std::string& entry) {
    capabilities.left_out = {entry};
    if (objection_to(commands, capabilities).empty()) return false;
    // What no bug of this device leaves out is left out for the peer's sake, or a simulator's.
    if (stops_at(entry) || !job().precautions.avoid.contains(entry)) stop_at(entry);
    return true;
  });
  capabilities.left_out = avoided;  // some are left out by waits that the plan adds

  std::uint64_t largest = 0;
  std::uint64_t on_device = 0;
  std::uint64_t on_host = 0;
  for (const sequence::CommandSpec& command : commands.commands) {
    const std::uint64_t bytes = model::volume(command.box());
    if (is_kernel(command.op) && bytes > 64_KiB) require_hardware_speed();
    if (has_host_memory(command)) on_host += command.other.end_of(command.box());
    if (command.op != sequence::Op::create) continue;
    on_device += bytes;
    largest = std::max(largest, bytes);
  }
  require_memory(largest, on_device, on_host);
  prepare(commands);
  return plan_of(commands, capabilities);
}

/// Whether a CPU device's new buffer gets used pages or new ones is a factor of five, and a matter of chance. The pages
/// are always used ones here, so that the time is the driver's and not the kernel's.
void give_used_pages_to(const sequence::Sequence& commands) {
  std::uint64_t bytes = 0;
  for (const sequence::CommandSpec& command : commands.commands) {
    const std::uint64_t size = model::volume(command.box());
    if (command.op == sequence::Op::create && size < os::kLargestOnHeap) bytes += size;
  }
  os::warm_heap(2 * bytes);  // aligned blocks leave gaps
  Running::current().check.must_retire = true;
}

}  // namespace

void check_own_sequence(const sequence::SequenceFile& file) {
  const auto given = job().inputs.find(protocol::kReplayInput);
  const bool is_replay = given != job().inputs.end();
  const sequence::Sequence commands = is_replay ? sequence::from_text(given->second) : file.sequence;
  const Using there(session_for(commands));
  const sequence::Plan plan = plan_on_device(commands);
  const std::string position = to_text(protocol::Position{0, capabilities_of(session(), Objects::all)});
  note_in_case_of_crash(protocol::kPositionFact, position);
  if (const auto failure = failure_of(plan)) {
    note_fact(protocol::kPositionFact, position);
    stop(*failure);
  }
  if (file.is_calls_only || compares_bytes(plan)) return;
  doubt(
      fmt::format("it compares no byte: read bytes that it has written, or add the line {}\n"
                  "it reads nothing, or only undefined bytes. With that line it passes if its calls succeed",
                  sequence::kCallsOnly));
}

void time_own_sequence(const protocol::OwnCheck& own) {
  require_hardware_speed();
  const sequence::Sequence& commands = own.commands.value().sequence;
  const Using there(session_for(commands));
  const sequence::Plan plan = plan_on_device(commands);
  const bool is_unified = job().device.unified_memory;
  const sequence::Load load = load_of(commands, !is_unified);
  const os::Pages source(load.bytes);
  const os::Pages spare(load.bytes);
  const auto steady = steady_cores(load.bytes);

  const auto one_pass = [&](int) {
    Running::current().send({.note = "next pass"});  // this restarts the deadline
    if (job().device.type == model::DeviceType::cpu) give_used_pages_to(commands);
    return Repeat{{time_of(plan) / load.operations}, time_host_copy(spare.bytes(), source.bytes())};
  };
  record(measure_transfer({.unit = unit_for(load.bytes),
                           .bytes = load.bytes,
                           .curve = {Operation::both_ways, {}, own.file.filename()},
                           .host_bound = is_unified || load.has_pageable_memory},
                          one_pass, 1, kSecondsOfPasses));
}

}  // namespace clgate::memory
