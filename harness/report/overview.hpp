#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "fleet/merged.hpp"
#include "judge/status.hpp"

namespace clgate::report {

using judge::Tally;

/// If nothing failed and only curves could not be judged, their cause; else none.
model::Cause doubt_about_rates(const Tally& tally);

/// That cause in words, such as "too noisy"; or "no baseline" if that is all that is amiss; or else the status.
std::string headline_of(const Tally& tally);

/// "12 passed, 1 failed, 3 skipped"
std::string counts_in(const Tally& tally);

struct Card {
  const model::HostRun& run;
  const model::DeviceResult& result;
  std::string label;  ///< its name, and what else it takes to tell it from every other card in the report
  Tally tally;
  std::vector<std::string> doubts;
  bool is_outlier = false;
};

struct Host {
  const model::HostRun& run;
  std::vector<Card> cards;
  Tally tally;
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
  const Tally& tally() const { return tally_; }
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
  Tally tally_;
  std::size_t named_hosts_ = 0;
};

/// "52% slower than the median of its peers"
std::string describe(const model::Outlier& outlier);

}  // namespace clgate::report
