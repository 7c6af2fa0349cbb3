#include "runner/tracing.hpp"

#include <fmt/format.h>

#include "model/failure.hpp"

namespace clgate::runner {
namespace {

/// Whether the victim fails behind these checks in one worker. A crash anywhere in it counts, since a damaged heap
/// strikes where it will.
bool fails_behind(const Supervisor& supervisor, std::vector<std::string> ids, const std::string& victim) {
  if (!supervisor.can_go_on()) return false;
  ids.push_back(victim);
  std::string running;
  bool has_failed_there = false;
  const auto take = [&](const protocol::Message& message) {
    if (!message.started.empty()) running = message.started;
    if (message.finished && running == victim) has_failed_there = has_failed(*message.finished);
  };
  const WorkerEnd end = supervisor.workers().run(supervisor.job_for(ids), take, {});
  return has_failed_there || (end.ended_by == EndedBy::itself && !end.was_done && !end.retired);
}

}  // namespace

std::optional<std::string> trace_to_culprit(const Supervisor& supervisor, std::vector<std::string> before,
                                            const std::string& victim) {
  if (before.empty() || !fails_behind(supervisor, before, victim)) return std::nullopt;
  while (before.size() > 1) {
    const auto middle = before.begin() + std::ssize(before) / 2;
    std::vector<std::string> half(middle, before.end());
    if (!fails_behind(supervisor, half, victim)) {
      half.assign(before.begin(), middle);
      if (!fails_behind(supervisor, half, victim)) return std::nullopt;
    }
    before = std::move(half);
  }
  // A race can lead the search by chance, so the culprit must do it again, and the victim must pass without it.
  if (!fails_behind(supervisor, before, victim) || fails_behind(supervisor, {}, victim)) return std::nullopt;
  return before.front();
}

model::Observation damage_to(const std::string& victim, const model::Observation& its_failure) {
  return {.outcome = model::Outcome::violated,
          .detail = fmt::format("it passes, but {} fails after it in the same process, and passes alone\n{}", victim,
                                its_failure.detail),
          .signature = model::kDamagesProcess,
          .facts = {{model::kVictimFact, victim}}};
}

}  // namespace clgate::runner
