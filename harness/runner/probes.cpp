#include "runner/probes.hpp"

#include "model/failure.hpp"
#include "model/text.hpp"
#include "os/signals.hpp"
#include "os/stopwatch.hpp"
#include "protocol/sequence_job.hpp"
#include "runner/shrinking.hpp"
#include "sequence/rules.hpp"
#include "sequence/text.hpp"

namespace clgate::runner {
namespace {

/// A bug is fixed if its probe passes in this many fresh processes.
constexpr int kPassesForFix = 5;

model::Observation replay(Workers& workers, protocol::Job job, const std::string& commands, int devices) {
  sequence::Capabilities allowed = sequence::any_device();
  allowed.left_out = left_out_for(job, devices);
  if (!objection_to(sequence::from_text(commands), allowed).empty())
    return model::not_run("it uses a feature that is left out for another bug");

  job.checks = {devices > 1 ? model::kFirstSequencesOnTwoDevices : model::kFirstSequences};
  job.inputs = {{protocol::kReplayInput, commands}};
  model::Observation seen;
  for (int passes = 0; passes < kPassesForFix && seen.outcome == model::Outcome::completed; ++passes)
    seen = run_alone(workers, job);
  seen.facts.erase(protocol::kPositionFact);
  return seen;
}

}  // namespace

std::vector<model::CheckResult> run_probes(Workers& workers, protocol::Job job, const judge::KnownFailures& known) {
  job.avoid = known.avoided(true);
  std::erase_if(job.peer_avoid, [&](const std::string& feature) { return known.avoided().contains(feature); });
  std::vector<model::CheckResult> results;
  for (const auto& [id, failure] : known.probes()) {
    const os::Stopwatch stopwatch;
    const auto devices = static_cast<int>(device_count(sequence::from_text(failure->probe).queues));
    const baseline::KnownFailure* skipped = known.reason_to_skip(id);
    model::Observation seen =
        skipped != nullptr ? model::not_run(skipped->reason) : replay(workers, job, failure->probe, devices);
    if (os::stop_signal() != 0) break;
    results.push_back(
        {.info = {.id = id,
                  .profile = model::Profile::quick,
                  .purpose = "The commands of an accepted failure deliver the bytes that a host model gives",
                  .rule = protocol::kSequenceRule,
                  .needs_peer = devices > 1},
         .observation = std::move(seen),
         .seconds = model::round_to_digits(stopwatch.seconds(), 3)});
  }
  return results;
}

}  // namespace clgate::runner
