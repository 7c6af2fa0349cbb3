#include "fleet/merger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "fleet/outliers.hpp"
#include "model/groups.hpp"
#include "model/text.hpp"
#include "os/system.hpp"

namespace clgate::fleet {
namespace {

constexpr std::size_t kMostRedChecks = 4096;

constexpr const char* kThinnedNote =
    "too many results to list: each card keeps only red checks and its slowest outlier, and each host's own "
    "results.json has the rest";

/// Results that are this much older than the median are of an earlier round.
constexpr double kSecondsOfDay = 86400;
constexpr double kStaleDays = 2;

/// So that the command made of them runs what all the parts ran.
void widen(model::Selection& selection, const model::Selection& more) {
  std::vector<std::string> globs = model::split(selection.filter, ":, ");
  model::unite(globs, model::split(more.filter, ":, "));
  if (selection.filter != more.filter)
    selection.filter = std::ranges::count(globs, "*") > 0 ? "*" : model::join(globs, ":");
  if (selection.devices.empty() || more.devices.empty()) {
    selection.devices.clear();
  } else {
    model::unite(selection.devices, more.devices);
  }
  selection.profile = std::max(selection.profile, more.profile);
  selection.no_timing = selection.no_timing || more.no_timing;
}

/// A run that never started only carries a merge's problems.
bool is_real(const model::HostRun& run) { return !run.started.empty(); }

void merge_into(model::HostRun& run, model::HostRun part) {
  if (!is_real(run) && (is_real(part) || run.problems.empty())) {
    run = std::move(part);
  } else if (is_real(part) == is_real(run)) {
    run.started = std::min(run.started, part.started);
    run.seconds += part.seconds;
    widen(run.options.selection, part.options.selection);
    run.options.judging.strict = run.options.judging.strict || part.options.judging.strict;
    model::unite(run.notes, part.notes);
    model::unite(run.problems, part.problems);
  }
}

}  // namespace

void Merger::add(model::Results results) {
  for (model::HostRun& run : results.runs) add(std::move(run));
  for (model::Outlier& outlier : results.outliers) outlier.host = names_.identify(outlier.host);
  std::ranges::move(results.outliers, std::back_inserter(earlier_outliers_));
}

void Merger::add(model::HostRun run) {
  run.host = names_.identify(run.host);
  history_.add(run);
  HostDigest& host = hosts_[run.host];
  host.latest = std::max(host.latest, run.started);
  for (model::DeviceResult& part : std::exchange(run.devices, {})) {
    auto card = std::ranges::find_if(host.cards, [&](const CardDigest& known) { return known.is_of(part); });
    if (card == host.cards.end()) card = host.cards.emplace(card, part);
    weight_ -= card->weight();
    card->add(std::move(part), digests_, retention_);
    weight_ += card->weight();
  }
  merge_into(host.run, std::move(run));
  keep_to_budget();
}

void Merger::keep_to_budget() {
  while (weight_ > budget_ && retention_.red_checks != 1) {
    retention_ = {.everything = false,
                  .red_checks = retention_.everything ? kMostRedChecks : retention_.red_checks / 2};
    weight_ = 0;
    for (auto& [name, host] : hosts_) {
      for (CardDigest& card : host.cards) {
        card.thin(retention_);
        weight_ += card.weight();
      }
    }
  }
}

/// An input that is itself a merge may have lost the rates by which its outliers were found, so they are kept.
std::vector<model::Outlier> Merger::all_outliers() const {
  std::vector<FleetCard> cards;
  for (const auto& [name, host] : hosts_) {
    for (const CardDigest& card : host.cards) cards.push_back({&host.run.host, &card});
  }
  std::vector<model::Outlier> outliers = earlier_outliers_;
  std::ranges::move(find_outliers(cards), std::back_inserter(outliers));
  std::set<std::tuple<std::string, std::string, std::string>> seen;
  std::erase_if(outliers, [&](const auto& slow) { return !seen.emplace(slow.host, slow.device, slow.check).second; });
  return outliers;
}

void Merger::note_odd_hosts() {
  const auto cards_of = [](const HostDigest& host) {
    std::map<std::string, std::set<std::string>> selectors;
    for (const CardDigest& card : host.cards) selectors[card.card().device.key].insert(card.card().device.selector);
    return selectors;
  };
  std::map<std::string, std::vector<double>> counts;
  std::vector<double> times;
  for (const auto& [name, host] : hosts_) {
    for (const auto& [key, selectors] : cards_of(host)) counts[key].push_back(static_cast<double>(selectors.size()));
    if (is_real(host.run)) times.push_back(os::seconds_of(host.latest));
  }
  const auto upper_median = [](std::vector<double>& values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
  };
  for (auto& [name, host] : hosts_) {
    if (!is_real(host.run)) continue;
    std::vector<model::Problem>& problems = host.run.problems;
    std::erase_if(problems, [](const auto& one) { return one.id == kFewerCardsProblem || one.id == kStaleProblem; });
    for (const auto& [key, selectors] : cards_of(host)) {
      const double usual = upper_median(counts[key]);
      if (static_cast<double>(selectors.size()) >= usual) continue;
      problems.push_back(
          {kFewerCardsProblem, model::Verdict::skip,
           fmt::format("fewer cards than its peers: {} of {}, where most have {}", selectors.size(), key, usual)});
    }
    const double days = (upper_median(times) - os::seconds_of(host.latest)) / kSecondsOfDay;
    if (days <= kStaleDays) continue;
    problems.push_back(
        {kStaleProblem, model::Verdict::skip,
         fmt::format("stale results: they are of {}, {:.0f} days before those of most hosts", host.latest, days)});
  }
}

Merged Merger::finish() {
  note_odd_hosts();
  std::vector<model::Outlier> outliers = all_outliers();
  std::set<std::pair<std::string, std::string>> restored;
  for (const model::Outlier& slow : outliers) {
    if (slow.check == kLinkOutlier || retention_.everything || !restored.emplace(slow.host, slow.device).second)
      continue;
    for (CardDigest& card : hosts_[slow.host].cards) {
      if (card.card().device.selector == slow.device) card.restore(slow.check);
    }
  }
  Merged merged{take(), history_.trends()};
  merged.results.outliers = std::move(outliers);
  return merged;
}

model::Results Merger::take() {
  model::Results results;
  results.runs.reserve(hosts_.size());
  for (auto& [name, host] : hosts_) {
    model::HostRun& run = results.runs.emplace_back(std::move(host.run));
    if (!retention_.everything && is_real(run)) model::unite(run.notes, {kThinnedNote});
    for (CardDigest& card : host.cards) run.devices.push_back(card.take(run.options.judging.strict));
  }
  return results;
}

}  // namespace clgate::fleet
