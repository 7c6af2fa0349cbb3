#include "model/doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/failure.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::model {
namespace {

using Checks = std::vector<CheckResult>;

bool is_inconclusive(const CheckResult& check) { return check.judgement.verdict == Verdict::inconclusive; }

/// A strict run needs a verdict on each curve of reads and uploads, and on any other that looks much slower.
bool is_needed(const CurveResult& result) {
  return (result.curve && is_read_or_upload(*result.curve)) ||
         result.slowdown > std::max(kBlindShare, result.tolerance);
}

/// It also needs one on half of all curves.
std::optional<Doubt> doubt_about(const std::vector<CurveResult>& curves) {
  std::vector<CurveResult> open = curves;
  std::erase_if(open, [](const CurveResult& curve) { return curve.verdict != Verdict::inconclusive; });
  if (2 * open.size() <= curves.size() && std::ranges::none_of(open, is_needed)) return std::nullopt;
  const CurveResult& worst = *std::ranges::max_element(
      open, {}, [](const CurveResult& curve) { return std::pair(is_needed(curve), curve.detectable); });
  const char* advice = worst.cause == kCauseOtherHost   ? "Add this host to the baseline"
                       : worst.cause == kCauseHostMoved ? "Run again when the host is quiet, or add it to the baseline"
                                                        : "Run again, or record the baseline again, on a quiet host";
  return Doubt{fmt::format("{}: {} of {} could not be judged. {}: {}. {}", worst.cause, open.size(),
                           count_of(curves.size(), "curve", "curves"), worst.name, worst.message, advice),
               worst.cause};
}

/// Results of 1.0.0 have no curves, and keep the rule of that release.
std::optional<Doubt> doubt_about_single_rates(const std::vector<CheckResult>& checks) {
  std::size_t rates = 0;
  std::size_t open = 0;
  for (const CheckResult& check : checks) {
    const auto& measurement = check.observation.measurement;
    if (check.info.kind != Kind::rate || !measurement || measurement->bytes < kLargeTransfer || measurement->overhead)
      continue;
    ++rates;
    open += check.judgement.verdict == Verdict::inconclusive ? 1 : 0;
  }
  if (2 * open <= rates) return std::nullopt;
  return Doubt{fmt::format("{} of {} rates from 1 MiB up are inconclusive", open, rates)};
}

/// "3 contracts or limits are inconclusive: too little free host memory", with the cause of the first.
std::optional<Doubt> doubt_about_any(const Checks& checks, bool (*counts)(const CheckResult&), const char* one,
                                     const char* many) {
  const auto is_open = [&](const CheckResult& check) { return is_inconclusive(check) && counts(check); };
  const auto first = std::ranges::find_if(checks, is_open);
  if (first == checks.end()) return std::nullopt;
  const std::string& cause = first->judgement.cause;
  return Doubt{count_of(std::ranges::count_if(checks, is_open), one, many) + (cause.empty() ? "" : ": " + cause)};
}

/// A rate or a trait that could not be measured says nothing. Half of the cases of its check must make up for it.
std::optional<Doubt> doubt_about_unmeasured(const Checks& checks) {
  std::map<std::string_view, int> excess;
  for (const CheckResult& check : checks) {
    if (check.info.kind != Kind::rate && check.info.kind != Kind::trait) continue;
    const bool is_unmeasured = is_inconclusive(check) && check.observation.outcome != Outcome::completed;
    excess[family_of(check.info.id)] += is_unmeasured ? 1 : -1;
  }
  for (const auto& [family, count] : excess) {
    if (count > 0) return Doubt{fmt::format("most cases of {} could not be measured", family)};
  }
  return std::nullopt;
}

std::optional<Doubt> doubt_about_traits(const Checks& checks) {
  std::size_t traits = 0;
  std::size_t open = 0;
  for (const CheckResult& check : checks) {
    if (check.info.kind != Kind::trait || check.judgement.verdict == Verdict::skip) continue;
    ++traits;
    open += is_inconclusive(check) ? 1 : 0;
  }
  if (2 * open <= traits) return std::nullopt;
  return Doubt{fmt::format("{} of {} could not be judged", open, count_of(traits, "trait", "traits"))};
}

/// No check asks about these calls, and all need them. A case of random sequences ends at its first failure.
bool stops_before_the_question(const CheckResult& check) {
  return matches_filter(
             "clBuildProgram:clCreateContext:clCreateCommandQueue*:clCreateProgram*:clCreateKernel:clSetKernelArg",
             check.observation.call) ||
         (suite_of(check.info.id) == kSequenceSuite && !is_probe(check.info.id));
}

/// One known failure that ends most checks of a suite before their questions, or at the same call whatever they ask,
/// or that leaves nothing else to go by.
std::optional<Doubt> doubt_about_shared_failure(const Checks& checks) {
  const bool has_pass =
      std::ranges::any_of(checks, [](const auto& check) { return check.judgement.verdict == Verdict::pass; });
  std::map<std::string_view, std::size_t> applicable;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const CheckResult*>> stopped;
  for (const CheckResult& check : checks) {
    const std::string_view suite = suite_of(check.info.id);
    const Observation& seen = check.observation;
    applicable[suite] += check.judgement.verdict == Verdict::skip ? 0 : 1;
    if (check.judgement.verdict != Verdict::known || !has_failed(seen)) continue;
    if (seen.outcome == Outcome::broken || !seen.call.empty() || !was_judged(check))
      stopped[{suite, seen.signature}].push_back(&check);
  }
  for (const auto& [key, cases] : stopped) {
    const auto& [suite, signature] = key;
    const bool spans_checks = family_of(cases.front()->info.id) != family_of(cases.back()->info.id);
    if (2 * cases.size() <= applicable[suite] || (was_judged(*cases.front()) && !spans_checks && has_pass)) continue;
    return Doubt{fmt::format("a known failure stopped {} of the {} checks of {}: {}", cases.size(), applicable[suite],
                             suite, signature)};
  }
  return std::nullopt;
}

/// Whatever the failures are, a driver that fails nearly everywhere could break further unseen.
std::optional<Doubt> doubt_about_known_failures(const Checks& checks) {
  constexpr std::size_t kFewSuites = 3;
  std::set<std::string_view> suites;
  std::size_t known = 0;
  std::size_t passed = 0;
  for (const CheckResult& check : checks) {
    passed += check.judgement.verdict == Verdict::pass ? 1 : 0;
    if (check.judgement.verdict != Verdict::known) continue;
    ++known;
    suites.insert(suite_of(check.info.id));
  }
  if (known <= passed || suites.size() <= kFewSuites) return std::nullopt;
  return Doubt{fmt::format("{} checks are known failures, and only {} passed", known, passed)};
}

}  // namespace

