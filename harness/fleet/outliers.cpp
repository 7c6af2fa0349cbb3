#include "fleet/outliers.hpp"

#include <algorithm>
#include <cmath>

#include "judge/estimate.hpp"
#include "model/groups.hpp"
#include "model/text.hpp"
#include "stats/critical_value.hpp"
#include "stats/estimates.hpp"

namespace clgate::fleet {
namespace {

/// Of two cards, neither is the odd one.
constexpr std::size_t kFewestOthers = 2;

/// Hosts whose own copies differ by no more than this are alike.
constexpr double kAlikeCopy = 0.1;

/// Among hosts that are alike: the smallest loss that counts, and the least that healthy cards are taken to spread.
constexpr double kLeastLoss = 0.105;
constexpr double kLeastSpread = 0.02;
constexpr double kLeastHostBoundSpread = 0.06;

/// Among any hosts: 35%, and this many standard deviations.
constexpr double kLossAmongAnyHosts = 0.43;
constexpr double kDeviations = 3;

/// Turns a median absolute deviation into the standard deviation of normal noise.
constexpr double kMadToDeviation = 1.4826;

/// As many as a results file should hold beside a fleet's cards.
constexpr std::size_t kMostOutliers = 100'000;

/// One curve of one card, as the mean loss of its rates against the medians of all cards.
struct Level {
  std::size_t card = 0;
  double raw_sum = 0;
  std::size_t rates = 0;
  const FleetRate* largest = nullptr;

  double raw() const { return raw_sum / static_cast<double>(rates); }
};

/// Estimated so that the outliers themselves hardly move it.
double spread_around(double median, std::vector<double> values) {
  for (double& value : values) value = std::abs(value - median);
  return kMadToDeviation * stats::median(std::move(values));
}

class Peers {
 public:
  explicit Peers(std::vector<FleetCard> cards) : cards_(std::move(cards)), copies_(cards_.size()) {
    std::map<const model::CheckInfo*, std::vector<std::pair<std::size_t, const FleetRate*>>> by_check;
    for (std::size_t card = 0; card < cards_.size(); ++card) {
      for (const FleetRate& rate : cards_[card].digest->rates()) by_check[rate.check->info].emplace_back(card, &rate);
    }
    std::vector<std::vector<double>> copies(cards_.size());
    for (const auto& [check, rates] : by_check) {
      if (rates.size() > 1) centre(rates, copies);
    }
    for (std::size_t card = 0; card < cards_.size(); ++card) {
      if (!copies[card].empty()) copies_[card] = stats::median(copies[card]);
    }
  }

  void add_outliers(std::map<const CardDigest*, std::vector<model::Outlier>>& found) const {
    const auto flag = [&](std::size_t card, std::string_view check, double ratio, const std::string& curve) {
      const auto [host, digest] = cards_[card];
      found[digest].push_back(
          {*host, digest->card().device.selector, std::string(check), model::round_to_digits(ratio, 3), curve});
    };
    // Only a link slower than most: where one card of three has a faster one, the other two are not at fault.
    std::vector<std::pair<double, std::size_t>> links;
    for (std::size_t card = 0; card < cards_.size(); ++card) {
      if (const auto& link = cards_[card].digest->card().device.link) links.emplace_back(capacity_of(*link), card);
    }
    std::ranges::sort(links);
    for (const auto& [capacity, card] : links) {
      const double usual = links[links.size() / 2].first;
      if (links.size() > kFewestOthers && capacity < usual) flag(card, kLinkOutlier, capacity / usual, "");
    }
    for (const auto& [curve, levels] : curves_) {
      for (const auto& [card, level] : levels) {
        if (const auto loss = loss_of(level, levels))
          flag(card, level.largest->check->info->id, std::exp(-*loss), curve);
      }
    }
  }

 private:
  using Levels = std::map<std::size_t, Level>;

  /// Sets one rate of each card against the median of all. Adds to the losses of each card's host's copy.
  void centre(const std::vector<std::pair<std::size_t, const FleetRate*>>& rates,
              std::vector<std::vector<double>>& copies) {
    model::Measurement measurement{.bytes = rates.front().second->check->bytes};
    for (const auto& [card, rate] : rates) measurement.samples.push_back(rate->fastest);
    const baseline::StoredRate usual = judge::medians_of(measurement);
    for (const auto& [card, rate] : rates) {
      measurement.samples = {rate->fastest};
      const stats::Loss loss = judge::estimate_loss(measurement, usual);
      Level& level = curves_[rate->check->curve].try_emplace(card, Level{card}).first->second;
      level.raw_sum += loss.raw;
      ++level.rates;
      const auto rank = [](const FleetRate* one) { return std::tie(one->check->bytes, one->check->info->id); };
      if (level.largest == nullptr || rank(rate) > rank(level.largest)) level.largest = rate;
      if (usual.host_copy) copies[card].push_back(loss.copy);
    }
  }

  /// If it makes the card an outlier.
  std::optional<double> loss_of(const Level& level, const Levels& levels) const {
    const std::optional<double> copy = copies_[level.card];
    std::vector<double> all;
    std::vector<double> alike;
    for (const auto& [card, other] : levels) {
      if (card == level.card) continue;
      all.push_back(other.raw());
      if (copy && std::abs(copies_[card].value_or(HUGE_VAL) - *copy) <= kAlikeCopy) alike.push_back(other.raw());
    }
    const bool has_alike = alike.size() >= kFewestOthers;
    std::vector<double>& others = has_alike ? alike : all;
    if (others.size() < kFewestOthers) return std::nullopt;
    const double usual = stats::median(others);
    const double loss = level.raw() - usual;
    if (loss < kLeastLoss) return std::nullopt;
    const double spread = spread_around(usual, std::move(others));
    const double unexplained = has_alike ? loss : loss - std::max(0.0, copy.value_or(0));
    const double least_spread = level.largest->is_host_bound ? kLeastHostBoundSpread : kLeastSpread;
    const bool is_beyond_noise =
        loss > stats::critical_value(cards_.size() * curves_.size()) * std::max(spread, least_spread);
    const bool is_far_off = unexplained > std::max(kLossAmongAnyHosts, kDeviations * spread);
    return (has_alike && is_beyond_noise) || is_far_off ? std::optional(loss) : std::nullopt;
  }

  std::vector<FleetCard> cards_;
  std::vector<std::optional<double>> copies_;  ///< of each card: the loss of its host's own copy
  std::map<std::string, Levels> curves_;
};

}  // namespace

std::vector<model::Outlier> find_outliers(const std::vector<FleetCard>& cards) {
  std::map<std::pair<std::string, std::string>, std::vector<FleetCard>> kinds;
  for (const FleetCard& card : cards)
    kinds[{card.digest->card().device.key, card.digest->card().host_class}].push_back(card);
  std::map<const CardDigest*, std::vector<model::Outlier>> found;
  for (auto& [kind, peers] : kinds) Peers(std::move(peers)).add_outliers(found);

  std::vector<model::Outlier> outliers;
  const std::size_t most_of_one = kMostOutliers / (found.size() + 1) + 1;
  for (const FleetCard& card : cards) {
    std::vector<model::Outlier>& own = found[card.digest];
    std::ranges::stable_sort(own, {}, &model::Outlier::ratio);
    std::copy_n(own.begin(), std::min(own.size(), most_of_one), std::back_inserter(outliers));
  }
  return outliers;
}

}  // namespace clgate::fleet
