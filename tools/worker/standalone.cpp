#include "worker/standalone.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "check/fixture.hpp"
#include "check/running.hpp"
#include "judge/judge.hpp"
#include "judge/status.hpp"
#include "model/text.hpp"
#include "options/arguments.hpp"
#include "os/error.hpp"
#include "os/system.hpp"
#include "os/terminal.hpp"
#include "report/causes.hpp"
#include "report/shell_commands.hpp"
#include "runner/catalogue.hpp"
#include "runner/device_lock.hpp"
#include "runner/discovery.hpp"
#include "runner/host_run.hpp"
#include "runner/probes.hpp"
#include "runner/worker_processes.hpp"
#include "stats/critical_value.hpp"

namespace clgate::tools {
namespace {

using model::ExitStatus;
using model::Verdict;

model::DeviceInfo only_device(const runner::Discovery& discovery, const model::Options& options) {
  if (const auto missing = missing_devices(discovery, options.selection.devices)) throw Error(*missing);
  const std::vector<model::DeviceInfo> devices = runner::select_devices(discovery.devices, options.selection.devices);
  if (devices.size() > 1) {
    std::string choices;
    for (const model::DeviceInfo& device : devices) choices += "\n  " + device.selector;
    throw Error("this program tests one device; set CLGATE_DEVICE to one of:" + choices);
  }
  return devices.front();
}

void assert_verdict(const model::Judgement& judgement) {
  if (is_red(judgement.verdict)) GTEST_FAIL() << judgement.message;
  if (judgement.verdict != Verdict::pass) GTEST_SKIP() << name_of(judgement.verdict) << ": " << judgement.message;
}

/// Those that the first part of GoogleTest's filter takes.
std::vector<model::CheckInfo> checks_of_gtest(const std::vector<check::Entry>& entries) {
  const std::string filter = GTEST_FLAG_GET(filter).substr(0, GTEST_FLAG_GET(filter).find('-'));
  std::vector<model::CheckInfo> checks;
  for (const check::Entry& entry : entries) {
    if (filter.empty() || model::matches_filter(filter, entry.info.id)) checks.push_back(entry.info);
  }
  return checks;
}

ExitStatus run_tests(int argc, char** argv) {
  model::Options options;
  CommandLine line("clgate-suites", "");
  add_run_options(line, options);
  add_judging_options(line, options.judging);
  line.parse({});
  const bool wants_help = argc > 1 && std::string_view(argv[1]) == "--help";
  testing::InitGoogleTest(&argc, argv);
  if (argc > 1 && !wants_help)
    throw Error(fmt::format("unknown argument {}; clgate's options come from CLGATE_* variables here", argv[1]));

  std::vector<check::Entry> entries = check::catalogue([](const std::string&) { return true; });
  std::erase_if(entries, [&](const check::Entry& entry) { return !selects(options.selection, entry.info); });
  if (GTEST_FLAG_GET(list_tests) || wants_help) {
    check::register_tests(entries, {});
    return RUN_ALL_TESTS() == 0 ? ExitStatus::passed : ExitStatus::failed;
  }

  runner::WorkerProcesses workers;
  const runner::Discovery discovery = discover(workers, options);
  const model::DeviceInfo device = only_device(discovery, options);
  const runner::Baselines stored = runner::load_baselines(options.judging, {device}, discovery.devices);
  const model::HostRun run = runner::new_run(options);
  judge::Judge judge(runner::reference_in(stored, run, device), run, device);
  protocol::Job job = runner::job_for(options, device, judge, discovery.devices, stored);
  runner::Progress progress;
  const auto locks = runner::DeviceLocks(progress, options.execution.lock_timeout_seconds)
                         .take({job.device, job.peer.value_or(job.device)});

  // Probes run in workers here too, since they may crash.
  os::OwnFiles no_files;
  runner::Logs no_logs(no_files);
  runner::Supervisor supervisor(workers, job, judge, progress, no_logs);
  const std::vector<model::CheckInfo> catalogue = read_catalogue(workers, "");
  runner::Probes probes(supervisor, judge.known(), catalogue);
  probes.run_before(checks_of_gtest(entries), false);
  std::vector<std::string> ids(entries.size());
  std::ranges::transform(entries, ids.begin(), [](const check::Entry& entry) { return entry.info.id; });
  job = supervisor.job_for(ids);
  for (const auto& [name, value] : workers.environment_for(job.device.library)) os::set_environment(name, value);
  std::erase_if(entries,
                [&](const check::Entry& entry) { return judge.known().reason_to_skip(entry.info.id) != nullptr; });

  const auto is_rate = [](const check::Entry& entry) { return entry.info.kind == model::Kind::rate; };
  const judge::Policy one_process = judge::final_policy(stats::critical_value(std::ranges::count_if(entries, is_rate)));
  model::DeviceResult result{device, runner::host_class_of(options.judging)};
  if (const auto problem = runner::unexpected_driver(options.judging, job.device)) result.problems.push_back(*problem);
  check::register_tests(entries, [&](const model::CheckInfo& check, const model::Observation& observation) {
    // GoogleTest wants each verdict at once, so each rate is judged alone.
    model::DeviceResult alone{.device = job.device, .checks = {{check, observation}}};
    probes.run_after(alone.checks);
    judge.judge(alone, one_process);
    report::put_into_words(result.checks.emplace_back(alone.checks.front()), options, device);
    assert_verdict(result.checks.back().judgement);
  });
  const check::Running running(job, [](const protocol::Message&) {});
  if (RUN_ALL_TESTS() != 0) return ExitStatus::failed;

  judge.conclude(result);
  for (const model::Problem& problem : result.problems) os::print(stderr, problem.message + '\n');
  judge::Tally tally;
  tally.add(result, options.judging.strict);
  for (const model::Doubt& doubt : tally.doubts()) {
    os::print(stderr, report::sentence_of(doubt, run, result) + '\n');
    if (doubt.cause == model::Cause::no_baseline)
      os::print(stderr, "To record a baseline: " + report::update_command(options) + '\n');
  }
  return tally.status();
}

}  // namespace

int standalone_main(int argc, char** argv) {
  try {
    return static_cast<int>(run_tests(argc, argv));
  } catch (const std::exception& error) {
    os::print(stderr, fmt::format("clgate-suites: {}\n", error.what()));
    return static_cast<int>(ExitStatus::could_not_run);
  }
}

}  // namespace clgate::tools
