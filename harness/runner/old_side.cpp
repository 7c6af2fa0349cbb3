#include "runner/old_side.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fleet/shards.hpp"
#include "judge/compare.hpp"
#include "judge/rates.hpp"
#include "model/results_file.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"
#include "runner/reproducers.hpp"

namespace clgate::runner {
namespace {

baseline::Baseline precautions_in(const std::optional<baseline::Baseline>& stored) {
  baseline::Baseline precautions;
  if (stored) precautions.known_failures = stored->known_failures;
  std::erase_if(precautions.known_failures,
                [](const auto& entry) { return !entry.second.skip && entry.second.avoid.empty(); });
  return precautions;
}

model::Options options_of_old(model::Options options) {
  options.selection.icd = options.judging.against;
  options.execution.trace = false;
  options.judging.strict = false;
  return options;
}

}  // namespace

OldSide::OldSide(Workers& workers, Progress& progress, model::HostRun& run,
                 const std::vector<model::DeviceInfo>& devices, Baselines stored)
    : progress_(progress), run_(run), stored_(std::move(stored)) {
  find_old_devices(workers);
  if (run.options.judging.against.empty()) return;
  for (const model::DeviceInfo& old : select_devices(old_devices_, run.options.selection.devices)) {
    if (std::ranges::any_of(devices, [&](const auto& device) { return counterpart_of(device) == old; })) continue;
    run.problems.push_back(
        {"Compare.Cards", model::Verdict::fail,
         fmt::format("a card has vanished: only the old driver has {} ({})", old.name, old.selector)});
  }
}

void OldSide::find_old_devices(Workers& workers) {
  const model::Judging& judging = run_.options.judging;
  if (judging.against.empty()) {
    fleet::HostNames names;
    names.identify(run_.host);
    old_runs_ = fleet::join_shards(model::read_runs({judging.against_results}), names);
    const auto is_of_other_host = [&](const model::HostRun& old) { return old.host != run_.host; };
    if (!std::ranges::all_of(old_runs_, is_of_other_host)) std::erase_if(old_runs_, is_of_other_host);
    for (const model::HostRun& old : old_runs_) {
      for (const model::DeviceResult& result : old.devices) old_devices_.push_back(result.device);
    }
    if (old_devices_.empty())
      throw Error(judging.against_results + ": these results hold no device; did that run finish?");
    return;
  }
  old_runs_ = {
      {.host = run_.host, .kernel = run_.kernel, .version = run_.version, .options = options_of_old(run_.options)}};
  const Discovery discovery = discover(workers, old_runs_.front().options, "--against");
  old_devices_ = discovery.devices;
  if (!old_devices_.empty() || os::stop_signal() != 0) return;
  std::vector<std::string> lines = discovery.notes;
  for (const model::Problem& problem : discovery.problems) lines.push_back(problem.message);
  throw Error(
      fmt::format("--against {}: that driver has no device\n  {}", judging.against, model::join(lines, "\n  ")));
}

/// The same card, even if the two drivers have different names for it.
std::optional<model::DeviceInfo> OldSide::counterpart_of(const model::DeviceInfo& device) const {
  const auto only_one = [&](const auto& is_alike) -> std::optional<model::DeviceInfo> {
    const auto found = std::ranges::find_if(old_devices_, is_alike);
    const auto is_another = [&](const model::DeviceInfo& old) {
      return is_alike(old) && old.selector != found->selector;
    };
    return found == old_devices_.end() || std::ranges::any_of(old_devices_, is_another) ? std::nullopt
                                                                                        : std::optional(*found);
  };
  if (auto same = only_one([&](const model::DeviceInfo& old) { return old.selector == device.selector; })) return same;
  return only_one([&](const model::DeviceInfo& old) {
    const bool may_be_moved = run_.options.judging.against.empty() && old.key == device.key;
    return may_be_moved || (old.type == device.type && (old.pci_address.empty() || device.pci_address.empty()));
  });
}

void OldSide::run_old_driver(Workers& workers, const model::DeviceInfo& device,
                             const std::vector<model::CheckInfo>& checks, const baseline::Baseline& precautions) {
  progress_.say(fmt::format("{} ({}, driver {}): the same checks with --against {}", device.name, device.selector,
                            device.driver_version, run_.options.judging.against));
  model::HostRun& old = old_runs_.front();
  old.devices = {{device, judge::kComparedClass}};
  const protocol::Job job = job_for(old.options, device, old_devices_, {{device.key, precautions}});
  Reproducers reproducers(workers, progress_, {});
  judge_.emplace(precautions, device, judge::kComparedClass, old.options);
  check_device({workers, old.devices.front(), old.options, job, checks, *judge_, progress_, reproducers, no_logs_},
               Purpose::reference);
  if (old.devices.front().problems.empty()) supervisor_.emplace(workers, job, *judge_, progress_, no_logs_);
}

std::optional<baseline::Baseline> OldSide::baseline_for(Workers& workers, const model::DeviceInfo& device,
                                                        const std::vector<model::CheckInfo>& checks) {
  supervisor_.reset();
  sources_.clear();
  const baseline::Baseline precautions = precautions_in(stored_[device.key]);
  const std::optional<model::DeviceInfo> counterpart = counterpart_of(device);
  if (!counterpart) return precautions;
  if (!run_.options.judging.against.empty()) run_old_driver(workers, *counterpart, checks, precautions);
  for (const model::HostRun& old : old_runs_) {
    for (const model::DeviceResult& result : old.devices) {
      if (result.device.selector == counterpart->selector && result.device.key == counterpart->key)
        sources_.push_back({&old, &result});
    }
  }
  baseline::Baseline made = judge::baseline_from(sources_, run_.options.judging.no_built_in);
  made.known_failures.insert(precautions.known_failures.begin(), precautions.known_failures.end());
  return made;
}

MeasureOld OldSide::measurer() {
  if (!supervisor_) return {};
  return [this, measurable = judge::rates_in(*sources_.front().device)](std::vector<std::string> ids) {
    std::erase_if(ids, [&](const std::string& id) { return !measurable.contains(id); });
    judge::Measurements measured;
    for (const FinishedCheck& seen : supervisor_->run(ids)) {
      if (seen.observation.outcome == model::Outcome::completed && seen.observation.measurement)
        measured[seen.id] = *seen.observation.measurement;
    }
    return measured;
  };
}

void OldSide::conclude(model::DeviceResult& result) const {
  if (sources_.empty()) {
    result.baseline.clear();
    std::erase_if(result.problems, [](const model::Problem& problem) { return problem.id == model::kMissingBaseline; });
    result.problems.push_back({"Compare.Cards",
                               run_.options.judging.strict ? model::Verdict::fail : model::Verdict::skip,
                               "the old side lacks the card, so its traits and rates were compared with nothing"});
    return;
  }
  judge::conclude_comparison(result, run_, sources_);
  const std::string& library = sources_.front().device->device.library;
  if (library == result.device.library) return;
  result.driver_changed = true;
  result.changes.push_back(fmt::format("library {} -> {}", library, result.device.library));
}

}  // namespace clgate::runner
