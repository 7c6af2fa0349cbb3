#include "runner/old_side.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fleet/inputs.hpp"
#include "fleet/shards.hpp"
#include "judge/rates.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"
#include "runner/catalogue.hpp"

namespace clgate::runner {
namespace {

/// A driver that is compared with itself has all of its failures excused.
void require_two_drivers(const model::DeviceInfo& old, const model::DeviceInfo& device, const model::Judging& judging) {
  if (driver_of(old) != driver_of(device)) return;
  if (os::identity_of(old.library) == os::identity_of(device.library))
    throw Error(
        fmt::format("--against {}: both sides load {}, so nothing would be compared", judging.against, old.library));
  if (!judging.strict) return;
  throw Error(fmt::format("--against {}: {} and {} are one build, {}. --no-strict compares them all the same",
                          judging.against, old.library, device.library, driver_of(old)));
}

}  // namespace

OldSide::OldSide(Workers& workers, Progress& progress, model::HostRun& run,
                 const std::vector<model::DeviceInfo>& devices, const Baselines& stored)
    : progress_(progress), run_(run), stored_(stored) {
  const bool is_driver = !run.options.judging.against.empty();
  if (is_driver) {
    find_old_devices(workers);
  } else {
    read_old_results();
  }
  const auto is_selected = [&](const model::DeviceInfo& device) {
    return !select_devices({device}, run.options.selection.devices).empty();
  };
  const judge::CardsOfRuns old(old_runs_, false);
  const auto partners = pair_cards(old.cards, {devices.begin(), devices.end()});
  for (std::size_t place = 0; place < partners.size(); ++place) {
    const model::DeviceInfo& before = old.cards[place].device;
    if (const std::optional<std::size_t> partner = partners[place]) {
      const model::DeviceInfo& device = devices[*partner];
      if (is_driver && is_selected(device)) require_two_drivers(before, device, run.options.judging);
      sources_[device.selector] = old.sources[place];
    } else if (is_driver && is_selected(before)) {
      run.problems.push_back(judge::vanished(before, run.host));
    }
  }
}

void OldSide::read_old_results() {
  const std::string& path = run_.options.judging.against_results;
  fleet::HostNames names;
  names.identify(run_.host);
  old_runs_ = fleet::join_shards(fleet::read_runs({path}), names);
  const auto is_of_other_host = [&](const model::HostRun& old) { return old.host != run_.host; };
  if (!std::ranges::all_of(old_runs_, is_of_other_host)) std::erase_if(old_runs_, is_of_other_host);
  if (std::ranges::all_of(old_runs_, [](const model::HostRun& old) { return old.devices.empty(); }))
    throw Error(path + ": these results hold no device; did that run finish?");
}

void OldSide::find_old_devices(Workers& workers) {
  model::HostRun& old = old_runs_.emplace_back(new_run(run_.options));
  old.options.selection.icd = old.options.judging.against;
  old.options.execution.trace = false;
  old.options.judging.strict = false;
  const Discovery discovery = discover(workers, old.options, "--against");
  old_devices_ = discovery.devices;
  for (const model::DeviceInfo& device : old_devices_) old.devices.push_back({device});
  if (!old_devices_.empty() || os::stop_signal() != 0) return;
  std::vector<std::string> lines = discovery.notes;
  for (const model::Problem& problem : discovery.problems) lines.push_back(problem.message);
  throw Error(fmt::format("--against {}: that driver has no device\n  {}", old.options.judging.against,
                          model::join(lines, "\n  ")));
}

bool OldSide::run_old_driver(std::vector<model::CheckInfo> checks) {
  std::erase_if(checks, [&](const model::CheckInfo& check) { return !asked_.insert(check.id).second; });
  if (checks.empty()) return false;
  const model::DeviceInfo& device = old_result_->device;
  progress_.say(fmt::format("{} ({}, driver {}): {} with --against {}", device.name, device.selector,
                            device.driver_version, model::count_of(checks.size(), "check", "checks"),
                            run_.options.judging.against));
  const std::set<std::string> ids = ids_of(checks);
  model::DeviceResult part{device};
  checker_->check(part, checks, Purpose::reference);
  for (model::CheckResult& check : part.checks) {
    const auto is_it = [&](const model::CheckResult& other) { return other.info.id == check.info.id; };
    // Only those that a run adds by itself, such as a failed exit, can be there already.
    if (!ids.contains(check.info.id) || check.info.id == model::kExitCheck) std::erase_if(old_result_->checks, is_it);
    old_result_->checks.push_back(std::move(check));
  }
  old_result_->probes = std::move(part.probes);
  old_result_->device = part.device;
  if (!part.problems.empty()) old_result_->problems = std::move(part.problems);
  return true;
}

// A check may fail only behind others.
void OldSide::forget_passes() {
  if (std::exchange(has_run_all_, true)) return;
  std::erase_if(old_result_->checks, [&](const model::CheckResult& check) {
    return check.observation.outcome == model::Outcome::completed && asked_.erase(check.info.id) > 0;
  });
}

judge::Measurements OldSide::measure(std::vector<std::string> ids) {
  judge::Measurements measured;
  if (!old_result_->problems.empty()) return measured;
  const judge::Measurements measurable = judge::rates_in(*old_result_);
  std::erase_if(ids, [&](const std::string& id) { return !measurable.contains(id); });
  for (const FinishedCheck& seen : checker_->supervisor().run(ids)) {
    if (seen.observation.outcome == model::Outcome::completed && seen.observation.measurement)
      measured[seen.id] = *seen.observation.measurement;
  }
  return measured;
}

judge::Reference OldSide::turn_to(Workers& workers, const model::DeviceInfo& device,
                                  const std::vector<model::CheckInfo>& catalogue) {
  device_ = device;
  old_result_ = nullptr;
  asked_.clear();
  has_run_all_ = false;
  checker_.reset();
  const std::vector<judge::Source>& sources = sources_[device.selector];
  model::HostRun& old = old_runs_.front();
  for (model::DeviceResult& result : old.devices) {
    if (old_devices_.empty() || sources.empty() || sources.front().device != &result) continue;
    old_result_ = &result;
    judge::Judge& judge = judge_.emplace(precautions_in(stored_, device), old, result.device);
    job_ = job_for(old.options, result.device, judge, old_devices_, stored_);
    checker_.emplace(LockedDevice{workers, result, old.options, job_, catalogue, catalogue, judge, progress_,
                                  reproducers_.emplace(workers, progress_, no_files_), no_logs_});
  }
  return reference();
}

Assistants OldSide::assistants_for(judge::Judge& judge) {
  if (old_result_ == nullptr) return {};
  return {.ask_old =
              [&](const Assistants::Checks& checks, bool is_whole) {
                if (is_whole) forget_passes();
                if (run_old_driver(checks)) judge = judge::Judge(reference(), run_, device_);
              },
          .measure_old = [this](const std::vector<std::string>& ids) { return measure(ids); }};
}

judge::Reference OldSide::reference() const {
  const judge::Reference precautions = precautions_in(stored_, device_);
  judge::Reference reference = judge::reference_from(sources_.at(device_.selector), run_.options);
  // What the old side saw of a check outranks the baseline's entry for it, unless that is harmful.
  for (const auto& [id, entry] : precautions.known_failures) {
    if (entry.skip) reference.known_failures[id] = entry;
    if (!reference.ran.contains(id)) reference.known_failures.try_emplace(id, entry);
  }
  return reference;
}

}  // namespace clgate::runner
