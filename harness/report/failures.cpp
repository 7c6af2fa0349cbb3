#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "model/failure.hpp"
#include "model/groups.hpp"
#include "model/text.hpp"
#include "os/files.hpp"
#include "report/blocks.hpp"
#include "report/outline.hpp"
#include "report/shell_commands.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

using model::CheckResult;
using model::Verdict;

/// Up to this many cards with one failure are each shown in full.
constexpr std::size_t kShownInFull = 3;

struct Occurrence {
  std::string place;
  Finding finding;
};

/// By what is concerned, what failed, and the cause.
using Occurrences = model::Groups<std::tuple<BlockKind, std::string, std::string>, std::vector<Occurrence>>;

std::string tag_of(Verdict verdict) { return verdict == Verdict::error ? "ERROR" : "FAIL"; }

std::string since_the_baseline(const Card& card) {
  const std::vector<std::string>& changes = card.result.changes;
  return "since the baseline: " + (changes.empty() ? "no change of driver, kernel or link" : list_some(changes, 8));
}

Finding in_full(const Card& card, const CheckResult& check) {
  return {tag_of(check.judgement.verdict),
          fmt::format("{} on {}", clip(check.info.id, 400), card.label),
          explain(card, check),
          check.rerun,
          check.reproducer,
          check.files,
          &check};
}

/// It speaks of the driver and the specification, for a reader who has never run clgate. What others wrote stands in
/// code blocks.
std::string for_tracker(const Card& card, const Block& block, const CheckResult& check) {
  const model::DeviceInfo& device = card.result.device;
  const std::string rule = check.info.rule.empty() ? "" : fmt::format("\nspecification: \"{}\"", check.info.rule);
  std::string text = fmt::format(
      "**What goes wrong**\n\n{}**Expected**\n\n{}**Actual**\n\n{}**Where**\n\n{}", code_block(block.name),
      code_block(clip(check.info.purpose + rule, 1000)),
      code_block(clip(model::join(lines_of(check.observation.detail), "\n"), 2000)),
      code_block(clip(fmt::format("{}, driver {}\n{} ({})\nLinux {}", device.platform, device.driver_version,
                                  device.name, device.opencl_version, card.run.kernel),
                      1000)));
  const std::string program = os::Path(check.reproducer).filename();
  const std::string steps =
      program.empty() ? ""
                      : fmt::format("cc {} -lOpenCL && ./a.out  # the attached program\n", model::shell_word(program));
  return fmt::format(
      "{}**To reproduce**\n\n{}", text,
      code_block(fmt::format("{}clgate run --no-strict --no-built-in --filter {}  # clgate {}", steps,
                             model::shell_word(clip(filter_for(check.info.id), 400)), clip(card.run.version, 100))));
}

Finding one_for_all(const Card& card, const Block& block) {
  // The case that is shown is the one with a C program, or else with the reason why there is none.
  Checks cases = block.checks;
  std::ranges::stable_sort(cases, {}, [](const CheckResult* check) {
    return std::pair(check->reproducer.empty(), check->why_no_reproducer.empty());
  });
  Finding finding = in_full(card, *cases.front());
  finding.why_no_reproducer = cases.front()->why_no_reproducer;
  if (block.kind == BlockKind::changed) finding.tag = "CHANGED";
  if (has_failed(cases.front()->observation) && !model::is_own(cases.front()->info.id))
    finding.for_tracker = for_tracker(card, block, *cases.front());
  std::size_t unlisted = 0;
  for (const model::Unlisted::Group& group : card.result.unlisted_groups()) {
    if (group.verdict == cases.front()->judgement.verdict && group.reason == reason_of(*cases.front()))
      unlisted += group.count;
  }
  if (cases.size() + unlisted == 1) return finding;

  finding.others.assign(cases.begin() + 1, cases.end());
  finding.lines.push_back(fmt::format("{} cases fail for this cause: {}", cases.size() + unlisted, block.name));
  if (unlisted > 0) return finding;  // what the listed ones share says nothing about the rest

  if (const auto shared = shared_parameters(cases); !shared.empty()) {
    finding.lines.push_back("all of them have: " + list_some(shared, 10));
  }
  if (const auto families = families_of(cases); families.size() > 1) {
    finding.lines.push_back("they are in: " + list_some(families, 8));
  } else {
    std::vector<std::string> names;
    names.reserve(finding.others.size());
    for (const CheckResult* other : finding.others) names.emplace_back(model::case_of(other->info.id));
    finding.lines.push_back("the others: " + list_some(names, 6));
  }
  return finding;
}

Finding fix_of(const Card& card, const Block& block) {
  const CheckResult& first = *block.checks.front();
  const std::string where = block.checks.size() == 1 ? clip(first.info.id, 400)
                                                     : fmt::format("{} checks in {}", block.checks.size(),
                                                                   list_some(families_of(block.checks), 8));
  return {kFixedTag, fmt::format("on {}: {}", card.label, block.name), {where, gist_of(message_of(first))}};
}

