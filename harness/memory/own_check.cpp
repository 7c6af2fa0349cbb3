#include "memory/own_check.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "memory/sequence_driver.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/process.hpp"
#include "sequence/rules.hpp"

namespace clgate::memory {
namespace {

constexpr int kSkipStatus = 77;
constexpr std::size_t kLongestOutput = 1500;

void run_sequence(const sequence::SequenceFile& file) {
  const sequence::Sequence& commands = file.sequence;
  const Using there(device_count(commands.queues) > 1 ? pair_session() : session());
  sequence::Capabilities capabilities = capabilities_of(session(), Objects::all);
  capabilities.largest_buffer = session().capabilities().largest_buffer;
  const std::set<std::string> avoided = std::exchange(capabilities.left_out, {});
  const std::string objection = objection_to(commands, capabilities);
  require(objection.empty(), "the device cannot run this sequence: " + objection);
  for (const std::string& entry : avoided) {
    capabilities.left_out = {entry};
    // What no bug of this device leaves out is left out for the peer's sake, or a simulator's.
    const bool stops = stops_at(entry) || !job().precautions.avoid.contains(entry);
    if (stops && !objection_to(commands, capabilities).empty()) stop_at(entry);
  }
  capabilities.left_out = avoided;  // some are left out by waits that the plan adds
  std::uint64_t bytes = 0;
  for (const sequence::CommandSpec& command : commands.commands) bytes += model::volume(command.box());
  require_memory(0, 0, 2 * bytes);
  prepare(commands);
  const sequence::Plan plan = plan_of(commands, capabilities);
  if (const auto failure = failure_of(plan)) stop(*failure);
  if (file.is_calls_only || compares_bytes(plan)) return;
  doubt(
      fmt::format("it compares no byte: read bytes that it has written, or add the line {}\n"
                  "it reads nothing, or only undefined bytes. With that line it passes if its calls succeed",
                  sequence::kCallsOnly));
}

std::map<std::string, std::string> variables_of_program() {
  const model::DeviceInfo& device = job().device;
  return {{"CLGATE_DEVICE", device.selector},
          {"CLGATE_DEVICE_NAME", device.name},
          {"CLGATE_PLATFORM_INDEX", std::to_string(device.platform_index)},
          {"CLGATE_DEVICE_INDEX", std::to_string(device.device_index)},
          {"CLGATE_PCI_ADDRESS", device.pci_address},
          {"CLGATE_SEED", std::to_string(job().seed())}};
}

/// Passes on what the program prints, and keeps the end of it. The parent ends one that hangs, with this worker.
os::Ending run_to_end(const os::Path& program, std::string& output) {
  os::Pipe pipe;
  os::Child child({.program = program,
                   .environment = variables_of_program(),
                   .descriptors = {{1, pipe.writing.number()}, {2, pipe.writing.number()}}});
  pipe.writing = os::Descriptor();
  while (true) {
    const std::optional<os::Ending> ending = child.poll();
    const std::string bytes = pipe.read_some();
    os::write_all(STDERR_FILENO, bytes);
    output += bytes;
    output.erase(0, output.size() - std::min(output.size(), kLongestOutput));
    if (ending) return *ending;
    os::wait_for_input({&pipe}, std::chrono::milliseconds(5));
  }
}

/// A shell and the dynamic loader exit with 126 or 127, but for a library that is too old the loader exits with 1.
bool could_not_start(const os::Ending& ending, const std::string& last_line) {
  return ending.status == 126 || ending.status == 127 ||
         (ending.status == 1 && model::matches_glob("*: version `*' not found (required by *", last_line));
}

void run_program(const os::Path& program) {
  std::string output;
  const protocol::Call as_call(program.filename().string());
  device::call_board->enter(as_call);
  os::Ending ending;
  try {
    ending = run_to_end(program, output);
  } catch (const Error& error) {
    ending.status = 127;
    output = error.what();
  }
  device::call_board->leave(as_call);
  if (ending.is_clean()) return;

  output = model::trim(model::clean_text(output));
  const std::string last_line = output.substr(output.rfind('\n') + 1);
  require(ending.status != kSkipStatus, last_line.empty() ? "the program exited with 77" : last_line);
  const std::string printed = output.empty() ? "" : "\nthe end of its output:\n" + output;
  if (could_not_start(ending, last_line)) {
    // This says nothing about the driver, so it must not pass as a known failure, or as one that two drivers share.
    const std::string cause = last_line.empty() ? fmt::format("it exited with {}", ending.status) : last_line;
    stop({.outcome = model::Outcome::violated,
          .detail = fmt::format("the program cannot start: {}{}", cause, output == last_line ? "" : printed),
          .signature = "cannot start",
          .external = true});
  }
  if (ending.signal == 0)
    fail(fmt::format("exit {}", ending.status),
         fmt::format("the program exited with status {}{}", ending.status, printed));
  const std::string signal = os::signal_name(ending.signal);
  stop({.outcome = model::Outcome::broken,
        .detail = fmt::format("the program crashed with {}{}", signal, printed),
        .signature = signal,
        .symptom = model::Symptom::crash});
}

}  // namespace

void run_own_check(const protocol::OwnCheck& own) {
  if (own.commands) return run_sequence(*own.commands);
  run_program(own.file);
}

}  // namespace clgate::memory
