#pragma once

#include <map>
#include <string>

#include "runner/check_states.hpp"
#include "runner/supervisor.hpp"

namespace clgate::runner {

/// Runs a failed check again, alone and with a trace of its calls. A fault that fails hundreds of cases needs no second
/// look at each, so there is a budget for one device.
class SecondTries {
 public:
  SecondTries(Supervisor& supervisor, CheckStates& states) : supervisor_(supervisor), states_(states) {}

  /// Whether a failure of this check would be among the first few of its kind.
  bool has_room_for(const std::string& id) const;

  /// If the check passes alone, the failure becomes that of the earlier check which causes it. If none is found, it
  /// stands, and is marked.
  void try_again(CheckState& state);

 private:
  void take_pass_alone(CheckState& state, model::Observation pass);

  Supervisor& supervisor_;
  CheckStates& states_;
  std::map<std::string, int, std::less<>> by_family_;
  int tries_ = 0;
  int crashes_ = 0;
  int searches_ = 0;
};

}  // namespace clgate::runner
