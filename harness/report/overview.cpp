#include "report/overview.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "report/causes.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

std::string label_of(const model::HostRun& run, const model::DeviceInfo& device, bool with_host) {
  const auto namesakes =
      std::ranges::count_if(run.devices, [&](const auto& other) { return other.device.name == device.name; });
  std::string label = clip(device.name, 200);
  if (namesakes > 1) label += fmt::format(" ({})", clip(device.selector, 200));
  if (with_host) label += " in " + clip(run.host, 200);
  return model::clean_line(label);
}

}  // namespace

model::Cause doubt_about_rates(const Tally& tally) {
  using model::Cause;
  std::set<Cause> causes;
  for (const model::Doubt& doubt : tally.doubts()) causes.insert(doubt.cause);
  const std::set of_rates{Cause::too_noisy, Cause::other_host, Cause::noisy_or_other_host};
  if (tally.status() != model::ExitStatus::could_not_run || !std::ranges::includes(of_rates, causes))
    return Cause::none;
  return causes.size() == 1 ? *causes.begin() : Cause::noisy_or_other_host;
}

std::string headline_of(const Tally& tally) {
  using model::Cause;
  const bool lacks_only_a_baseline =
      tally.status() == model::ExitStatus::could_not_run &&
      std::ranges::all_of(tally.doubts(), [](const model::Doubt& doubt) { return doubt.cause == Cause::no_baseline; });
  const Cause cause = lacks_only_a_baseline ? Cause::no_baseline : doubt_about_rates(tally);
  return std::string(cause == Cause::none ? name_of(tally.status()) : name_of(cause));
}

std::string counts_in(const Tally& tally) {
  constexpr std::array kOne{"passed", "failed", "error", "known failure", "skipped", "inconclusive"};
  constexpr std::array kMany{"passed", "failed", "errors", "known failures", "skipped", "inconclusive"};
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < kOne.size(); ++index) {
    const std::size_t count = tally.count(static_cast<model::Verdict>(index));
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
  if (!outliers_.empty()) tally_.add_outlier();
  std::map<std::string, int> labels;
  for (const model::HostRun& run : results.runs) add_host(run, labels);
  for (const Host& host : hosts_) {
    tally_.add(host.tally);
    for (const Card& card : host.cards) cards_.push_back(&card);
  }
}

void Overview::add_host(const model::HostRun& run, std::map<std::string, int>& labels) {
  Host& host = hosts_.emplace_back(Host{.run = run});
  host.tally.add(run.problems);
  for (const model::DeviceResult& result : run.devices) {
    Card& card = host.cards.emplace_back(Card{run, result, label_of(run, result.device, is_fleet())});
    if (const int uses = ++labels[card.label]; uses > 1) card.label += fmt::format(" #{}", uses);
    card.tally.add(result, run.options.judging.strict);
    card.is_outlier = outliers_.contains({run.host, result.device.selector});
    if (card.is_outlier) card.tally.add_outlier();
    for (const model::Doubt& doubt : card.tally.doubts())
      card.doubts.push_back(fmt::format("{}: {}", card.label, sentence_of(doubt, run, result)));
    host.tally.add(card.tally);
  }
}

}  // namespace clgate::report
