#pragma once

// The part of an update that concerns rates.

#include <string>
#include <vector>

#include "judge/points.hpp"
#include "judge/update.hpp"

namespace clgate::judge {

/// The rates of one run on one card.
struct MeasuredRun {
  Source source;
  Measurements measurements;
  StoredRates earlier;  ///< what the baseline held of the card
};

/// Notes the driver, kernel and link.
void describe_host(const Source& source, baseline::Recording& recording);

/// Stores the runs in a host class of `update`. Cards that behave alike share a recording, and others get their own.
void store_rates(std::vector<MeasuredRun> runs, baseline::HostClass& host, const UpdateRequest& request,
                 Update& update);

}  // namespace clgate::judge
