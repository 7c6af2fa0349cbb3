#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "fleet/merged.hpp"
#include "model/results.hpp"
#include "model/status.hpp"

namespace clgate::report {

/// The counts and the status of a card, a host or a fleet.
struct Score {
  std::array<std::size_t, names_of(model::Verdict{}).size()> counts{};
  model::ExitStatus status = model::ExitStatus::nothing_judged;
  std::set<std::string> doubts;  ///< the causes of model::Doubt
  std::size_t checks = 0;
  std::size_t judged = 0;

  void add(const model::Tally& tally);
  void add(const Score& part);
  void add(model::ExitStatus part);
  std::size_t count(model::Verdict verdict) const { return counts.at(static_cast<std::size_t>(verdict)); }

  /// The status in words. Where only curves could not be judged, it is their cause, such as "too noisy".
  std::string verdict() const;
};

/// "12 passed, 1 failed, 3 skipped"
std::string describe(const Score& score);

struct Card {
  const model::HostRun& run;
  const model::DeviceResult& result;
  std::string label;  ///< its name, and what else it takes to tell it from every other card in the report
  Score score;
  std::vector<std::string> doubts;
};

struct Host {
  const model::HostRun& run;
  std::vector<Card> cards;
  Score score;
};

/// Results with the labels, counts and status that every format shows. The results must outlive it.
class Overview {
 public:
  explicit Overview(const model::Results& results, std::vector<fleet::Trend> trends = {});
  Overview(const Overview&) = delete;
  Overview& operator=(const Overview&) = delete;

  const model::Results& results() const { return results_; }
  const std::vector<Host>& hosts() const { return hosts_; }
  const std::vector<const Card*>& cards() const { return cards_; }
  const std::vector<fleet::Trend>& trends() const { return trends_; }
  const Score& score() const { return score_; }
  std::size_t named_hosts() const { return named_hosts_; }
  bool is_fleet() const { return named_hosts_ > 1; }

  /// By the host and the selector of the card, the worst first.
  using Outliers = std::map<std::pair<std::string, std::string>, std::vector<const model::Outlier*>>;
  const Outliers& outliers() const { return outliers_; }

 private:
  void add_host(const model::HostRun& run, std::map<std::string, int>& labels);

  const model::Results& results_;
  std::vector<fleet::Trend> trends_;
  std::vector<Host> hosts_;
  std::vector<const Card*> cards_;
  Outliers outliers_;
  Score score_;
  std::size_t named_hosts_ = 0;
};

/// "52% slower than the median of its peers"
std::string describe(const model::Outlier& outlier);

}  // namespace clgate::report
