#include "judge/doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "judge/reference.hpp"
#include "model/failure.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::judge {
namespace {

using model::Cause;
using model::CheckResult;
using model::CurveResult;
using model::Doubt;
using model::Kind;
using model::Outcome;
using model::suite_of;
using model::Verdict;
using Checks = std::vector<CheckResult>;

bool is_open(const CheckResult& check) { return check.judgement.verdict == Verdict::inconclusive; }

/// Any check that `is_meant` accepts raises it.
std::optional<Doubt> doubt_about_any(const Checks& checks, Cause cause, const auto& is_meant) {
  const auto first = std::ranges::find_if(checks, is_meant);
  if (first == checks.end()) return std::nullopt;
  return Doubt{cause, static_cast<std::size_t>(std::count_if(first, checks.end(), is_meant)), checks.size(),
               first->judgement.reason};
}

/// Over half of the checks that `is_meant` accepts must be open to raise it.
std::optional<Doubt> doubt_about_most(const Checks& checks, Cause cause, const auto& is_meant) {
  Doubt doubt{cause};
  for (const CheckResult& check : checks) {
    if (!is_meant(check)) continue;
    ++doubt.total;
    doubt.count += is_open(check) ? 1 : 0;
  }
  return 2 * doubt.count > doubt.total ? std::optional(doubt) : std::nullopt;
}

/// A shard has only some of the curves, so their share says nothing there.
std::optional<Doubt> doubt_about_curves(const model::DeviceResult& device) {
  std::vector<CurveResult> open = device.curves;
  std::erase_if(open, [](const CurveResult& curve) { return curve.verdict != Verdict::inconclusive; });
  const bool are_most_open = !device.is_shard && 2 * open.size() > device.curves.size();
  if (!are_most_open && std::ranges::none_of(open, needs_verdict)) return std::nullopt;
  const CurveResult& worst = *std::ranges::max_element(
      open, {}, [](const CurveResult& curve) { return std::pair(needs_verdict(curve), curve.detectable); });
  return Doubt{worst.cause, open.size(), device.curves.size(), fmt::format("{}: {}", worst.name, worst.message)};
}

/// A rate or a trait that could not be measured says nothing. Half of the cases of its check must make up for it.
std::optional<Doubt> doubt_about_unmeasured(const Checks& checks) {
  std::map<std::string_view, int> excess;
  for (const CheckResult& check : checks) {
    if (!needs_reference(check.info)) continue;
    const bool is_unmeasured = is_open(check) && check.observation.outcome != Outcome::completed;
    excess[model::family_of(check.info.id)] += is_unmeasured ? 1 : -1;
  }
  for (const auto& [family, count] : excess) {
    if (count > 0) return Doubt{.cause = Cause::mostly_unmeasured, .evidence = std::string(family)};
  }
  return std::nullopt;
}

/// No check asks about these calls, and all need them. A case of random sequences ends at its first failure.
bool stops_before_the_question(const CheckResult& check) {
  const std::string& call = check.observation.call;
  constexpr const char* kSetUp =
      "clBuildProgram:clCreateContext:clCreateCommandQueue*:clCreateProgram*:clCreateKernel:clSetKernelArg";
  return (!call.empty() && model::matches_filter(kSetUp, call)) ||
         (suite_of(check.info.id) == model::kSequenceSuite && !model::is_probe(check.info.id));
}

/// Known failures can leave too little to go by: one may end most checks of a suite before their questions, or at the
/// same call whatever they ask. And a driver that fails nearly everywhere could break further unseen.
std::optional<Doubt> doubt_about_known_failures(const Checks& checks) {
  constexpr std::size_t kFewSuites = 3;
  std::size_t known = 0;
  std::size_t passed = 0;
  std::set<std::string_view> suites;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const CheckResult*>> stopped;
  for (const CheckResult& check : checks) {
    passed += check.judgement.verdict == Verdict::pass ? 1 : 0;
    if (check.judgement.verdict != Verdict::known) continue;
    ++known;
    const std::string_view suite = *suites.insert(suite_of(check.info.id)).first;
    const model::Observation& seen = check.observation;
    if (has_failed(seen) && (seen.outcome == Outcome::broken || !seen.call.empty() || !was_judged(check)))
      stopped[{suite, seen.signature}].push_back(&check);
  }
  for (const auto& [key, cases] : stopped) {
    const bool is_one_check = model::family_of(cases.front()->info.id) == model::family_of(cases.back()->info.id);
    if (was_judged(*cases.front()) && is_one_check && passed > 0) continue;
    const std::size_t applicable = std::ranges::count_if(checks, [suite = key.first](const CheckResult& check) {
      return check.judgement.verdict != Verdict::skip && suite_of(check.info.id) == suite;
    });
    if (2 * cases.size() > applicable)
      return Doubt{Cause::stopped_early, cases.size(), applicable, fmt::format("{}: {}", key.first, key.second)};
  }
  if (known <= passed || suites.size() <= kFewSuites) return std::nullopt;
  return Doubt{Cause::mostly_known, known, known + passed};
}

}  // namespace

bool needs_verdict(const CurveResult& curve) {
  return (curve.curve && is_read_or_upload(*curve.curve)) || curve.slowdown > std::max(kBlindShare, curve.tolerance);
}

std::vector<Doubt> doubts_about(const model::DeviceResult& device, bool strict) {
  const Checks& checks = device.checks;
  std::vector<Doubt> doubts;
  const auto add = [&](const std::optional<Doubt>& doubt) {
    if (doubt) doubts.push_back(*doubt);
    return doubt.has_value();
  };
  const auto add_any_with = [&](Cause cause) {
    add(doubt_about_any(checks, cause, [=](const CheckResult& check) {
      return check.judgement.cause == cause && !is_red(check.judgement.verdict);
    }));
  };
  add_any_with(Cause::host_class_changed);
  const auto is_hindered = [](const CheckResult& check) {
    return is_open(check) && has_failed(check.observation) && check.observation.external;
  };
  if (add(doubt_about_any(checks, Cause::environment, is_hindered)) || !strict) return doubts;

  for (const Cause cause : {Cause::no_baseline, Cause::other_host_class, Cause::evidence_lost}) add_any_with(cause);
  add(doubt_about_any(checks, Cause::undecided, [](const CheckResult& check) {
    return is_open(check) && (check.info.kind == Kind::contract || check.info.kind == Kind::limit);
  }));
  add(doubt_about_curves(device));
  // What rests on the share of some checks among others is for the shards together to say.
  if (device.is_shard) return doubts;
  const auto is_trait = [](const CheckResult& check) {
    return check.info.kind == Kind::trait && check.judgement.verdict != Verdict::skip;
  };
  if (!add(doubt_about_unmeasured(checks))) add(doubt_about_most(checks, Cause::traits_undecided, is_trait));
  add(doubt_about_known_failures(checks));
  // The results of 1.0.0 have no curves, and only their bandwidths count.
  const auto is_bandwidth = [](const CheckResult& check) {
    const auto& measured = check.observation.measurement;
    return check.info.kind == Kind::rate && measured && measured->bytes >= model::kLargeTransfer && !measured->overhead;
  };
  if (device.curves.empty()) add(doubt_about_most(checks, Cause::rates_undecided, is_bandwidth));
  return doubts;
}

bool was_judged(const CheckResult& check) {
  const Verdict verdict = check.judgement.verdict;
  if (verdict != Verdict::known) return verdict == Verdict::pass || is_red(verdict);
  return check.observation.outcome != Outcome::inconclusive && !stops_before_the_question(check);
}

}  // namespace clgate::judge
