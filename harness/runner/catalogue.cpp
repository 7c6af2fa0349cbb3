#include "runner/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "model/calls.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"
#include "protocol/own_checks.hpp"

namespace clgate::runner {
namespace {

using model::CheckInfo;

constexpr std::size_t kMostChoices = 50;

/// The cases of the check that `glob` names, else the checks of its suite, else the suites.
std::string choices_near(const std::vector<CheckInfo>& catalogue, const std::string& glob) {
  std::array<std::set<std::string_view>, 3> levels;
  for (const CheckInfo& check : catalogue) {
    if (model::family_of(check.id) == model::family_of(glob)) levels[0].insert(check.id);
    if (model::suite_of(check.id) == model::suite_of(glob)) levels[1].insert(model::family_of(check.id));
    levels[2].insert(model::suite_of(check.id));
  }
  const auto& choices = !levels[0].empty() ? levels[0] : !levels[1].empty() ? levels[1] : levels[2];
  const auto last = std::next(choices.begin(), static_cast<std::ptrdiff_t>(std::min(choices.size(), kMostChoices)));
  return fmt::format("{}{}", fmt::join(choices.begin(), last, ", "), last == choices.end() ? "" : ", ...");
}

/// Why the other options leave out a check that the filter names.
std::string why_left_out(const CheckInfo& check, const model::Selection& selection) {
  if (check.exhausts_memory && !selection.exhaust_memory) return "needs --exhaust-memory";
  if (check.profile > selection.profile) return fmt::format("needs --profile {}", name_of(check.profile));
  if (check.per_host && selection.no_timing) return "is left out by --no-timing";
  return model::matches_filter(selection.exclude, check.id) ? "is left out by --exclude"
                                                            : "makes no call that --calls names";
}

}  // namespace

std::vector<CheckInfo> read_catalogue(Workers& workers, const std::string& own_folder) {
  std::vector<CheckInfo> catalogue;
  const auto on_message = [&](protocol::Message& message) {
    if (!message.listed) return;
    for (std::size_t index = 0; index < message.listed->ids.size(); ++index) {
      CheckInfo& check = catalogue.emplace_back(message.listed->shared);
      check.id = message.listed->ids[index];
      check.profile = message.listed->profiles.at(index);
    }
  };
  const WorkerEnd end = workers.run({.task = protocol::Task::list}, on_message, {});
  if (end.ended_by == EndedBy::stop_signal) os::throw_if_stopped();
  if (!end.was_done) throw Error("cannot list the checks: " + observation_of(end).detail);
  if (own_folder.empty()) return catalogue;
  for (const protocol::OwnCheck& own : protocol::own_checks_in(own_folder)) catalogue.push_back(own.info);
  return catalogue;
}

std::set<std::string> ids_of(const std::vector<CheckInfo>& checks) {
  std::set<std::string> ids;
  for (const CheckInfo& check : checks) ids.insert(check.id);
  return ids;
}

void validate_filters(const std::vector<CheckInfo>& catalogue, const model::Selection& selection) {
  for (const std::string& glob : model::globs_of(selection.calls)) {
    if (!model::is_ever_called(glob))
      throw Error(fmt::format(
          "--calls {} matches no OpenCL function that a check calls, such as clEnqueueReadBuffer or 'clEnqueue*Rect'",
          model::shell_word(glob)));
  }
  for (const auto& [flag, filter] :
       {std::pair("--filter", selection.filter), std::pair("--exclude", selection.exclude)}) {
    for (const std::string& glob : model::globs_of(filter)) {
      if (std::ranges::any_of(catalogue, [&](const CheckInfo& check) { return model::matches_filter(glob, check.id); }))
        continue;
      if (selection.checks.empty() && model::suite_of(glob) == model::kOwnSuite)
        throw Error(
            fmt::format("{} {}: name the folder of your own checks with --checks", flag, model::shell_word(glob)));
      throw Error(fmt::format("{} {} matches no check. Choose from: {}\n'clgate list' shows every check", flag,
                              model::shell_word(glob), choices_near(catalogue, glob)));
    }
  }
}

std::vector<CheckInfo> select_checks(const std::vector<CheckInfo>& catalogue, const model::Selection& selection) {
  validate_filters(catalogue, selection);
  std::vector<CheckInfo> selected;
  std::ranges::copy_if(catalogue, std::back_inserter(selected),
                       [&](const CheckInfo& check) { return selects(selection, check); });
  if (!selected.empty()) return selected;
  const auto named = std::ranges::find_if(
      catalogue, [&](const CheckInfo& check) { return model::matches_filter(selection.filter, check.id); });
  throw Error(named == catalogue.end()
                  ? "--filter is empty"
                  : fmt::format("no check is selected: {} {}", named->id, why_left_out(*named, selection)));
}

}  // namespace clgate::runner
