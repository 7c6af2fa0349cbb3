#include "fleet/merger.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "fleet/outliers.hpp"
#include "model/text.hpp"

namespace clgate::fleet {
namespace {

constexpr std::size_t kMostRedChecks = 4096;

constexpr const char* kThinnedNote =
    "too many results to list: each card keeps only red checks and its slowest outlier, and each host's own "
    "results.json has the rest";

/// So that the command made of them runs what all the parts ran.
void widen(model::Selection& selection, const model::Selection& more) {
  std::vector<std::string> globs = model::split(selection.filter, ":, ");
  unite(globs, model::split(more.filter, ":, "));
  if (selection.filter != more.filter)
    selection.filter = std::ranges::count(globs, "*") > 0 ? "*" : model::join(globs, ":");
  if (selection.devices.empty() || more.devices.empty()) {
    selection.devices.clear();
  } else {
    unite(selection.devices, more.devices);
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
    unite(run.notes, part.notes);
    unite(run.problems, part.problems);
  }
}

}  // namespace

void Merger::add(model::Results results) {
  for (model::HostRun& run : results.runs) add(std::move(run));
  std::ranges::move(results.outliers, std::back_inserter(earlier_outliers_));
}

void Merger::add(model::HostRun run) {
  history_.add(run);
  HostDigest& host = hosts_[run.host];
  for (model::DeviceResult& part : std::exchange(run.devices, {})) {
    auto card = std::ranges::find_if(host.cards, [&](const CardDigest& known) { return known.is_of(part); });
    if (card == host.cards.end()) card = host.cards.emplace(card, part);
    weight_ -= card->weight();
    card->add(std::move(part), texts_, retention_);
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

Merged Merger::finish() {
  Merged merged{.results = {.outliers = all_outliers()}, .trends = history_.trends()};
  std::map<std::pair<std::string, std::string>, std::string> slowest;
  for (const model::Outlier& slow : merged.results.outliers) {
    if (slow.check != kLinkOutlier) slowest.try_emplace({slow.host, slow.device}, slow.check);
  }

  merged.results.runs.reserve(hosts_.size());
  for (auto& [name, host] : hosts_) {
    model::HostRun& run = merged.results.runs.emplace_back(std::move(host.run));
    if (!retention_.everything && is_real(run)) unite(run.notes, {kThinnedNote});
    run.devices.reserve(host.cards.size());  // the totals point into it
    for (CardDigest& card : host.cards) {
      if (const auto slow = slowest.find({name, card.card().device.selector}); slow != slowest.end()) {
        card.restore(slow->second);
      }
      CardTotals totals = card.totals(run.options.judging.strict);
      merged.totals[&run.devices.emplace_back(card.take())] = std::move(totals);
    }
  }
  return merged;
}

}  // namespace clgate::fleet
