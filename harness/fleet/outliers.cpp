#include "fleet/outliers.hpp"

#include <algorithm>
#include <cmath>

#include "model/groups.hpp"
#include "model/text.hpp"

namespace clgate::fleet {
namespace {

/// Of two cards, neither is the odd one.
constexpr std::size_t kFewestCards = 3;

/// An outlier's rate is under this share of its peers' median, and this many standard deviations below it.
constexpr double kSlowShare = 0.65;
constexpr double kDeviations = 3;

/// Turns a median absolute deviation into the standard deviation of normal noise.
constexpr double kMadToDeviation = 1.4826;

/// As many as a results file can hold beside a fleet's cards.
constexpr std::size_t kMostOutliers = 100'000;

struct Speed {
  double value = 0;
  std::size_t card = 0;
};

/// The median of sorted speeds, leaving out the one at `skipped` if there is such a place.
double median_without(const std::vector<Speed>& sorted, std::size_t skipped) {
  const std::size_t count = sorted.size() - (skipped < sorted.size() ? 1 : 0);
  const auto at = [&](std::size_t place) { return sorted[place < skipped ? place : place + 1].value; };
  return at((count - 1) / 2) / 2 + at(count / 2) / 2;
}

/// The standard deviation of the logarithm, estimated so that the outliers themselves hardly move it.
double spread_of(const std::vector<Speed>& sorted) {
  const double median = median_without(sorted, sorted.size());
  std::vector<Speed> distances = sorted;
  for (Speed& distance : distances) distance.value = std::abs(std::log(distance.value / median));
  std::ranges::sort(distances, {}, &Speed::value);
  return kMadToDeviation * median_without(distances, distances.size());
}

class OutlierFinder {
 public:
  explicit OutlierFinder(const std::vector<FleetCard>& cards) : cards_(cards), found_(cards.size()) {}

  void compare(const std::vector<std::size_t>& peers) {
    std::vector<Speed> links;
    model::Groups<const model::CheckInfo*, std::vector<Speed>> rates;
    for (const std::size_t card : peers) {
      const CardDigest& digest = *cards_[card].digest;
      if (const auto& link = digest.card().device.link) links.push_back({capacity_of(*link), card});
      for (const CheckDigest& check : digest.digests()) {
        if (check.rate > 0) rates[check.info].push_back({check.rate, card});
      }
    }
    std::ranges::sort(links, {}, &Speed::value);
    // Only a link slower than most: where one card of three has a faster one, the other two are not at fault.
    if (!links.empty()) flag(kLinkOutlier, links, links[links.size() / 2].value);
    for (auto& [check, speeds] : rates) {
      if (speeds.size() < 2) continue;  // no other card measured it
      std::ranges::sort(speeds, {}, &Speed::value);
      const double share = std::min(kSlowShare, std::exp(-kDeviations * spread_of(speeds)));
      flag(check->id, speeds, share * median_without(speeds, 0));
    }
  }

  std::vector<model::Outlier> outliers() {
    const std::size_t slow_cards = std::ranges::count_if(found_, [](const auto& found) { return !found.empty(); });
    std::vector<model::Outlier> all;
    for (std::size_t card = 0; card < cards_.size(); ++card) {
      std::vector<Found>& found = found_[card];
      if (found.empty()) continue;
      std::ranges::stable_sort(found, {}, &Found::ratio);
      found.resize(std::min(found.size(), kMostOutliers / slow_cards + 1));
      for (const Found& slow : found) {
        all.push_back({*cards_[card].host, cards_[card].digest->card().device.selector, std::string(slow.check),
                       model::round_to_digits(slow.ratio, 3)});
      }
    }
    return all;
  }

 private:
  struct Found {
    std::string_view check;
    double ratio = 0;
  };

  /// Leaving out any speed of the lower half gives the same median, so one `lowest` serves all cards.
  void flag(std::string_view check, const std::vector<Speed>& sorted, double lowest) {
    if (sorted.size() < kFewestCards) return;
    for (std::size_t place = 0; place < sorted.size() / 2 && sorted[place].value < lowest; ++place) {
      found_[sorted[place].card].push_back({check, sorted[place].value / median_without(sorted, place)});
    }
  }

  const std::vector<FleetCard>& cards_;
  std::vector<std::vector<Found>> found_;
};

}  // namespace

std::vector<model::Outlier> find_outliers(const std::vector<FleetCard>& cards) {
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> kinds;
  for (std::size_t index = 0; index < cards.size(); ++index) {
    const model::DeviceResult& card = cards[index].digest->card();
    kinds[{card.device.key, card.host_class}].push_back(index);
  }
  OutlierFinder finder(cards);
  for (const auto& [kind, peers] : kinds) finder.compare(peers);
  return finder.outliers();
}

}  // namespace clgate::fleet
