#pragma once

// What a merge gives, and all that the reports need to know of fleets.

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>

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

/// What a card's checks add up to. A large fleet keeps this in place of most of them.
struct CardTotals {
  model::Tally tally;
  std::map<std::pair<model::Verdict, std::string>, std::size_t> left_out;  ///< by verdict and cause
};
using Totals = std::map<const model::DeviceResult*, CardTotals>;

struct Merged {
  model::Results results;
  Totals totals;  ///< points into `results`
  std::vector<Trend> trends;
};

}  // namespace clgate::fleet
