#pragma once

#include <functional>
#include <vector>

#include "model/health.hpp"
#include "os/files.hpp"

namespace clgate::runner {

/// The state of a node's cards, which all health checks with one folder share.
class HealthStore {
 public:
  /// With no folder, the state lasts as long as this object. `patience_seconds` is for all waits for other checks.
  HealthStore(os::Path folder, double patience_seconds) : folder_(std::move(folder)), patience_(patience_seconds) {}

  /// Loads the state, lets `change` work on it and stores it, while no other check does. A reading that is taken in
  /// `change` is thus newer than the state. If the state cannot be stored, this check goes on with a copy of its own.
  /// That loses nothing, since the next check then starts from the same counts and the same place in the log.
  void update(const std::function<void(model::NodeHealth&)>& change);

  const model::NodeHealth& state() const { return state_; }

  /// Whether every change so far has been stored.
  bool is_shared() const { return !folder_.empty(); }

  /// What went wrong with the folder.
  const std::vector<model::HealthFinding>& findings() const { return findings_; }

 private:
  void load(const os::Path& file, bool may_replace);
  void go_on_alone(model::Health health, std::string why);

  os::Path folder_;
  double patience_;
  model::NodeHealth state_;
  std::vector<model::HealthFinding> findings_;
};

}  // namespace clgate::runner
