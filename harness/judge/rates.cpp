#include "judge/rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/curves.hpp"
#include "judge/phrases.hpp"
#include "judge/status.hpp"
#include "judge/stories.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::judge {
namespace {

using model::Cause;
using model::Judgement;
using model::round_to_digits;
using model::Verdict;

bool link_is_slower(const model::DeviceInfo& device, const baseline::Recording& recording) {
  const std::optional<model::Link> before = model::parse_link(recording.link);
  return before && device.link && capacity_of(*device.link) < capacity_of(*before);
}

double rounded_share(double loss) { return round_to_digits(stats::share_of(loss), 3); }

std::string why_inconclusive(const CurveVerdict& judged, bool on_other_host) {
  const stats::Loss& loss = judged.loss;
  const std::string limit = "a slowdown of " + percent(judged.detectable);
  if (judged.cause == Cause::unconfirmed) return "too few processes measured it to say";
  if (judged.cause == Cause::too_noisy) return fmt::format("its processes differ too much to rule out {}", limit);
  if (on_other_host && std::abs(loss.copy) <= kCalmCopy)
    return fmt::format("it is {}, which another host could account for", change_of(loss.raw));
  return fmt::format("it is {} and the host's own copy is {}, which could hide {}", change_of(loss.raw),
                     change_of(loss.copy), limit);
}

/// What the curve's stored rates have lost since their best, with what this run surely adds.
double creep_of(const CurveVerdict& judged) {
  double sum = 0;
  for (const Point* point : judged.points) sum += loss_since_best(*point->stored);
  if (sum == 0) return 0;
  return sum / static_cast<double>(judged.points.size()) + std::max(0.0, judged.loss.least() - 2 * judged.loss.error());
}

/// What all points of the curve share. Its evidence follows each one's figures.
Judgement judgement_of(const CurveVerdict& judged, const Policy& policy, Cause other_host) {
  const Point& first = *judged.points.front();
  switch (judged.cause) {
    case Cause::slower:
      return {Verdict::fail, Cause::slower,
              fmt::format("({}), {}", tolerance_text(first), confirmation(judged.loss.processes, policy))};
    case Cause::faster: return {Verdict::pass, Cause::faster};
    case Cause::none:
      if (const double crept = creep_of(judged); crept > first.tolerance())
        return {Verdict::pass, Cause::creeping, fmt::format("losses add up to {} since its best", percent(crept))};
      return {.evidence = fmt::format("a slowdown of {} would have been seen", percent(judged.detectable))};
    default:
      return {Verdict::inconclusive, other_host == Cause::none ? Cause::too_noisy : other_host,
              why_inconclusive(judged, other_host != Cause::none)};
  }
}

Judgement judgement_at(const Point& point, const CurveVerdict& judged, Judgement shared) {
  const model::Measurement& measurement = *point.measurement;
  const std::string figures = fmt::format(
      "{}{}, baseline {}: {}", point.aspect() == model::Aspect::median ? "" : title_of(measurement.curve) + ": ",
      measured_value(point), format_value(point.reference, measurement.unit),
      change_of(point.loss.raw, point.aspect()));
  const char* joint = judged.cause == Cause::slower ? " "
                      : shared.evidence.empty()     ? ""
                      : judged.points.size() > 1    ? "; over its curve, "
                                                    : "; ";
  shared.evidence = figures + joint + shared.evidence;
  if (shared.verdict == Verdict::pass && !point.overhead && std::abs(judged.loss.copy) > point.tolerance())
    shared.evidence += fmt::format("\nthe host's own copy is {} than it was", change_of(judged.loss.copy));
  shared.comparison = {.baseline = round_to_digits(point.reference, 4),
                       .slowdown = rounded_share(point.loss.raw),
                       .tolerance = point.tolerance_percent / 100,
                       .detectable = rounded_share(judged.detectable),
                       .spread = point.stored->spread,
                       .ratio_spread = point.stored->ratio_spread};
  return shared;
}

model::CurveResult curve_of(const CurveVerdict& judged, const Judgement& judgement) {
  const Point& point = *judged.points.front();
  return {.name = point.is_short() ? kOverheadTitle : title_of(point.measurement->curve),
          .curve = point.curve(),
          .verdict = judgement.verdict,
          .cause = judgement.cause,
          .message = judgement.verdict == Verdict::inconclusive ? judgement.evidence : "",
          .slowdown = rounded_share(judged.loss.own),
          .tolerance = point.tolerance_percent / 100,
          .detectable = rounded_share(judged.detectable)};
}

}  // namespace

Measurements rates_in(const model::DeviceResult& result) {
  Measurements measurements;
  for (const model::CheckResult& check : result.checks) {
    const model::Observation& seen = check.observation;
    if (check.info.kind == model::Kind::rate && seen.outcome == model::Outcome::completed && seen.measurement &&
        !seen.measurement->samples.empty())
      measurements[check.info.id] = placed_on(result.device, *seen.measurement);
  }
  return measurements;
}

Measurements rates_to_record(const model::DeviceResult& result) {
  Measurements measurements = rates_in(result);
  for (auto& [id, measurement] : measurements) measurement.against.clear();
  return measurements;
}

std::set<std::string> judge_rates(model::DeviceResult& result, const Measurements& measurements,
                                  const ChosenRecording& chosen, const Tolerances& tolerances,
                                  const model::Options& options, const Policy& policy) {
  const bool slower_link = link_is_slower(result.device, chosen.recording);
  Compared compared = set_against(measurements, chosen.recording.rates,
                                  {.host_may_explain = !slower_link, .most_processes = policy.most});
  set_tolerances(compared.points, options.judging, tolerances);
  const bool is_paired = std::ranges::any_of(measurements, [](const auto& entry) { return has_pairs(entry.second); });
  const Cause other_host = slower_link || is_paired ? Cause::none : chosen.other_host;
  const CurveVerdicts verdicts =
      judge_curves(all_of(compared.points), policy, other_host == Cause::none ? 0 : chosen.allowance);

  std::map<std::string, Judgement> judgements;
  for (const CurveVerdict& judged : verdicts.all) {
    const Judgement shared = judgement_of(judged, policy, other_host);
    for (const Point* point : judged.points) judgements[*point->id] = judgement_at(*point, judged, shared);
    add_curve(result.curves, curve_of(judged, shared));
  }
  for (model::CheckResult& check : result.checks) {
    if (Judgement* judgement = baseline::find_in(judgements, check.info.id)) check.judgement = std::move(*judgement);
  }
  result.stories = tell_stories(verdicts.all, result, options, policy);

  std::set<std::string> unsettled;
  for (const Point* point : verdicts.unsettled) unsettled.insert(*point->id);
  return unsettled;
}

double loss_since_best(const baseline::StoredRate& stored) {
  return loss_between(stored.best.value_or(stored.value), stored.value, stored.unit);
}

}  // namespace clgate::judge
