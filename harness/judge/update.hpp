#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "judge/reference.hpp"

namespace clgate::judge {

struct UpdateRequest {
  std::string accept_failures;                    ///< the reason; if empty, failures are not recorded
  std::string host_class;                         ///< if set, it replaces the one in the sources
  std::optional<std::set<std::string>> existing;  ///< if set, entries for any other check are dropped
  bool filtered = false;                          ///< only some of the sources' checks were taken
  bool host_changed = false;                      ///< a host that is slower than it was is so for good
  bool no_built_in = false;                       ///< a failure that is only listed there needs accepting too
};

struct Update {
  baseline::Baseline baseline;
  std::vector<std::string> changes;                           ///< one line each
  std::map<std::string, std::vector<std::string>> additions;  ///< one line each, by what they are, such as "rates"
  std::vector<std::string> disturbed;     ///< runs with too few calm processes, such as "7 of 10 processes on node1"
  std::vector<std::string> slower_hosts;  ///< whose rates were kept for that reason, such as "40% slower on node1"
  std::vector<std::string> refused;       ///< failures that were not recorded
  std::map<std::string, std::size_t> inconclusive;  ///< how many checks gave nothing to record, by reason
};

/// Pools the sources, which share a device key, into the old baseline. Throws Error if they conflict on a trait.
Update update(const std::optional<baseline::Baseline>& old, const std::vector<Source>& sources,
              const UpdateRequest& request);

/// The ids and globs in a baseline that stand for no existing check.
std::vector<std::string> entries_without_check(const baseline::Baseline& baseline,
                                               const std::set<std::string>& existing);

}  // namespace clgate::judge
