#include "runner/host_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "baseline/key.hpp"
#include "baseline/store.hpp"
#include "model/groups.hpp"
#include "model/text.hpp"
#include "model/version.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"
#include "os/stopwatch.hpp"
#include "os/system.hpp"
#include "protocol/sequence_job.hpp"
#include "runner/card_state.hpp"
#include "runner/card_workers.hpp"
#include "runner/catalogue.hpp"
#include "runner/deal.hpp"
#include "runner/discovery.hpp"
#include "runner/drivers.hpp"
#include "runner/old_side.hpp"
#include "runner/probes.hpp"
#include "runner/reproducers.hpp"

namespace clgate::runner {
namespace {

using model::DeviceInfo;
using model::Verdict;

/// Notes the plan of a shard in `selection`.
std::vector<model::CheckInfo> checks_for(const std::vector<model::CheckInfo>& catalogue, model::Selection& selection,
                                         Purpose purpose) {
  std::vector<model::CheckInfo> checks = select_checks(catalogue, selection);
  if (purpose == Purpose::describe) {
    std::erase_if(checks, std::not_fn(judge::needs_reference));
    if (checks.empty()) throw Error("no trait or rate is selected; 'clgate run' runs contracts and limits");
  }
  return selection.shard ? deal(checks, *selection.shard) : checks;
}

/// Takes in what discovery has to say, and returns the devices to test.
std::vector<DeviceInfo> devices_for(model::HostRun& run, const Discovery& discovery) {
  const model::Options& options = run.options;
  const std::vector<std::string>& selectors = options.selection.devices;
  std::vector<DeviceInfo> devices = select_devices(discovery.devices, selectors);
  const std::optional<std::string> missing = missing_devices(discovery, selectors);
  run.notes = discovery.notes;

  // A broken driver may hide a device that was asked for, unless each was asked for by name and found.
  const auto is_type = [](const std::string& selector) {
    return model::from_name<model::DeviceType>(model::lower_case(selector)).has_value();
  };
  const bool matters = missing || selectors.empty() || std::ranges::any_of(selectors, is_type);
  for (const model::Problem& problem : discovery.problems) {
    if (matters) {
      run.problems.push_back(problem);
    } else {
      run.notes.push_back(problem.message);
    }
  }
  const std::size_t cards = count_cards(devices);
  if (options.judging.expect_devices && std::cmp_less(cards, *options.judging.expect_devices)) {
    run.problems.push_back(
        {"Run.ExpectedDevices", Verdict::fail,
         fmt::format("a card has vanished: --expect-devices is {}, and {} found", *options.judging.expect_devices,
                     model::count_of(cards, "device was", "devices were"))});
  }
  if (missing && run.problems.empty()) throw Error(*missing);
  if (missing) run.problems.push_back({"Run.Devices", Verdict::error, *missing});
  return devices;
}

/// Says what --fail-fast has left undone.
model::Problem failed_fast(const std::vector<model::DeviceResult>& results, std::size_t devices,
                           const std::vector<model::CheckInfo>& checks) {
  model::Groups<std::string_view, std::size_t> by_suite;
  std::size_t total = 0;
  for (const model::DeviceResult& result : results) {
    std::set<std::string_view> run;
    for (const model::CheckResult& check : result.checks) run.insert(check.info.id);
    for (const model::CheckInfo& check : checks) {
      if (run.contains(check.id)) continue;
      ++by_suite[model::suite_of(check.id)];
      ++total;
    }
  }
  std::vector<std::string> parts;
  for (const auto& [suite, count] : by_suite) parts.push_back(fmt::format("{} of {}", count, suite));
  std::string message =
      fmt::format("--fail-fast stopped the run, and {} not run", model::count_of(total, "check was", "checks were"));
  if (results.size() < devices)
    message += ", nor any on " + model::count_of(devices - results.size(), "further device", "further devices");
  return {model::kFailedFast, Verdict::error, fmt::format("{}\n{}", message, model::join(parts, ", "))};
}

/// In the order of the devices, less those that were not begun. After an Error, no further one is.
std::vector<model::DeviceResult> for_each_card(const std::vector<DeviceInfo>& devices, std::size_t at_once,
                                               const auto& check) {
  std::vector<std::optional<model::DeviceResult>> results(devices.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    try {
      for (std::size_t index = 0; os::stop_signal() == 0 && (index = next++) < devices.size();)
        results[index] = check(devices[index]);
    } catch (...) {
      next = devices.size();
      throw;
    }
  };
  std::vector<std::future<void>> helpers(at_once - 1);
  for (std::future<void>& helper : helpers) helper = std::async(std::launch::async, work);
  work();
  for (std::future<void>& helper : helpers) helper.get();
  std::vector<model::DeviceResult> begun;
  for (std::optional<model::DeviceResult>& result : results) {
    if (result) begun.push_back(std::move(*result));
  }
  return begun;
}

}  // namespace

model::HostRun new_run(model::Options options) {
  options.execution.environment.merge(driver_variables());
  return {.host = model::clean_line(os::host_name()),
          .kernel = os::kernel_release(),
          .version = std::string(model::version()),
          .started = os::utc_now(),
          .options = options};
}

model::HostRun unfinished_run(const model::Options& options, const std::string& message) {
  model::HostRun run = new_run(options);
  run.problems.push_back({model::kUnfinished, Verdict::error, message});
  return run;
}

std::string host_class_of(const model::Judging& judging) {
  return judging.host_class.empty() ? baseline::default_host_class() : judging.host_class;
}

Baselines load_baselines(const model::Judging& judging, const std::vector<DeviceInfo>& devices,
                         const std::vector<DeviceInfo>& all_devices) {
  Baselines stored;
  for (const DeviceInfo& device : devices) {
    for (const std::string& key : {device.key, peer_of(all_devices, device).value_or(device).key}) {
      if (!stored.contains(key)) stored[key] = baseline::load(judging.baselines, key);
    }
  }
  return stored;
}

judge::Reference reference_in(const Baselines& stored, const model::HostRun& run, const DeviceInfo& device) {
  if (!stored.contains(device.key)) return {};
  return judge::reference_from(stored.at(device.key), run, {device, host_class_of(run.options.judging)});
}

judge::Reference precautions_in(const Baselines& stored, const DeviceInfo& device) {
  judge::Reference precautions;
  if (const auto* baseline = baseline::find_in(stored, device.key); baseline != nullptr && baseline->has_value())
    precautions.known_failures = (*baseline)->known_failures;
  std::erase_if(precautions.known_failures,
                [](const auto& entry) { return !entry.second.skip && entry.second.avoid.empty(); });
  return precautions;
}

std::optional<model::Problem> unexpected_driver(const model::Judging& judging, const DeviceInfo& device) {
  if (judging.expect_driver.empty() || model::matches_glob(judging.expect_driver, device.driver_version))
    return std::nullopt;
  return model::Problem{"Run.ExpectedDriver", Verdict::fail,
                        fmt::format("the driver is {}, and --expect-driver is {}", device.driver_version,
                                    model::shell_word(judging.expect_driver))};
}

protocol::Job job_for(const model::Options& options, const DeviceInfo& device, const judge::Judge& judge,
                      const std::vector<DeviceInfo>& all_devices, const Baselines& stored) {
  protocol::Job job{.task = protocol::Task::check,
                    .selection = options.selection,
                    .execution = options.execution,
                    .device = device,
                    .peer = peer_of(all_devices, device),
                    .precautions = judge.known().precautions_for({})};
  if (!job.peer) return job;
  // The peer is not probed. What it shares with the device is told by the device's own probes.
  const judge::KnownFailures of_peer(precautions_in(stored, *job.peer), *job.peer, options.judging);
  job.peer_avoid = of_peer.features_beyond(judge.known());
  job.peer_harmful = of_peer.precautions_for({}).harmful;
  return job;
}

DeviceChecker::DeviceChecker(const LockedDevice& locked)
    : locked_(locked),
      supervisor_(locked.workers, locked.job, locked.judge, locked.progress, locked.logs, locked.journal),
      probes_(supervisor_, locked.judge.known(), locked.catalogue) {}

void DeviceChecker::check(model::DeviceResult& result, const std::vector<model::CheckInfo>& checks, Purpose purpose,
                          const Assistants& old) {
  Reproducers& reproducers = locked_.reproducers;
  Assistants assistants{
      .probe_before = [&](const Assistants::Checks& some) { probes_.run_before(some); },
      .follow_failure_up = [&](const model::CheckResult& failed) { probes_.run_after({failed}); },
      .shrink = [&](model::CheckResult& failed) { reproducers.explain(failed, supervisor_.job_for({})); },
      .follow_up =
          [&](bool was_cut_short) {
            reproducers.explain(result, supervisor_.job_for({}), supervisor_, !was_cut_short);
            probes_.complete(result);
          },
      .measure_old = old.measure_old};
  if (old.ask_old) {
    assistants.ask_old = [&](const Assistants::Checks& some, bool is_whole) {
      old.ask_old(some, is_whole);
      probes_.recall();
    };
  }
  run_checks(result, checks, purpose, locked_.judge, supervisor_, locked_.progress, assistants, locked_.haste);
  add_programs(result, supervisor_, reproducers.files(), locked_.progress);
}

model::HostRun run_host(Workers& workers, Progress& progress, const model::Options& asked_for, Purpose purpose,
                        const os::Path& out, const std::function<void(const LockedDevice&)>& instead,
                        const std::set<std::string>& failed_last_time) {
  const os::Stopwatch stopwatch;
  model::HostRun run = new_run(asked_for);
  run.options.out = out;
  const std::vector<model::CheckInfo> catalogue = read_catalogue(workers, run.options.selection.checks);
  const std::vector<model::CheckInfo> checks = checks_for(catalogue, run.options.selection, purpose);
  const model::Options& options = run.options;
  const Discovery discovery = discover(workers, options);
  const std::vector<DeviceInfo> devices =
      os::stop_signal() == 0 ? devices_for(run, discovery) : std::vector<DeviceInfo>();

  // Every baseline is read first, so that a bad file stops the run before it has cost anything.
  Baselines stored;
  try {
    stored = load_baselines(options.judging, devices, discovery.devices);
  } catch (const Error& error) {
    if (purpose != Purpose::describe) throw;
    run.notes.push_back(
        fmt::format("what the baseline skips is not left out, since it cannot be read: {}", error.what()));
  }
  std::optional<OldSide> old;
  if (options.judging.is_comparison() && !devices.empty())
    old.emplace(workers, progress, run, discovery.devices, stored);

  JournalWriter journal(purpose == Purpose::gate && !instead ? out : os::Path(), run, devices);
  os::OwnFiles files(out);
  const std::size_t cards_at_once = old ? 1 : std::clamp<std::size_t>(devices.size(), 1, options.execution.jobs);
  SharedHost host{workers, {progress, options.execution.lock_timeout_seconds}, cards_at_once};
  Haste haste{failed_last_time, options.execution.fail_fast};
  const double started_at = protocol::steady_seconds();

  run.devices =
      for_each_card(devices, cards_at_once, [&](const DeviceInfo& device) -> std::optional<model::DeviceResult> {
        if (haste.has_stopped) return std::nullopt;
        CardWorkers own_workers(host, device, catalogue, options.selection);
        model::DeviceResult result{device, host_class_of(options.judging)};
        judge::Judge judge(old                            ? old->turn_to(own_workers, device, catalogue)
                           : purpose == Purpose::describe ? precautions_in(stored, device)
                                                          : reference_in(stored, run, device),
                           run, device);
        if (os::stop_signal() != 0) return std::nullopt;
        progress.say(fmt::format("{} ({}, driver {}): {}", device.name, device.selector, device.driver_version,
                                 model::count_of(checks.size(), "check", "checks")));
        if (options.judging.strict && judge.reference().name.empty() &&
            std::ranges::any_of(checks, judge::needs_reference))
          progress.say("  there is nothing to compare its traits and rates with, so this run cannot pass");

        result.is_shard = options.selection.shard.has_value();
        result.baseline = judge.reference().name;
        if (const auto problem = unexpected_driver(options.judging, device)) result.problems.push_back(*problem);
        const protocol::Job job = job_for(options, device, judge, discovery.devices, stored);
        Reproducers reproducers(own_workers, progress, files);
        Logs logs(files);
        DeviceJournal own_journal(journal, result, checks, judge, options);
        const LockedDevice locked{own_workers, result,   options,     job,  checks,       catalogue,
                                  judge,       progress, reproducers, logs, &own_journal, &haste};
        if (instead) {
          instead(locked);
        } else {
          DeviceChecker(locked).check(result, checks, purpose, old ? old->assistants_for(judge) : Assistants());
          judge.conclude(result);
        }
        if (purpose == Purpose::gate) add_card_state_to_failures(own_workers, result, started_at);
        logs.write(result);
        return result;
      });
  if (haste.has_stopped) run.problems.push_back(failed_fast(run.devices, devices.size(), checks));
  std::ranges::move(journal.vanished(devices), std::back_inserter(run.devices));
  if (!journal.failure().empty()) run.notes.push_back(journal.failure());

  if (os::stop_signal() != 0) {
    run.problems.push_back({model::kUnfinished, Verdict::error,
                            fmt::format("the run was stopped by {}; only the checks that had finished are reported",
                                        os::signal_name(os::stop_signal()))});
  }
  run.seconds = model::round_to_digits(stopwatch.seconds(), 4);
  return run;
}

}  // namespace clgate::runner
