// What the judge says of a device as a whole.

#include <fmt/format.h>

#include <algorithm>

#include "judge/compare.hpp"
#include "judge/hosts.hpp"
#include "judge/judge.hpp"
#include "judge/rates.hpp"
#include "model/cliffs.hpp"
#include "model/measurement.hpp"
#include "model/shell_commands.hpp"
#include "model/text.hpp"

namespace clgate::judge {
namespace {

using baseline::find_in;
using baseline::StoredRate;
using model::Verdict;

/// A fall that the baseline's curve lacks, and that is the driver's, is named in the slow rate at its foot, and in
/// its story.
void name_new_cliffs(model::DeviceResult& result, const StoredRates& rates) {
  std::map<std::string, model::CheckResult*> by_id;
  for (model::CheckResult& check : result.checks) by_id[check.info.id] = &check;
  for (const auto& [series, curve] : model::curves_of(result.checks)) {
    std::vector<model::CurvePoint> before;
    for (const model::CurvePoint& point : curve) {
      if (const StoredRate* stored = find_in(rates, point.check)) {
        before.push_back({point.check, point.bytes,
                          convert(stored->value, stored->unit, model::Unit::gigabytes_per_second, point.bytes)});
      }
    }
    const std::vector<model::Cliff> old_cliffs = find_cliffs(series, before);
    for (const model::Cliff& cliff : find_cliffs(series, curve)) {
      if (cliff.kind != model::CliffKind::driver ||
          std::ranges::count(old_cliffs, cliff.to_bytes, &model::Cliff::to_bytes) > 0)
        continue;
      const std::string& foot = std::ranges::find(curve, cliff.to_bytes, &model::CurvePoint::bytes)->check;
      for (model::Story& story : result.stories) {
        if (std::ranges::count(story.checks, foot) == 0) continue;
        story.lines.push_back("a new cliff in " + describe(cliff));
        by_id.at(foot)->judgement.message += '\n' + story.lines.back();
      }
    }
  }
}

}  // namespace

void Judge::note_changes(model::DeviceResult& result, const model::HostRun& run) const {
  const auto note_change = [&](const char* what, const std::string& before, const std::string& now) {
    const bool differs = !before.empty() && !now.empty() && before != now;
    if (differs) result.changes.push_back(fmt::format("{} {} -> {}", what, before, now));
    return differs;
  };
  result.driver_changed = baseline_ && note_change("driver", baseline_->driver, result.device.driver_version);
  if (host() == nullptr || options_.selection.no_timing) return;

  const Measurements measurements = rates_in(result);
  const Reference reference = reference_for(result.device, measurements, *host());
  const baseline::Recording& recording = *reference.recording;
  if (result.changes.empty()) {
    result.driver_changed =
        note_change("driver of this host class's rates", recording.driver, result.device.driver_version);
  }
  note_change("link", recording.link, result.device.link ? describe(*result.device.link) : "");
  note_change("kernel", recording.kernel, run.kernel);
  if (reference.is_of_other_cards) {
    result.changes.push_back(fmt::format(
        "the baseline never saw this card ({}), so its rates are set against another host's", result.device.uuid));
  }
  const auto unwitnessed = std::ranges::count_if(measurements, [&](const auto& entry) {
    const StoredRate* stored = find_in(recording.rates, entry.first);
    return stored != nullptr && lacks_witness(*stored, entry.second);
  });
  if (unwitnessed == 0) return;
  const bool is_of_1_0 = host()->complete_for == "1.0.0" || host()->partial_for == "1.0.0";
  result.changes.push_back(
      fmt::format("the baseline lacks today's witness for {}, so a busy host can leave a loss in doubt{}{}",
                  model::count_of(unwitnessed, "rate", "rates"),
                  is_of_1_0 ? "; clgate 1.0.0 also measured some rates lower, which can hide a loss" : "",
                  host_class_ == kComparedClass ? "" : "; 'clgate baseline update' renews them"));
}

void Judge::conclude(model::DeviceResult& result, const model::HostRun& run) const {
  result.cliffs = find_cliffs(result.checks);
  note_changes(result, run);
  if (!result.stories.empty())
    name_new_cliffs(result, reference_for(result.device, rates_in(result), *host()).recording->rates);

  if (!options_.judging.strict) return;
  const auto needs_host = [&](const model::CheckResult& check) {
    return check.judgement.cause == model::kCauseNoBaseline && check.judgement.verdict == Verdict::skip &&
           is_per_host(check.info, check.observation.trait.value_or(model::Trait())) &&
           !is_newer_than(check.info, *baseline_, *baseline_);
  };
  if (!baseline_ || (host() == nullptr && std::ranges::any_of(result.checks, needs_host))) {
    result.problems.push_back(
        {model::kMissingBaseline, Verdict::fail,
         fmt::format("--strict requires a baseline, and {} has none for {}{}\nrecord one: {}",
                     options_.judging.baselines, result.device.key,
                     baseline_ ? " on the host class " + host_class_ : "", update_command(options_))});
  }
}

}  // namespace clgate::judge