std::vector<Doubt> doubts_about(const DeviceResult& device, bool strict) {
  const Checks& checks = device.checks;
  std::vector<Doubt> doubts;
  const auto add = [&](const std::optional<Doubt>& doubt) {
    if (doubt) doubts.push_back(*doubt);
    return doubt.has_value();
  };
  const auto is_hindered = [](const CheckResult& check) {
    return check.observation.external && has_failed(check.observation);
  };
  const auto is_required = [](const CheckResult& check) {
    return check.info.kind == Kind::contract || check.info.kind == Kind::limit;
  };
  const auto is_lost = [](const CheckResult& check) { return check.judgement.cause == kCauseEvidenceLost; };
  if (add(doubt_about_any(checks, is_hindered, "failure may not be the driver's",
                          "failures may not be the driver's")) ||
      !strict)
    return doubts;
  add(doubt_about_any(checks, is_required, "contract or limit is inconclusive",
                      "contracts or limits are inconclusive"));
  // What rests on the share of some checks among others is for the shards together to say.
  if (device.is_shard) {
    add(doubt_about_any(checks, is_lost, "trait is inconclusive", "traits are inconclusive"));
    const auto is_open = [](const CurveResult& curve) {
      return curve.verdict == Verdict::inconclusive && is_needed(curve);
    };
    if (std::ranges::any_of(device.curves, is_open)) add(doubt_about(device.curves));
    return doubts;
  }
  if (!add(doubt_about_unmeasured(checks)) && !add(doubt_about_traits(checks)))
    add(doubt_about_any(checks, is_lost, "trait is inconclusive", "traits are inconclusive"));
  if (!add(doubt_about_shared_failure(checks))) add(doubt_about_known_failures(checks));
  add(device.curves.empty() ? doubt_about_single_rates(checks) : doubt_about(device.curves));
  return doubts;
}

bool was_judged(const CheckResult& check) {
  const Verdict verdict = check.judgement.verdict;
  if (verdict != Verdict::known) return verdict == Verdict::pass || is_red(verdict);
  return check.observation.outcome != Outcome::inconclusive && !stops_before_the_question(check);
}

}  // namespace clgate::model
