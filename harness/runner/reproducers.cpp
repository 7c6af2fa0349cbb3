#include "runner/reproducers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/failure.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"
#include "os/stopwatch.hpp"
#include "protocol/own_checks.hpp"
#include "protocol/sequence_job.hpp"
#include "runner/programs.hpp"
#include "sequence/describe.hpp"
#include "sequence/generator.hpp"
#include "sequence/rules.hpp"
#include "sequence/text.hpp"

namespace clgate::runner {
namespace {

constexpr double kShrinksForOneDevice = 12;
constexpr int kMostRounds = 6;

/// A longer --timeout says that the driver or the host is slow.
double seconds_for_one_shrink(const protocol::Job& job) { return std::max(20.0, job.execution.timeout_seconds / 3); }

std::string steps_text(const Shrunk& shrunk, const sequence::Capabilities& capabilities) {
  const std::string count = model::count_of(shrunk.sequence.commands.size(), "command", "commands");
  if (!shrunk.instead.empty())
    return fmt::format("not shrunk: alone in a fresh process, its {} failed in another way: {}", count, shrunk.instead);
  if (!shrunk.repeats) return fmt::format("not shrunk: alone in a fresh process, its {} passed", count);
  return fmt::format("shrunk to {}{}:\n  {}\nthen: {}\nfeatures: {}", count,
                     shrunk.cut_short ? ", perhaps not the fewest" : "",
                     model::join(steps_of(shrunk.sequence, capabilities), "\n  "), shrunk.failure,
                     sequence::signature_of(shrunk.sequence));
}

/// Each of the user's files is shrunk by itself, since its owner wants to know which of its commands fail.
std::string signature_of(const std::string& id, const model::Observation& failure) {
  return fmt::format("{}{}", model::is_own(id) ? id + ": " : "", signature_without_place(failure));
}

struct FailingSequence {
  std::string name;
  sequence::Sequence commands;
  sequence::Capabilities capabilities;
};

FailingSequence sequence_of(const std::string& id, const protocol::Position& position, const protocol::Job& job) {
  if (!model::is_own(id)) {
    return {fmt::format("sequence {} of seed {}", position.index, job.execution.seed),
            generate(job.execution.seed, position.index, position.capabilities), position.capabilities};
  }
  const std::vector<protocol::OwnCheck> checks = protocol::own_checks_in(job.selection.checks);
  const auto own = std::ranges::find(checks, id, [](const protocol::OwnCheck& check) { return check.info.id; });
  if (own == checks.end() || !own->commands) throw Error(id + " was removed during the run");
  // The worker refuses each shorter form that the device cannot run, or must not.
  FailingSequence failing{own->file.filename(), own->commands->sequence, sequence::any_device()};
  failing.capabilities.sub_buffer_alignment = position.capabilities.sub_buffer_alignment;
  for (sequence::CommandSpec& command : failing.commands.commands) command.times = 1;
  return failing;
}

}  // namespace

void Reproducers::explain(model::DeviceResult& result, protocol::Job job, const Supervisor& supervisor,
                          bool seeks_next_bugs) {
  const os::Stopwatch stopwatch;
  const auto has_time = [&] { return stopwatch.seconds() < kShrinksForOneDevice * seconds_for_one_shrink(job); };
  std::set<std::string> features = job.precautions.avoid;
  bool may_go_on = seeks_next_bugs;
  const auto take_feature = [&](model::Observation& seen) {
    if (seen.shrunk) seen.shrunk->avoid = sequence::widened(seen.shrunk->avoid, features);
    may_go_on = may_go_on && !seen.lost_device && seen.symptom != model::Symptom::hang;
    return seen.shrunk && features.insert(seen.shrunk->avoid).second;
  };
  std::vector<model::CheckInfo> cases;
  for (model::CheckResult& check : result.checks) {
    if (model::runs_sequences(check.info.id)) explain(check, job, has_time());
    if (model::suite_of(check.info.id) != model::kSequenceSuite) continue;
    take_feature(check.observation);
    if (check.observation.outcome != model::Outcome::unsupported) cases.push_back(check.info);
  }
  for (int round = 0; round < kMostRounds && features != job.precautions.avoid; ++round) {
    job.precautions.avoid = features;
    for (const model::CheckInfo& info : cases) {
      if (!may_go_on || !supervisor.can_go_on() || !has_time()) return;
      job.checks = {info.id};
      model::CheckResult check{info, run_alone(workers_, job)};
      explain(check, job);
      if (!take_feature(check.observation)) continue;
      check.info.id = fmt::format("{}/{}", model::kNextBugFamily, check.observation.shrunk->avoid);
      result.checks.push_back(std::move(check));
    }
  }
}

bool Reproducers::explain(model::CheckResult& check, const protocol::Job& job, bool may_shrink) {
  model::Observation& seen = check.observation;
  const auto fact = seen.facts.extract(protocol::kPositionFact);
  if (fact.empty() || !has_failed(seen) || seen.external || os::stop_signal() != 0) return true;
  const auto [name, failing, capabilities] = sequence_of(check.info.id, parse_position(fact.mapped(), job), job);
  seen.left_out.assign(capabilities.left_out.begin(), capabilities.left_out.end());
  const std::string signature = signature_of(check.info.id, seen);

  const std::size_t found_before = found_.size();
  const Found* found = find(signature, failing);
  if (found == nullptr && !may_shrink) {
    seen.detail += "\nnot shrunk, for lack of time; its rerun line shrinks it";
    return true;
  }
  if (found == nullptr) {
    progress_.say(fmt::format("  {}: shrinking {} ({})", check.info.id, name, signature_without_place(seen)));
    protocol::Job replay = job;
    replay.checks = {check.info.id};
    const Shrunk shrunk = shrink_in_workers(workers_, replay, failing, capabilities, seen, seconds_for_one_shrink(job));
    if (os::stop_signal() != 0) return true;
    if (shrunk.crash && !seen.lost_device) {
      // Wrong data in one process and a crash in another come from a write out of bounds. The crash is what repeats.
      const std::string in_company = model::first_line(seen.detail);
      seen = *shrunk.crash;
      seen.detail += "\nbehind other sequences it did not crash: " + in_company;
      seen.facts[protocol::kPositionFact] = fact.mapped();
      return explain(check, job, may_shrink);
    }
    found = shrunk.repeats ? find(signature, shrunk.sequence) : find_unrepeatable(signature);
    if (found == nullptr) found = &write(replay, seen, shrunk, capabilities);
  }
  const bool is_new = found_.size() > found_before;
  seen.detail += fmt::format("\n{}{}", is_new ? "" : "it looks like an earlier failure, which was ", found->steps);
  // A check of the user's is accepted by its name, and not by a feature that sequences then do without.
  if (!model::is_own(check.info.id)) seen.shrunk = found->shrunk.identity;
  if (seen.shrunk) seen.wrong_bytes = found->shrunk.wrong_bytes;
  check.reproducer = found->program.file;
  check.why_no_reproducer = found->program.obstacle;
  if (!found->commands.empty()) check.files.push_back(found->commands);
  return is_new;
}

const Reproducers::Found* Reproducers::find(const std::string& signature, const sequence::Sequence& failing) const {
  for (const Found& found : found_) {
    if (found.signature == signature && has_parts_of(failing, found.shrunk.sequence)) return &found;
  }
  return nullptr;
}

/// With no steps to tell them apart, failures that do not repeat are one if their signature is.
const Reproducers::Found* Reproducers::find_unrepeatable(const std::string& signature) const {
  for (const Found& found : found_) {
    if (found.signature == signature && !found.shrunk.repeats) return &found;
  }
  return nullptr;
}

const Reproducers::Found& Reproducers::write(protocol::Job job, const model::Observation& failure, const Shrunk& shrunk,
                                             const sequence::Capabilities& capabilities) {
  Found& found =
      found_.emplace_back(Found{signature_of(job.checks.front(), failure), shrunk, steps_text(shrunk, capabilities)});
  job.inputs = {{protocol::kReplayInput, to_text(shrunk.sequence)}};
  const std::string title =
      fmt::format("{}\n{}", shrunk.failure, model::join(steps_of(shrunk.sequence, capabilities), "\n"));
  found.program = shrunk.repeats ? write_program(workers_, job, failure, title, files_)
                                 : Program{.obstacle = "alone in a fresh process it did not fail in this way"};
  const std::vector<std::string> comments{
      "These commands deliver the bytes that a host model gives",
      fmt::format("On {}, driver {}: {}", job.device.name, job.device.driver_version, shrunk.failure)};
  os::Path name = found.program.file.empty() ? "sequence" : found.program.file;
  found.commands = files_.write(name.replace_extension(".seq"), to_file_text(shrunk.sequence, comments));
  return found;
}

}  // namespace clgate::runner
