#include "runner/second_tries.hpp"

#include <fmt/format.h>

#include "model/failure.hpp"
#include "runner/tracing.hpp"

namespace clgate::runner {
namespace {

constexpr int kMostRetriesOfOneCheck = 2;
constexpr int kMostRetries = 12;

/// Each crash behind other checks may be the doing of one of those, so more of them get a second look.
constexpr int kMostRetriesOfCrashes = 60;
constexpr int kMostSearchesForCulprit = 6;

}  // namespace

bool SecondTries::has_room_for(const std::string& id) const {
  const auto of_family = by_family_.find(model::family_of(id));
  return tries_ < kMostRetries && (of_family == by_family_.end() || of_family->second < kMostRetriesOfOneCheck);
}

void SecondTries::try_again(CheckState& state) {
  const model::Observation& failure = *state.observation;
  const std::string& id = state.info->id;
  const bool is_early = has_room_for(id);
  ++by_family_[std::string(model::family_of(id))];
  if (failure.suspect || failure.external || failure.lost_device || failure.symptom == model::Symptom::hang ||
      failure.signature == model::kDamagesProcess)
    return;
  tries_ += is_early ? 1 : 0;
  const bool may_be_victim = failure.symptom == model::Symptom::crash && !state.failed_after.empty();
  if (!is_early && !(may_be_victim && ++crashes_ <= kMostRetriesOfCrashes)) return;
  model::Execution traced = supervisor_.execution();
  traced.trace = true;
  for (FinishedCheck& again : supervisor_.run_with(traced, id)) {
    if (again.observation.outcome == model::Outcome::completed) take_pass_alone(state, std::move(again.observation));
  }
}

void SecondTries::take_pass_alone(CheckState& state, model::Observation pass) {
  const std::string& id = state.info->id;
  model::Observation& failure = *state.observation;
  const bool may_search = !state.failed_after.empty() && ++searches_ <= kMostSearchesForCulprit;
  if (const auto culprit = may_search ? trace_to_culprit(supervisor_, state.failed_after, id) : std::nullopt) {
    std::optional<model::Observation>& of_culprit = states_.at(*culprit).observation;
    if (of_culprit && of_culprit->outcome == model::Outcome::completed) {
      of_culprit = damage_to(id, std::exchange(failure, std::move(pass)));
      return;
    }
  }
  failure.facts[model::kRepeatFact] = "no: intermittent or order-dependent";
  failure.detail += fmt::format("\nintermittent or order-dependent: alone in a fresh process it passed (seed {})",
                                supervisor_.execution().seed);
}

}  // namespace clgate::runner