Finding finding_of(const Card& card, const Block& block) {
  if (block.kind == BlockKind::fixed) return fix_of(card, block);
  if (block.story == nullptr) return one_for_all(card, block);
  const model::Story& story = *block.story;
  Finding finding{tag_of(Verdict::fail),
                  fmt::format("{} on {}: {}", clip(story.subject, 400), card.label, clip(story.headline, 400)),
                  lines_of(model::join(story.lines, "\n")), story.rerun};
  if (story.checks.size() == 1 && !block.checks.empty()) finding = in_full(card, *block.checks.front());
  if (story.checks.size() > 1) {
    finding.others = block.checks;
    if (!block.checks.empty()) finding.files = block.checks.front()->files;
    finding.lines.push_back(since_the_baseline(card));
    finding.lines.push_back(fmt::format("{} checks fail for this cause", story.checks.size()));
  }
  finding.device = &card.result;
  finding.story = &story;
  return finding;
}

void add_checks(const Card& card, Occurrences& occurrences) {
  for (const Block& block : blocks_of(card.result)) {
    const std::string first = block.story == nullptr ? block.checks.front()->info.id : "";
    occurrences[{block.kind, first, block.name}].push_back({card.label, finding_of(card, block)});
  }
}

void add_problems(const std::vector<model::Problem>& problems, const std::string& place, Occurrences& occurrences) {
  for (const model::Problem& problem : problems) {
    const bool unreadable = problem.id == model::kUnreadable;
    if (!is_red(problem.verdict) && !unreadable) continue;
    const Finding finding{tag_of(unreadable ? Verdict::error : problem.verdict),
                          clip(problem.id, 400) + (place.empty() ? "" : " on " + place), lines_of(problem.message)};
    occurrences[{BlockKind::problem, problem.id, problem.message}].push_back({place, finding});
  }
}

Finding outlier_finding(const std::vector<const model::Outlier*>& outliers) {
  constexpr std::size_t kListed = 5;
  const model::Outlier& worst = *outliers.front();
  Finding finding{"OUTLIER", fmt::format("{} in {}", clip(worst.device, 200), clip(worst.host, 200))};
  for (std::size_t index = 0; index < std::min(outliers.size(), kListed); ++index) {
    finding.lines.push_back(fmt::format("{}: {}", clip(outliers[index]->check, 400), describe(*outliers[index])));
  }
  if (outliers.size() > kListed) finding.lines.push_back(fmt::format("and {} more", outliers.size() - kListed));
  return finding;
}

/// The same failure on many cards is shown for the first, with the names of the others.
void fold(std::vector<Occurrence>& occurrences) {
  if (occurrences.size() <= kShownInFull) return;
  std::vector<std::string> places;
  places.reserve(occurrences.size());
  for (std::size_t index = 1; index < occurrences.size(); ++index) places.push_back(occurrences[index].place);
  occurrences.resize(1);
  occurrences.front().finding.lines.push_back("also on: " + list_some(places, 20));
}

}  // namespace

std::vector<std::string> explain(const Card& card, const CheckResult& check) {
  std::vector<std::string> lines = lines_of(message_of(check).empty() ? check.judgement.reason : message_of(check));
  const model::Story* story = story_of(card.result, check);
  if (story != nullptr && story->checks.size() > 1) {
    std::vector<std::string> told =
        lines_of(fmt::format("{}: {}\n{}", story->subject, story->headline, model::join(story->lines, "\n")));
    told.push_back("this check: " + gist_of(message_of(check)));
    lines = std::move(told);
  } else if (story != nullptr) {
    // The check's own message stands for the story's first line.
    const std::vector<std::string> told = lines_of(model::join(story->lines, "\n"));
    if (!told.empty()) lines.insert(lines.end(), told.begin() + 1, told.end());
  }
  std::vector<std::string> facts;
  facts.reserve(check.observation.facts.size());
  for (const auto& [name, value] : check.observation.facts) {
    if (name != model::kRepeatFact && name != model::kVictimFact) facts.push_back(fmt::format("{}: {}", name, value));
  }
  if (!facts.empty()) lines.push_back("also seen: " + list_some(facts, 8));
  if (story != nullptr) lines.push_back(since_the_baseline(card));
  return lines;
}

Section failures_of(const Overview& overview) {
  Occurrences all;
  for (const Host& host : overview.hosts()) {
    add_problems(host.run.problems, overview.is_fleet() ? clip(host.run.host, 200) : "", all);
  }
  for (const Card* card : overview.cards()) {
    add_problems(card->result.problems, card->label, all);
    add_checks(*card, all);
  }

  std::vector sorted(all.begin(), all.end());
  std::ranges::stable_sort(sorted, {}, [](const auto& entry) { return std::get<BlockKind>(entry.first); });
  Section section{.title = "Failures"};
  for (auto& [cause, occurrences] : sorted) {
    fold(occurrences);
    for (Occurrence& occurrence : occurrences) section.findings.push_back(std::move(occurrence.finding));
  }
  if (std::ranges::count(section.findings, kFixedTag, &Finding::tag) > 0) section.title = "Failures and fixes";
  for (const auto& [card, outliers] : overview.outliers()) section.findings.push_back(outlier_finding(outliers));
  return section;
}

}  // namespace clgate::report
