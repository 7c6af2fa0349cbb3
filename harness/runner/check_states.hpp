#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/results.hpp"

namespace clgate::runner {

/// What a run knows of one check so far.
struct CheckState {
  const model::CheckInfo* info;
  std::optional<model::Observation> observation;
  double seconds = 0;
  std::size_t attempts = 0;
  std::vector<std::string> failed_after;  ///< the checks that had run in the process in which it failed
  bool is_admitted = false;               ///< the probes that it needs have run
  bool is_tried_again = false;            ///< its failure has had the second try that it gets, if any
  bool is_confirmed = false;              ///< nothing that follows can excuse its failure
  model::CheckResult explained;           ///< of a sequence that was shrunk at once: it has the files
};

struct CheckStates {
  CheckState& at(const std::string& id) { return all[index.at(id)]; }
  const CheckState& at(const std::string& id) const { return all[index.at(id)]; }

  void add(const model::CheckInfo& check) {
    index[check.id] = all.size();
    all.push_back({&check});
  }

  std::vector<CheckState> all;
  std::map<std::string, std::size_t> index;
};

}  // namespace clgate::runner
