#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "fleet/digest.hpp"
#include "fleet/host_names.hpp"
#include "model/groups.hpp"

namespace clgate::fleet {

/// Checks that weigh more than this in all are too many for one results file, JUnit file or page.
inline constexpr std::size_t kFleetBudget = std::size_t{20} << 20;

/// Gathers results into one run a host and one entry a card, in bounded memory.
class Merger {
 public:
  explicit Merger(std::size_t budget = kFleetBudget) : budget_(budget) {}

  void add(model::Results results);

  /// Sets each card and host against its peers, and hands everything over.
  Merged finish();

  /// The same without that, for results that have been judged against their own past.
  model::Results take();

 private:
  struct HostDigest {
    model::HostRun run;  ///< without devices
    std::vector<CardDigest> cards;
    std::string latest;  ///< the start of its last run
  };

  void add(model::HostRun run);
  void keep_to_budget();
  void note_odd_hosts();
  std::vector<model::Outlier> all_outliers() const;

  std::size_t budget_;
  std::size_t weight_ = 0;
  Retention retention_;
  SharedDigests digests_;
  HostNames names_;
  History history_;
  model::Groups<std::string, HostDigest> hosts_;
  std::vector<model::Outlier> earlier_outliers_;
};

}  // namespace clgate::fleet
