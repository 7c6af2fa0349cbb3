// What the judge says of a device as a whole.

#include <fmt/format.h>

#include <algorithm>

#include "judge/cliffs.hpp"
#include "judge/hosts.hpp"
#include "judge/judge.hpp"
#include "judge/rates.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::judge {
namespace {

using baseline::find_in;
using baseline::StoredRate;

/// A fall that the baseline's curve lacks, and that is the driver's, is named in the story of the rate at its foot.
void name_new_cliffs(model::DeviceResult& result, const StoredRates& rates) {
  for (const auto& [series, curve] : series_of(result.checks)) {
    std::vector<CurvePoint> before;
    for (const CurvePoint& point : curve) {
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
      const std::string& foot = std::ranges::find(curve, cliff.to_bytes, &CurvePoint::bytes)->check;
      for (model::Story& story : result.stories) {
        if (std::ranges::count(story.checks, foot) > 0) story.lines.push_back("a new cliff in " + describe(cliff));
      }
    }
  }
}

void note_missing_witnesses(model::DeviceResult& result, const Measurements& measurements, const StoredRates& rates) {
  const auto unwitnessed = std::ranges::count_if(measurements, [&](const auto& entry) {
    const StoredRate* stored = find_in(rates, entry.first);
    return stored != nullptr && lacks_witness(*stored, entry.second);
  });
  if (unwitnessed == 0) return;
  result.changes.push_back(
      fmt::format("the baseline lacks today's witness for {}, so a loss can stay in doubt or hidden; measuring it "
                  "again renews them",
                  model::count_of(unwitnessed, "rate", "rates")));
}

}  // namespace

void Judge::conclude(model::DeviceResult& result) const {
  const model::DeviceInfo& before = reference_.device;
  const model::DeviceInfo& now = result.device;
  const Measurements measurements = rates_in(result);
  const auto& [recording, other_host, allowance] = choose_recording(reference_, card_, measurements);
  result.baseline = reference_.name;
  result.cliffs = find_cliffs(result.checks);
  if (!result.stories.empty()) name_new_cliffs(result, recording.rates);
  result.problems.insert(result.problems.end(), reference_.problems.begin(), reference_.problems.end());
  if (!now.uuid.empty() && !before.uuid.empty() && likeness(before, now) == model::Likeness::replaced) {
    result.problems.push_back(
        {model::kReplacedCard, model::Verdict::skip,
         fmt::format("a card has been replaced: {} was {}, and is {}", now.selector, before.uuid, now.uuid)});
  }

  result.changes.clear();
  const auto note_change = [&](const char* what, const std::string& was, const std::string& is) {
    const bool differs = !was.empty() && !is.empty() && was != is;
    if (differs) result.changes.push_back(fmt::format("{} {} -> {}", what, was, is));
    return differs;
  };
  result.driver_changed =
      note_change("driver", before.driver_version, now.driver_version) ||
      note_change("driver of the same version, but another build or other variables:", before.fingerprint,
                  now.fingerprint) ||
      (!measurements.empty() &&
       (note_change("driver of this host class's rates", recording.driver, now.driver_version) ||
        note_change("build or variables of the driver of this host's rates:", recording.fingerprint, now.fingerprint)));
  note_change("library", before.library, now.library);
  if (measurements.empty()) return;
  note_change("link", recording.link, now.link ? describe(*now.link) : "");
  note_change("kernel", recording.kernel, kernel_);
  if (other_host == model::Cause::other_host) {
    result.changes.push_back(fmt::format(
        "the baseline never saw this card ({}), so its rates are set against another host's", stored_name_of(card_)));
  }
  note_missing_witnesses(result, measurements, recording.rates);
}

}  // namespace clgate::judge
