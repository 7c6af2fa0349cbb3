#include "report/overview.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

using model::ExitStatus;

std::string label_of(const model::HostRun& run, const model::DeviceInfo& device, bool with_host) {
  const auto namesakes =
      std::ranges::count_if(run.devices, [&](const auto& other) { return other.device.name == device.name; });
  std::string label = clip(device.name, 200);
  if (namesakes > 1) label += fmt::format(" ({})", clip(device.selector, 200));
  if (with_host) label += " in " + clip(run.host, 200);
  return model::clean_line(label);
}

}  // namespace

void Score::add(const model::Tally& tally) {
  for (const model::Doubt& doubt : tally.doubts()) doubts.insert(doubt.cause);
  for (std::size_t index = 0; index < counts.size(); ++index) {
    counts.at(index) += tally.count(static_cast<model::Verdict>(index));
  }
  checks += tally.checks();
  judged += tally.judged();
  add(tally.status());
}

void Score::add(const Score& part) {
  doubts.insert(part.doubts.begin(), part.doubts.end());
  for (std::size_t index = 0; index < counts.size(); ++index) counts.at(index) += part.counts.at(index);
  checks += part.checks;
  judged += part.judged;
  add(part.status);
}

void Score::add(ExitStatus part) {
  for (const ExitStatus outranking : {ExitStatus::failed, ExitStatus::could_not_run, ExitStatus::passed}) {
    if (status == outranking) return;
    if (part == outranking) status = part;
  }
}

std::string Score::verdict() const {
  if (status != ExitStatus::could_not_run || doubts.empty() || doubts.contains("")) return std::string(name_of(status));
  return doubts.size() == 1 ? *doubts.begin() : model::kCauseHostMoved;
}

std::string describe(const Score& score) {
  constexpr std::array kOne{"passed", "failed", "error", "known failure", "skipped", "inconclusive"};
  constexpr std::array kMany{"passed", "failed", "errors", "known failures", "skipped", "inconclusive"};
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < score.counts.size(); ++index) {
    const std::size_t count = score.counts.at(index);
    if (count > 0) parts.push_back(model::count_of(count, kOne.at(index), kMany.at(index)));
  }
  return parts.empty() ? "no checks" : model::join(parts, ", ");
}

std::string describe(const model::Outlier& outlier) {
  return fmt::format("{}{:.0f}% slower than the median of its peers",
                     outlier.check == fleet::kLinkOutlier ? "its link is "
                     : outlier.curve.empty()              ? ""
                                                          : clip(outlier.curve, 200) + " is ",
                     100 * (1 - outlier.ratio));
}

Overview::Overview(const model::Results& results, std::vector<fleet::Trend> trends)
    : results_(results),
      trends_(std::move(trends)),
      named_hosts_(std::ranges::count_if(results.runs, [](const auto& run) { return !run.host.empty(); })) {
  for (const model::Outlier& outlier : results.outliers) outliers_[{outlier.host, outlier.device}].push_back(&outlier);
  for (auto& entry : outliers_) std::ranges::stable_sort(entry.second, {}, &model::Outlier::ratio);
  if (!outliers_.empty()) score_.add(ExitStatus::failed);

  std::map<std::string, int> labels;
  for (const model::HostRun& run : results.runs) add_host(run, labels);
  for (const Host& host : hosts_) {
    score_.add(host.score);
    for (const Card& card : host.cards) cards_.push_back(&card);
  }
}

void Overview::add_host(const model::HostRun& run, std::map<std::string, int>& labels) {
  Host host{.run = run};
  model::Tally problems;
  for (const model::Problem& problem : run.problems) {
    if (problem.id == fleet::kReadableProblem) {
      host.score.add(ExitStatus::could_not_run);
      host.score.doubts.insert("");
    } else {
      problems.add(problem.verdict);
    }
  }
  host.score.add(problems);

  for (const model::DeviceResult& result : run.devices) {
    Card card{run, result, label_of(run, result.device, is_fleet())};
    model::Tally tally;
    tally.add(result, run.options.judging.strict);
    if (const int uses = ++labels[card.label]; uses > 1) card.label += fmt::format(" #{}", uses);
    card.score.add(tally);
    if (outliers_.contains({run.host, result.device.selector})) card.score.add(ExitStatus::failed);
    for (const model::Doubt& doubt : tally.doubts())
      card.doubts.push_back(fmt::format("{}: {}", card.label, doubt.text));
    host.score.add(card.score);
    host.cards.push_back(std::move(card));
  }
  hosts_.push_back(std::move(host));
}

}  // namespace clgate::report
