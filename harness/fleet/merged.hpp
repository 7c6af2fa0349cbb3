#pragma once

// What a merge gives, and all that the reports need to know of fleets.

#include <string_view>
#include <vector>

#include "fleet/history.hpp"
#include "model/results.hpp"
#include "model/status.hpp"

namespace clgate::fleet {

/// The id of an inconclusive problem that names a file which a merge could not read. Its run has no host.
inline constexpr std::string_view kReadableProblem = "Fleet.ResultsReadable";

/// The id of the problem of an expected host that sent no results.
inline constexpr std::string_view kReportedProblem = "Fleet.HostReported";

/// The `check` of an outlier whose link is slower than its peers'.
inline constexpr std::string_view kLinkOutlier = "Fleet.LinkMatchesPeers";

/// The ids of the remarks on a host that has fewer cards than its peers, and on one whose results are older.
inline constexpr std::string_view kFewerCardsProblem = "Fleet.CardsMatchPeers";
inline constexpr std::string_view kStaleProblem = "Fleet.ResultsCurrent";

struct Merged {
  model::Results results;
  std::vector<Trend> trends;
};

}  // namespace clgate::fleet
