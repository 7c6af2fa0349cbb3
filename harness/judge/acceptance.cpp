#include "judge/acceptance.hpp"

#include <fmt/format.h>

#include "judge/judge.hpp"
#include "model/failure.hpp"
#include "model/journal.hpp"

namespace clgate::judge {

baseline::KnownFailure accepted(const model::CheckResult& failed, const std::string& reason) {
  const model::Observation& seen = failed.observation;
  const std::string bug = bug_of(seen);
  baseline::KnownFailure entry{
      .reason = reason,
      .signature = seen.signature,
      .rule = failed.info.rule,
      .flaky = seen.facts.contains(model::kRepeatFact),
      .skip = seen.lost_device || seen.signature == model::kRunEndedHere,
      .bug = bug.empty() ? fmt::format("{} in {}", seen.signature, model::family_of(failed.info.id)) : bug};
  if (!seen.shrunk) return entry;

  if (seen.outcome == model::Outcome::broken) entry.signature = signature_without_place(seen) + " *";
  entry.flaky = seen.shrunk->is_intermittent;
  entry.skip = entry.skip || seen.symptom == model::Symptom::hang;  // a probe that hangs may leave the device hung
  entry.avoid = {seen.shrunk->avoid};
  entry.probe = seen.shrunk->commands;
  return entry;
}

}  // namespace clgate::judge
