#include "runner/probes.hpp"

#include <algorithm>

#include "model/failure.hpp"
#include "model/text.hpp"
#include "os/stopwatch.hpp"
#include "protocol/sequence_job.hpp"
#include "runner/shrinking.hpp"
#include "sequence/rules.hpp"
#include "sequence/text.hpp"

namespace clgate::runner {
namespace {

using judge::KnownBug;

/// A probe is small, so this is enough to tell a hang, unless a long --timeout says that the host is slow.
constexpr double kSecondsOfHangingProbe = 10;

int devices_of(const std::string& commands) {
  return static_cast<int>(device_count(sequence::from_text(commands).queues));
}

model::CheckInfo check_of_sequence(const std::string& id, const std::string& commands) {
  return {.id = id,
          .profile = model::Profile::quick,
          .purpose = "The commands of an accepted failure deliver the bytes that a host model gives",
          .rule = protocol::kSequenceRule,
          .needs_peer = devices_of(commands) > 1};
}

}  // namespace

const model::CheckInfo* Probes::check_of(const std::string& probe) const {
  const auto found = std::ranges::find(catalogue_, probe, &model::CheckInfo::id);
  return found == catalogue_.end() ? nullptr : &*found;
}

model::Observation Probes::replay(const std::string& commands) const {
  const int devices = devices_of(commands);
  protocol::Job job = supervisor_.job_for({devices > 1 ? model::kFirstSequencesOnTwoDevices : model::kFirstSequences});
  job.precautions.avoid.clear();
  sequence::Capabilities allowed = sequence::any_device();
  allowed.left_out = left_out_for(job, devices);
  if (!objection_to(sequence::from_text(commands), allowed).empty())
    return model::not_run("it uses a feature that is left out for another bug");
  job.inputs = {{protocol::kReplayInput, commands}};
  model::Observation seen = runner::run_alone(supervisor_.workers(), job);
  seen.facts.erase(protocol::kPositionFact);
  return seen;
}

void Probes::take(FinishedCheck seen) {
  known_.see(seen.id, seen.observation);
  FinishedCheck& last = seen_[seen.id];
  seen.seconds += last.seconds;
  last = std::move(seen);
}

void Probes::run_alone(const std::string& probe, const model::Execution& execution) {
  if (!supervisor_.can_go_on()) return;
  const os::Stopwatch stopwatch;
  if (baseline::is_sequence(probe)) {
    take({probe, replay(probe), stopwatch.seconds()});
  } else if (check_of(probe) == nullptr) {
    take({probe, {model::Outcome::unsupported, "there is no such check"}});
  } else if (const KnownBug* other = known_.reason_to_skip(probe)) {
    take({probe, model::not_run(other->entry.reason)});
  } else {
    for (FinishedCheck& seen : supervisor_.run_with(execution, probe)) take(std::move(seen));
  }
}

// Those that may hang come first, so that the others can stop before they meet a hang.
void Probes::run_once(const Bugs& bugs) {
  model::Execution brief = supervisor_.execution();
  brief.timeout_seconds = std::min(brief.timeout_seconds, std::max(kSecondsOfHangingProbe, brief.timeout_seconds / 6));
  std::set<std::string> open;
  for (const KnownBug* bug : bugs) open.insert(bug->probe);
  for (const KnownBug* bug : bugs) {
    if (bug->can_hang() && open.erase(bug->probe) > 0) run_alone(bug->probe, brief);
  }
  std::vector<std::vector<std::string>> sociable;
  for (const std::string& probe : open) {
    const model::CheckInfo* check = check_of(probe);
    if (check != nullptr && may_have_company(*check) && !check->needs_peer && known_.reason_to_skip(probe) == nullptr)
      sociable.push_back({probe});
  }
  for (FinishedCheck& seen : supervisor_.run_side_by_side(std::move(sociable))) {
    open.erase(seen.id);
    take(std::move(seen));
  }
  for (const std::string& probe : open) run_alone(probe, supervisor_.execution());
}

void Probes::run(const Bugs& bugs) {
  Bugs open = bugs;
  for (int passes = 1; !open.empty() && supervisor_.can_go_on(); ++passes) {
    run_once(open);
    std::erase_if(open, [&](const KnownBug* bug) {
      const FinishedCheck* last = baseline::find_in(seen_, bug->probe);
      return last == nullptr || last->observation.outcome != model::Outcome::completed ||
             passes >= bug->passes_for_absence();
    });
  }
}

void Probes::run_before(const std::vector<model::CheckInfo>& checks, bool survives_crashes) {
  // What a resumed run saw stands, so that a check which locked the machine up as a probe is not run again.
  std::vector<FinishedCheck>& earlier = supervisor_.earlier();
  for (const FinishedCheck& seen : earlier) {
    if (!seen_.contains(seen.id) && has_failed(seen.observation) &&
        std::ranges::count(known_.all(), seen.id, &KnownBug::probe) > 0)
      take(seen);
  }
  run(known_.to_probe_before(checks, survives_crashes));
  for (const auto& [probe, seen] : seen_) {
    if (std::ranges::count(earlier, probe, &FinishedCheck::id) == 0) earlier.push_back(seen);
  }
}

void Probes::recall() const {
  for (const auto& [probe, last] : seen_) known_.see(probe, last.observation);
}

std::map<std::string, model::Observation> Probes::seen() const {
  std::map<std::string, model::Observation> all;
  for (const auto& [probe, last] : seen_) all[probe] = last.observation;
  return all;
}

void Probes::run_after(const std::vector<model::CheckResult>& checks) {
  Bugs needed;
  for (const model::CheckResult& check : checks)
    std::ranges::copy(known_.to_probe_after(check.info.id, check.observation), std::back_inserter(needed));
  run(needed);
}

void Probes::complete(model::DeviceResult& result) {
  run_after(result.checks);
  result.probes = seen();

  const bool has_sequences = std::ranges::any_of(result.checks, [](const model::CheckResult& check) {
    return model::suite_of(check.info.id) == model::kSequenceSuite;
  });
  const auto add = [&](const model::CheckInfo& info, const FinishedCheck& seen) {
    if (std::ranges::none_of(result.checks, [&](const model::CheckResult& check) { return check.info.id == info.id; }))
      result.checks.push_back({info, seen.observation, {}, model::round_to_digits(seen.seconds, 3)});
  };
  for (const KnownBug& bug : known_.all()) {
    const FinishedCheck* seen = baseline::find_in(seen_, bug.probe);
    if (baseline::is_sequence(bug.probe) && !bug.is_built_in && model::is_probe(bug.checks.front())) {
      const model::CheckInfo info = check_of_sequence(bug.checks.front(), bug.probe);
      if (has_sequences && seen != nullptr) add(info, *seen);
      if (has_sequences && bug.entry.skip) add(info, {.observation = model::not_run(bug.entry.reason)});
    } else if (seen != nullptr && check_of(bug.probe) != nullptr) {
      const model::Observation& probed = seen->observation;
      const bool has_come_back = bug.presence == judge::Presence::shown && known_.saw_pass(bug.probe) &&
                                 known_.excuse_for(bug.probe, probed) == nullptr;
      if (has_come_back || probed.lost_device || probed.ended_run) add(*check_of(bug.probe), *seen);
    }
  }
}

}  // namespace clgate::runner
