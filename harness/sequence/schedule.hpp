#pragma once

#include <map>
#include <set>
#include <vector>

#include "sequence/plan.hpp"
#include "sequence/rules.hpp"

namespace clgate::sequence {

/// The bytes that a command uses. Two uses may overlap in time only if neither is exclusive.
struct Use {
  Extent extent;
  bool exclusive = false;
};

/// Knows which commands may still be running, and appends the steps that keep a new one from racing with them.
class Schedule {
 public:
  Schedule(std::vector<Queue> queues, std::vector<Step>& steps, bool marks_before_finish)
      : queues_(std::move(queues)), steps_(steps), marks_before_finish_(marks_before_finish) {}

  /// `checks` are appended at the first point where the host knows that the call has completed.
  void enqueue(PlannedCall call, std::vector<Use> uses, std::vector<Step> checks);

  /// Makes the host wait for the command, unless it is known to be complete.
  void await(Id id, Ordering how);
  void await_all();

  /// Makes the host wait for every command that uses these bytes.
  void await_users(const Extent& extent);

  void finish(Id queue);

 private:
  struct Pending {
    CommandSpec command;
    std::vector<Use> uses;
    std::vector<Step> checks;
    std::set<Id> after;  ///< all that must complete first, directly or not
  };

  void order_after_conflicts(PlannedCall& call, Pending& next);
  void add_wait(Id id, PlannedCall& call, Pending& next);
  void follow(Id id, Pending& next) const;
  void set_user_events();
  void complete(Id id);

  std::vector<Queue> queues_;
  std::vector<Step>& steps_;
  bool marks_before_finish_;
  std::map<Id, Pending> pending_;
  std::vector<Id> events_;
  std::set<Id> unset_user_events_;
};

}  // namespace clgate::sequence
