#include "judge/rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/curves.hpp"
#include "judge/hosts.hpp"
#include "judge/phrases.hpp"
#include "judge/stories.hpp"
#include "judge/tolerance.hpp"
#include "model/measurement.hpp"
#include "model/status.hpp"
#include "model/text.hpp"

namespace clgate::judge {
namespace {

using model::Judgement;
using model::round_to_digits;
using model::Verdict;

bool link_is_slower(const model::DeviceInfo& device, const baseline::Recording& recording) {
  const std::optional<model::Link> before = model::parse_link(recording.link);
  return before && device.link && capacity_of(*device.link) < capacity_of(*before);
}

/// The cause of what cannot be judged because this is not the baseline's host; null if it is.
const char* other_host_cause(const model::DeviceInfo& device, const Reference& reference, const Compared& compared) {
  if (reference.is_of_other_cards) return model::kCauseOtherHost;
  return !reference.knows_card && may_be_another_host(compared, device) ? model::kCauseHostMoved : nullptr;
}

double rounded_share(double loss) { return round_to_digits(stats::share_of(loss), 3); }

std::string why_inconclusive(const Decision& decision, bool on_other_host) {
  const stats::Loss& loss = decision.loss;
  const std::string limit = "a slowdown of " + percent(decision.detectable);
  if (decision.answer == Answer::unconfirmed) return "too few processes measured it to say";
  if (decision.answer == Answer::too_noisy) return fmt::format("its processes differ too much to rule out {}", limit);
  if (on_other_host && std::abs(loss.copy) <= kCalmCopy)
    return fmt::format("it is {}, which healthy hosts can differ by", change_of(loss.raw));
  return fmt::format("it is {} and the host's own copy is {}, which could hide {}", change_of(loss.raw),
                     change_of(loss.copy), limit);
}

/// What the curve's stored rates have lost since their best, with what this run surely adds.
double creep_of(const Decision& decision) {
  double sum = 0;
  for (const Point* point : decision.points) sum += loss_since_best(*point->stored);
  if (sum == 0) return 0;
  return sum / static_cast<double>(decision.points.size()) +
         std::max(0.0, decision.loss.least() - 2 * decision.loss.error());
}

/// What all points of the decision share. Its message follows each one's figures.
Judgement judgement_of(const Decision& decision, const Policy& policy, const char* other_host) {
  const Point& first = *decision.points.front();
  switch (decision.answer) {
    case Answer::slower:
      return {Verdict::fail,
              fmt::format("({}), {}", tolerance_text(first), confirmation(decision.loss.processes, policy)),
              model::kCauseSlower};
    case Answer::faster: return {Verdict::pass, "", model::kCauseFaster};
    case Answer::holds:
      if (const double crept = creep_of(decision); crept > first.tolerance()) {
        return {Verdict::pass, fmt::format("losses add up to {} since its best", percent(crept)),
                model::kCauseCreeping};
      }
      return {Verdict::pass, fmt::format("a slowdown of {} would have been seen", percent(decision.detectable))};
    default:
      return {Verdict::inconclusive, why_inconclusive(decision, other_host != nullptr),
              other_host != nullptr ? other_host : model::kCauseNoisy};
  }
}

Judgement judgement_at(const Point& point, const Decision& decision, Judgement shared) {
  const model::Measurement& measurement = *point.measurement;
  const std::string figures = fmt::format(
      "{}{}, baseline {}: {}", point.aspect() == model::Aspect::median ? "" : title_of(measurement.curve) + ": ",
      measured_value(point), format_value(point.reference, measurement.unit),
      change_of(point.loss.raw, point.aspect()));
  const char* joint = decision.answer == Answer::slower ? " "
                      : shared.message.empty()          ? ""
                      : decision.points.size() > 1      ? "; over its curve, "
                                                        : "; ";
  shared.message = figures + joint + shared.message;
  if (shared.verdict == Verdict::pass && !point.overhead && std::abs(decision.loss.copy) > point.tolerance())
    shared.message += fmt::format("\nthe host's own copy is {} than it was", change_of(decision.loss.copy));
  shared.comparison = {.baseline = round_to_digits(point.reference, 4),
                       .slowdown = rounded_share(point.loss.raw),
                       .tolerance = point.tolerance_percent / 100,
                       .detectable = rounded_share(decision.detectable),
                       .spread = point.stored->spread,
                       .ratio_spread = point.stored->ratio_spread};
  return shared;
}

model::CurveResult curve_of(const Decision& decision, const Judgement& judgement) {
  const Point& point = *decision.points.front();
  return {.name = point.is_short() ? kOverheadTitle : title_of(point.measurement->curve),
          .curve = point.is_short() ? std::nullopt : std::optional(point.measurement->curve),
          .verdict = judgement.verdict,
          .cause = judgement.cause,
          .message = judgement.verdict == Verdict::inconclusive ? judgement.message : "",
          .slowdown = rounded_share(decision.loss.own),
          .tolerance = point.tolerance_percent / 100,
          .detectable = rounded_share(decision.detectable)};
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

std::set<std::string> judge_rates(model::DeviceResult& result, const Measurements& measurements,
                                  const baseline::HostClass& host, const baseline::Baseline& file,
                                  const model::Options& options, const Policy& policy) {
  const Reference reference = reference_for(result.device, measurements, host);
  const bool slower_link = link_is_slower(result.device, *reference.recording);
  Compared compared = set_against(measurements, reference.recording->rates,
                                  {.host_may_explain = !slower_link, .most_processes = policy.most});
  const bool is_paired = std::ranges::any_of(measurements, [](const auto& entry) { return has_pairs(entry.second); });
  set_tolerances(compared.points, options.judging, host, file);
  const char* other_host = slower_link || is_paired ? nullptr : other_host_cause(result.device, reference, compared);
  const Decisions decisions = decide(all_of(compared.points), policy, other_host != nullptr);

  std::map<std::string, Judgement> judgements;
  for (const Decision& decision : decisions.all) {
    const Judgement shared = judgement_of(decision, policy, other_host);
    for (const Point* point : decision.points) judgements[*point->id] = judgement_at(*point, decision, shared);
    add_curve(result.curves, curve_of(decision, shared));
  }
  for (model::CheckResult& check : result.checks) {
    if (Judgement* judgement = baseline::find_in(judgements, check.info.id)) check.judgement = std::move(*judgement);
  }
  result.stories = tell_stories(decisions.all, result, options, policy);

  std::set<std::string> unsettled;
  for (const Point* point : decisions.unsettled) unsettled.insert(*point->id);
  return unsettled;
}

double loss_since_best(const baseline::StoredRate& stored) {
  return loss_between(stored.best.value_or(stored.value), stored.value, stored.unit);
}

std::string describe(const model::Measurement& measurement) {
  const model::Sample sample = typical(measurement);
  const std::string wall = format_value(sample.value, measurement.unit);
  return sample.event_value
             ? fmt::format("{} ({} by events)", wall, format_value(*sample.event_value, measurement.unit))
             : wall;
}

}  // namespace clgate::judge
