#include "check/worker_main.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <set>

#include "check/context.hpp"
#include "check/fixture.hpp"
#include "check/running.hpp"
#include "device/discovery.hpp"
#include "device/errors.hpp"
#include "device/replay.hpp"
#include "host/affinity.hpp"
#include "host/card_state.hpp"
#include "host/survey.hpp"
#include "os/backtrace.hpp"
#include "os/error.hpp"
#include "os/pages.hpp"
#include "os/process.hpp"
#include "os/terminal.hpp"

namespace clgate::check {
namespace {

void send(const protocol::Message& message) {
  os::wait_if_crashing();
  if (!message.started.empty()) os::want_backtrace_of_crash(job().backtraces.contains(message.started));
  if (os::write_all(protocol::kStreamDescriptor, to_text(message))) return;
  os::print(stderr, "the result stream cannot be written: has the driver closed descriptors that are not its own?\n");
  std::_Exit(EXIT_FAILURE);
}

void list_checks() {
  std::vector<protocol::Listing> listings;
  const Family* previous = nullptr;
  for (const Entry& entry : catalogue([](const std::string&) { return true; })) {
    if (std::exchange(previous, entry.family) != entry.family || listings.back().shared.bytes != entry.info.bytes)
      listings.push_back({entry.info});
    listings.back().ids.push_back(entry.info.id);
    listings.back().profiles.push_back(entry.info.profile);
  }
  for (protocol::Listing& listing : listings) send({.listed = std::move(listing)});
}

void discover_devices() {
  const device::Discovered found = device::discover(job().device.library);
  for (const std::string& note : found.notes) send({.note = note});
  for (const model::DeviceInfo& info : found.devices) send({.found = info});
}

/// The job's checks, in the job's order.
std::vector<Entry> entries_of_job(OwnBody run_own_check) {
  std::set<std::string_view> families;
  for (const std::string& id : job().checks) families.insert(model::family_of(id));
  std::map<std::string, Entry> by_id;
  for (Entry& entry : catalogue([&](const std::string& family) { return families.contains(family); })) {
    by_id.emplace(entry.info.id, entry);
  }
  if (std::ranges::any_of(job().checks, model::is_own)) {
    static const Family family{.id = model::kOwnSuite, .file = __FILE__};
    for (const protocol::OwnCheck& own : protocol::own_checks_in(job().selection.checks))
      by_id.emplace(own.info.id, Entry{own.info, [=] { run_own_check(own); }, &family});
  }
  std::vector<Entry> entries(job().checks.size());
  std::ranges::transform(job().checks, entries.begin(), [&](const std::string& id) { return by_id.at(id); });
  return entries;
}

void report() {
  const Running& running = Running::current();
  const model::Observation& observation = running.check.observation;
  std::fflush(stdout);
  os::write_all(STDERR_FILENO, protocol::kEndOfOutput);
  send({.finished = observation, .calls = device::take_calls(), .uses = protocol::take_uses()});
  if (running.check.must_retire || may_have_damaged_process()) {
    send({.retired = true});
    std::_Exit(EXIT_SUCCESS);
  }
  const bool is_own_fault =
      observation.outcome == model::Outcome::broken && observation.symptom == model::Symptom::none;
  const bool in_doubt = running.check.call_failed || is_own_fault;
  if (in_doubt && !(running.session && responds(*running.session))) {
    send({.device_lost = true});
    std::_Exit(EXIT_FAILURE);
  }
}

void run_checks(OwnBody run_own_check) {
  host::run_near(job().device.pci_address);
  const std::vector<Entry> entries = entries_of_job(run_own_check);
  Running::current().report_now = report;
  if (job().inputs.contains(protocol::kRecordInput))
    device::start_recording([](const script::Step& step) { send({.recorded = step}); });
  register_tests(
      entries, [](const auto&...) { report(); }, Keep::order);
  testing::InitGoogleTest();
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  if (RUN_ALL_TESTS() != 0) throw Error("GoogleTest failed outside a check");
}

void replay_script() {
  std::vector devices{device::find_device(job().device)};
  if (job().peer) devices.push_back(device::find_device(*job().peer));
  send({.started = job().checks.at(0)});
  device::replay(job().script, devices);
}

void survey_node() {
  constexpr std::ptrdiff_t kLinesInAMessage = 200;
  model::Survey survey = host::survey();
  const std::vector<model::KernelLine> log = std::exchange(survey.log, {});
  for (auto first = log.begin(), last = first; first != log.end(); first = last) {
    last += std::min(kLinesInAMessage, log.end() - first);
    send({.logged = {first, last}});
  }
  send({.surveyed = survey});
}

void inspect_card() {
  const model::CardState in_sysfs = host::state_in_sysfs(job().device.pci_address);
  send({.inspected = in_sysfs});
  send({.inspected = host::with_state_in_nvml(in_sysfs, host::Card(job().device.pci_address).nvml)});
}

void do_job(OwnBody run_own_check) {
  switch (job().task) {
    case protocol::Task::list: return list_checks();
    case protocol::Task::discover: return discover_devices();
    case protocol::Task::survey: return survey_node();
    case protocol::Task::inspect: return inspect_card();
    case protocol::Task::check: return run_checks(run_own_check);
    case protocol::Task::replay: return replay_script();
    case protocol::Task::probe: return probe(session());
  }
}

}  // namespace

int worker_main(OwnBody run_own_check) {
  // Never unmapped: the driver may be called until the very end of the process.
  static auto* const board = new os::Pages(os::Pages::shared(protocol::kBoardDescriptor, sizeof(protocol::CallBoard)));
  device::call_board = reinterpret_cast<protocol::CallBoard*>(board->bytes().data());
  for (int descriptor = protocol::kJobDescriptor; descriptor <= protocol::kBacktraceDescriptor; ++descriptor)
    os::keep_from_children(descriptor);
  os::prepare_backtraces(protocol::kBacktraceDescriptor);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // or a crash would lose what the driver has printed
  os::volunteer_for_oom_kill();
  try {
    const Running running(protocol::parse_job(os::read_file(fmt::format("/proc/self/fd/{}", protocol::kJobDescriptor))),
                          send);
    os::want_backtrace_of_crash(job().task == protocol::Task::discover);
    if (job().execution.trace && job().task == protocol::Task::check) device::start_tracing();
    do_job(run_own_check);
    send({.done = true});
    return EXIT_SUCCESS;
  } catch (const cl::Error& error) {
    os::print(stderr, fmt::format("{} returned {}\n", error.what(), device::error_name(error.err())));
  } catch (const std::exception& error) {
    os::print(stderr, fmt::format("{}\n", error.what()));
  }
  return EXIT_FAILURE;
}

}  // namespace clgate::check
