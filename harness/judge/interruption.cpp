#include "judge/interruption.hpp"

#include <algorithm>

#include "judge/status.hpp"
#include "model/failure.hpp"

namespace clgate::judge {

model::CheckResult culprit_of(const model::Journal& journal, const model::Journal::Worker& worker) {
  std::string detail = std::string(model::kRunEndedHere) + ": the machine locked up, or clgate was killed";
  if (worker.unfinished.size() > 1)
    detail += "\nif the machine lost its last writes, it was a later check of the same worker, up to " +
              worker.unfinished.back();
  for (const auto& [number, other] : journal.open) {
    if (&other != &worker) detail += "\nalso running: " + other.unfinished.front();
  }
  return {
      .info = {.id = worker.unfinished.front()},
      .observation = {.outcome = model::Outcome::broken,
                      .detail = detail,
                      .signature = model::kRunEndedHere,
                      .symptom = model::Symptom::hang,
                      .ended_run = true},
      .judgement = {.verdict = model::Verdict::error, .cause = model::Cause::failure, .reason = model::kRunEndedHere}};
}

model::HostRun interrupted_run(const model::Journal& journal) {
  model::HostRun run = journal.run;
  for (const auto& [number, worker] : journal.open)
    run.devices[worker.device].checks.push_back(culprit_of(journal, worker));
  for (model::DeviceResult& device : run.devices) {
    std::map<std::string, std::size_t> places;
    for (model::CheckResult& check : std::exchange(device.checks, {})) {
      const auto [place, is_first] = places.try_emplace(check.info.id, device.checks.size());
      model::CheckResult& kept = is_first ? device.checks.emplace_back() : device.checks[place->second];
      if (is_first || is_worse(check.judgement.verdict, kept.judgement.verdict)) kept = std::move(check);
    }
  }
  run.problems.push_back(
      {model::kUnfinished, model::Verdict::error,
       "the run has not finished, and this is what its journal holds; the same command with --resume goes on"});
  return run;
}

}  // namespace clgate::judge
