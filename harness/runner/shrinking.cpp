#include "runner/shrinking.hpp"

#include <algorithm>

#include "model/failure.hpp"
#include "model/text.hpp"
#include "os/signals.hpp"
#include "os/stopwatch.hpp"
#include "protocol/sequence_job.hpp"
#include "sequence/describe.hpp"
#include "sequence/shrinker.hpp"
#include "sequence/text.hpp"

namespace clgate::runner {
namespace {

using model::Observation;
using sequence::Sequence;

/// A sequence takes milliseconds, or a second if its buffers are the largest.
constexpr double kReplaySeconds = 5;
constexpr double kHangSeconds = 0.5;

/// How often a sequence must pass before its failure counts as one that does not repeat.
constexpr int kTries = 3;

class Replayer {
 public:
  Replayer(Workers& workers, protocol::Job job, const Observation& failure)
      : workers_(workers),
        job_(std::move(job)),
        signature_(kind_of(failure)),
        is_hang_(failure.symptom == model::Symptom::hang),
        timeout_(job_.execution.timeout_seconds) {
    job_.execution.trace = false;
  }

  /// How the sequence failed, if it did so with the same signature.
  std::optional<Observation> confirm(const Sequence& sequence) {
    for (int tries = 0; tries < kTries; ++tries) {
      if (auto failure = replay(sequence, kReplaySeconds)) return failure;
    }
    return std::nullopt;
  }

  /// Every step towards a smaller hang costs a whole deadline, so that is kept short.
  bool fails(const Sequence& sequence) {
    return replay(sequence, is_hang_ ? kHangSeconds : kReplaySeconds).has_value();
  }

  /// How the last replay ended, unless it passed.
  const std::string& last_failure() const { return last_failure_; }

  /// The last crash of a replay.
  const std::optional<Observation>& crash() const { return crash_; }

 private:
  std::optional<Observation> replay(const Sequence& sequence, double seconds) {
    if (os::stop_signal() != 0) return std::nullopt;
    job_.inputs = {{protocol::kReplayInput, to_text(sequence)}};
    job_.execution.timeout_seconds = std::min(timeout_, seconds + 2 * start_seconds_);
    const os::Stopwatch stopwatch;
    bool began = false;
    const Observation seen = run_alone(workers_, job_, [&](const protocol::Message& message) {
      if (message.facts.contains(protocol::kPositionFact) && !std::exchange(began, true))
        start_seconds_ = std::max(start_seconds_, stopwatch.seconds());
    });
    last_failure_ = seen.outcome == model::Outcome::completed ? "" : model::first_line(seen.detail);
    if (began && seen.symptom == model::Symptom::crash) crash_ = seen;
    return began && kind_of(seen) == signature_ ? std::optional(seen) : std::nullopt;
  }

  Workers& workers_;
  protocol::Job job_;
  std::string signature_;
  bool is_hang_;
  std::string last_failure_;
  std::optional<Observation> crash_;
  double timeout_;
  double start_seconds_ = 0;  ///< the longest that a worker took to load the driver and build the kernels
};

/// The first suspect without which the job's case passes. If none will do, a second bug is in the way. If the first
/// needs more than a kind of object, its command is the one to blame.
std::string feature_to_avoid(Workers& workers, const protocol::Job& job, const std::vector<std::string>& suspects) {
  constexpr std::size_t kMostTried = 4;
  const std::vector<std::string> first = model::split(suspects.front(), "+");
  const bool is_telling =
      std::any_of(first.begin() + 1, first.end(), [](const std::string& part) { return !part.starts_with("on-"); });
  for (std::size_t index = 0; suspects.size() > 1 && index < std::min(suspects.size(), kMostTried); ++index) {
    const std::string op = model::split(suspects[index], "+").front();
    // Without another command the sequences are others, and may pass by chance.
    if (op != first.front() && (is_telling || op == model::name_of(sequence::Op::create))) continue;
    protocol::Job without = job;
    without.precautions.avoid.insert(suspects[index]);
    without.inputs.clear();
    if (run_alone(workers, without).outcome == model::Outcome::completed) return suspects[index];
  }
  return suspects.front();
}

std::optional<model::ShrunkFailure> identity_of(Workers& workers, const protocol::Job& job, Replayer& replayer,
                                                const Sequence& shrunk, const Observation& failure) {
  const std::vector<std::string> suspects = suspects_in(shrunk);
  if (suspects.empty()) return std::nullopt;
  model::ShrunkFailure identity{signature_of(shrunk), suspects.front(), to_text(shrunk)};
  if (failure.lost_device || failure.symptom == model::Symptom::hang)
    return identity;  // it is tried no more often than it must be
  for (int tries = 0; tries < kTries; ++tries) identity.is_intermittent |= !replayer.fails(shrunk);
  identity.avoid = feature_to_avoid(workers, job, suspects);
  return identity;
}

}  // namespace

Observation run_alone(Workers& workers, const protocol::Job& job,
                      const std::function<void(const protocol::Message&)>& on_message) {
  std::optional<Observation> seen;
  const auto take = [&](protocol::Message& message) {
    if (on_message) on_message(message);
    if (message.finished) seen = std::move(message.finished);
  };
  const WorkerEnd end = workers.run(job, take, {});
  return seen ? *seen : observation_of(end);
}

Shrunk shrink_in_workers(Workers& workers, const protocol::Job& job, const Sequence& failing,
                         const sequence::Capabilities& capabilities, const Observation& failure, double seconds) {
  Replayer replayer(workers, job, failure);
  const std::optional<Observation> alone = replayer.confirm(failing);
  if (!alone) {
    return {.sequence = failing,
            .failure = model::first_line(failure.detail),
            .instead = replayer.last_failure(),
            .crash = replayer.crash()};
  }

  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
  const Sequence smallest = shrink(
      failing, capabilities, [&](const Sequence& candidate) { return replayer.fails(candidate); }, deadline);
  const bool cut_short = Clock::now() >= deadline;

  // A short deadline can take a slow sequence for a hang, and a race can grow rare.
  const std::optional<Observation> shown = replayer.confirm(smallest);
  Shrunk shrunk = shown ? Shrunk{smallest, model::first_line(shown->detail), true, cut_short}
                        : Shrunk{failing, model::first_line(alone->detail), true, true};
  shrunk.wrong_bytes = shown.value_or(*alone).wrong_bytes;
  if (!model::is_own(job.checks.front()))
    shrunk.identity = identity_of(workers, job, replayer, shrunk.sequence, failure);
  return shrunk;
}

}  // namespace clgate::runner
