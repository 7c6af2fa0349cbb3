// The command with which a report ends.

#include <set>

#include "model/failure.hpp"
#include "model/text.hpp"
#include "report/outline.hpp"
#include "report/shell_commands.hpp"

namespace clgate::report {
namespace {

using model::Cause;
using model::CheckResult;
using model::ExitStatus;

/// A baseline from such a run would take in the wrong driver, or too little.
bool went_wrong(const Host& host) {
  const auto any_red = [](const std::vector<model::Problem>& problems) {
    return std::ranges::any_of(problems, [](const model::Problem& problem) {
      return is_red(problem.verdict) && !is_about_reference(problem);
    });
  };
  const auto was_cut_off = [](const CheckResult& check) { return check.observation.ended_run; };
  return any_red(host.run.problems) || std::ranges::any_of(host.cards, [&](const Card& card) {
           return any_red(card.result.problems) || std::ranges::any_of(card.result.checks, was_cut_off);
         });
}

std::optional<NextStep> next_for(const Host& host) {
  const model::Options& options = host.run.options;
  if (!host.cards.empty() && !options.out.empty() && host.run.has_problem(model::kUnfinished))
    return NextStep{"To go on", run_command(options) + " --resume --out " + model::shell_word(options.out)};
  std::set<Cause> causes;
  bool is_any_red = false;
  bool has_failures = false;
  for (const Card& card : host.cards) {
    for (const auto& group : card.result.unlisted_groups()) causes.insert(group.cause);
    for (const CheckResult& check : card.result.checks) {
      causes.insert(check.judgement.cause);
      is_any_red = is_any_red || is_red(check.judgement.verdict);
      has_failures = has_failures || (is_red(check.judgement.verdict) && has_failed(check.observation));
    }
  }
  const Cause doubt = doubt_about_rates(host.tally);
  const ExitStatus status = host.tally.status();
  const std::string update = update_command(options);
  if (!options.judging.is_comparison() && !went_wrong(host)) {
    if (is_any_red) {
      return NextStep{has_failures ? "To accept it, with your reason" : "If the change is intended, accept it",
                      accept_command(options, has_failures)};
    }
    if (doubt == Cause::other_host || causes.contains(Cause::other_host_class) ||
        causes.contains(Cause::host_class_changed))
      return NextStep{"If this host is healthy, add it to the baseline", update};
    if (causes.contains(Cause::no_baseline) || (causes.contains(Cause::new_check) && doubt == Cause::none))
      return NextStep{"To record a baseline", update};
    if (causes.contains(Cause::faster) && status == ExitStatus::passed)
      return NextStep{"To hold the driver to its new speed", update};
  }
  if (doubt != Cause::none) return NextStep{"When the host is quiet, run again", run_command(options)};
  if (status == ExitStatus::passed || status == ExitStatus::nothing_judged) return std::nullopt;
  return NextStep{"When the cause is mended, run again", run_command(options)};
}

}  // namespace

std::vector<NextStep> next_of(const Overview& overview) {
  std::vector<NextStep> commands;
  for (const Host& host : overview.hosts()) {
    // What a red fleet needs is no baseline for its green hosts, or for one that is slower than its peers.
    if (host.run.started.empty() || std::ranges::any_of(host.cards, &Card::is_outlier) ||
        (overview.tally().status() == ExitStatus::failed && host.tally.status() == ExitStatus::passed))
      continue;
    const auto command = next_for(host);
    if (command && std::ranges::count(commands, command->purpose, &NextStep::purpose) == 0)
      commands.push_back(*command);
  }
  return commands;
}

}  // namespace clgate::report
