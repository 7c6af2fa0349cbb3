#pragma once

// What a merge gives, and all that the reports need to know of fleets.

#include <vector>

#include "fleet/history.hpp"
#include "model/results.hpp"

namespace clgate::fleet {

/// The id of the problem of an expected host that sent no results.
inline constexpr const char* kReportedProblem = "Fleet.HostReported";

/// The `check` of an outlier whose link is slower than its peers'.
inline constexpr const char* kLinkOutlier = "Fleet.LinkMatchesPeers";

/// The ids of the remarks on a host that has fewer cards than its peers, and on one whose results are older.
inline constexpr const char* kFewerCardsProblem = "Fleet.CardsMatchPeers";
inline constexpr const char* kStaleProblem = "Fleet.ResultsCurrent";

struct Merged {
  model::Results results;
  std::vector<Trend> trends;
};

}  // namespace clgate::fleet
