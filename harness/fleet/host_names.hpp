#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/card.hpp"

namespace clgate::fleet {

using model::normal_name;
using model::short_name;

/// Gives the same name to all spellings of one host. A short name is the host of the one full name that begins with it.
class HostNames {
 public:
  /// With all names known from the start, their order cannot make "node1" stand for node1.east beside node1.west.
  explicit HostNames(const std::vector<std::string>& all = {});

  /// The spelling in which the host came first.
  std::string identify(const std::string& name);

 private:
  std::map<std::string, std::map<std::string, std::string>> spellings_;  ///< by short, and by longest known name
};

/// "gpu7,node[01-03,10]", as Slurm takes it.
std::string as_range(const std::set<std::string>& hosts);

/// The hosts of one such expression without commas outside its brackets. Throws Error if it is none.
std::vector<std::string> expand_range(const std::string& range);

}  // namespace clgate::fleet
