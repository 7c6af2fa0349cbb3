// The command with which a report ends.

#include <set>

#include "model/failure.hpp"
#include "model/journal.hpp"
#include "model/shell_commands.hpp"
#include "model/text.hpp"
#include "report/outline.hpp"

namespace clgate::report {
namespace {

using model::CheckResult;
using model::ExitStatus;

/// A baseline from such a run would take in the wrong driver, or too little.
bool went_wrong(const Host& host) {
  const auto any_red = [](const std::vector<model::Problem>& problems) {
    return std::ranges::any_of(problems, [](const model::Problem& problem) {
      return is_red(problem.verdict) && problem.id != model::kMissingBaseline;
    });
  };
  const auto was_cut_off = [](const CheckResult& check) { return check.observation.signature == model::kRunEndedHere; };
  return any_red(host.run.problems) || std::ranges::any_of(host.cards, [&](const Card& card) {
           return any_red(card.result.problems) || std::ranges::any_of(card.result.checks, was_cut_off);
         });
}

/// Nothing if no check is red, in a comparison, and if the run itself went wrong.
std::optional<Command> acceptance_for(const Host& host) {
  if (went_wrong(host)) return std::nullopt;
  bool has_changes = false;
  bool has_failures = false;
  for (const Card& card : host.cards) {
    if (card.result.baseline == model::kOldResults) return std::nullopt;
    for (const CheckResult& check : card.result.checks) {
      if (!is_red(check.judgement.verdict)) continue;
      has_changes = has_changes || check.judgement.cause != model::kCauseNoBaseline;
      has_failures = has_failures || has_failed(check.observation);
    }
  }
  if (!has_changes) return std::nullopt;
  return Command{has_failures ? "To accept it, with your reason" : "If the change is intended, accept it",
                 accept_command(host.run.options, has_failures)};
}

std::optional<Command> next_for(const Host& host) {
  const model::Options& options = host.run.options;
  if (!host.cards.empty() && !options.out.empty() &&
      std::ranges::count(host.run.problems, model::kUnfinished, &model::Problem::id) > 0)
    return Command{"To go on", model::run_command(options) + " --resume --out " + model::shell_word(options.out)};
  if (auto acceptance = acceptance_for(host)) return acceptance;
  std::set<std::string> causes;
  for (const Card& card : host.cards) {
    for (const CheckResult& check : card.result.checks) causes.insert(check.judgement.cause);
    for (const auto& group : card.result.unlisted_groups()) causes.insert(group.cause);
    if (std::ranges::count(card.result.problems, model::kMissingBaseline, &model::Problem::id) > 0)
      causes.insert(model::kCauseNoBaseline);
  }
  const std::string update = model::update_command(options);
  const bool may_record = !options.judging.is_comparison() && !went_wrong(host);
  if (may_record && causes.contains(model::kCauseNoBaseline)) return Command{"To record a baseline", update};
  const std::string verdict = host.score.verdict();
  if (verdict == model::kCauseOtherHost) return Command{"If this host is healthy, add it to the baseline", update};
  if (verdict == model::kCauseNoisy || verdict == model::kCauseHostMoved)
    return Command{"When the host is quiet, run again", model::run_command(options)};
  if (host.score.status == ExitStatus::failed || host.score.status == ExitStatus::could_not_run) {
    return Command{"When the cause is mended, run again", model::run_command(options)};
  }
  if (may_record && causes.contains(model::kCauseFaster)) return Command{"To hold the driver to its new speed", update};
  return std::nullopt;
}

}  // namespace

std::vector<Command> next_of(const Overview& overview) {
  std::vector<Command> commands;
  for (const Host& host : overview.hosts()) {
    // What a red fleet needs is no baseline for its green hosts, or for one that is slower than its peers.
    const auto is_outlier = [&](const Card& card) {
      return overview.outliers().contains({host.run.host, card.result.device.selector});
    };
    if (host.run.started.empty() || std::ranges::any_of(host.cards, is_outlier) ||
        (overview.score().status == ExitStatus::failed && host.score.status == ExitStatus::passed))
      continue;
    const auto command = next_for(host);
    if (command && std::ranges::count(commands, command->purpose, &Command::purpose) == 0) commands.push_back(*command);
  }
  return commands;
}

}  // namespace clgate::report
