#include "sequence/schedule.hpp"

#include <algorithm>

namespace clgate::sequence {
namespace {

constexpr Id kPauseMicroseconds = 200;

bool conflict(const std::vector<Use>& some, const std::vector<Use>& others) {
  return std::ranges::any_of(some, [&](const Use& one) {
    return std::ranges::any_of(others, [&](const Use& other) {
      return (one.exclusive || other.exclusive) && overlap(one.extent, other.extent);
    });
  });
}

}  // namespace

void Schedule::enqueue(PlannedCall call, std::vector<Use> uses, std::vector<Step> checks) {
  const CommandSpec command = call.command;
  Pending next{command, std::move(uses), std::move(checks), {}};
  order_after_conflicts(call, next);
  for (Size back = 1; back <= std::min<Size>(command.extra_waits, events_.size()); ++back) {
    add_wait(events_[events_.size() - back], call, next);
  }

  if (blocks(command)) set_user_events();
  if (command.gated) {
    steps_.emplace_back(SyncStep{SyncStep::Kind::make_user_event, command.id});
    unset_user_events_.insert(command.id);
  }
  steps_.emplace_back(std::move(call));
  if (command.event) events_.push_back(command.id);
  pending_.emplace(command.id, std::move(next));
  // Before 2018 the specification let a blocking write return once it had taken its source.
  if (blocks(command) && !is_write(command.op)) complete(command.id);
}

void Schedule::order_after_conflicts(PlannedCall& call, Pending& next) {
  const CommandSpec& command = next.command;
  std::vector<Id> conflicts;
  for (const auto& [id, earlier] : pending_) {
    if (earlier.command.queue == command.queue && !queues_[command.queue].out_of_order) follow(id, next);
    if (conflict(earlier.uses, next.uses)) conflicts.push_back(id);
  }
  // The latest comes first, since waiting for that one often covers the rest.
  std::ranges::reverse(conflicts);
  for (const Id id : conflicts) {
    if (!pending_.contains(id) || next.after.contains(id)) continue;
    if (command.ordering == Ordering::wait_list && pending_.at(id).command.event) {
      add_wait(id, call, next);
    } else {
      await(id, command.ordering);
    }
  }
}

void Schedule::add_wait(Id id, PlannedCall& call, Pending& next) {
  if (std::ranges::count(call.waits, id) > 0) return;
  call.waits.push_back(id);
  if (!pending_.contains(id)) return;
  follow(id, next);
  const Id queue = pending_.at(id).command.queue;
  if (queue != next.command.queue) steps_.emplace_back(SyncStep{SyncStep::Kind::flush, queue});
}

void Schedule::follow(Id id, Pending& next) const {
  const std::set<Id>& before = pending_.at(id).after;
  next.after.insert(id);
  next.after.insert(before.begin(), before.end());
}

void Schedule::await(Id id, Ordering how) {
  if (!pending_.contains(id)) return;
  const CommandSpec& command = pending_.at(id).command;
  if (how == Ordering::finish || !command.event) return finish(command.queue);
  set_user_events();
  steps_.emplace_back(SyncStep{SyncStep::Kind::wait, id});
  complete(id);
}

void Schedule::await_all() {
  while (!pending_.empty()) await(pending_.rbegin()->first, Ordering::host_wait);
}

void Schedule::await_users(const Extent& extent) {
  const auto is_user = [&](const auto& entry) { return conflict(entry.second.uses, {{extent, true}}); };
  for (auto user = std::ranges::find_if(pending_, is_user); user != pending_.end();
       user = std::ranges::find_if(pending_, is_user))
    await(user->first, Ordering::host_wait);
}

/// Sets every user event before the host waits, since a driver need not make progress on one queue while another is
/// held up.
void Schedule::set_user_events() {
  const auto is_unset = [&](Id id) { return unset_user_events_.contains(id); };
  std::vector<Step> checks;
  std::set<Id> queues;
  for (const auto& [id, pending] : pending_) {
    if (!pending.command.event || !(is_unset(id) || std::ranges::any_of(pending.after, is_unset))) continue;
    checks.emplace_back(ExpectHeld{id});
    queues.insert(pending.command.queue);
  }
  for (const Id queue : queues) steps_.emplace_back(SyncStep{SyncStep::Kind::flush, queue});
  if (!checks.empty()) steps_.emplace_back(SyncStep{SyncStep::Kind::pause, kPauseMicroseconds});
  steps_.insert(steps_.end(), checks.begin(), checks.end());
  // The latest is set first, so that a command which fails to wait for an earlier one overtakes it.
  for (auto id = unset_user_events_.rbegin(); id != unset_user_events_.rend(); ++id) {
    steps_.emplace_back(SyncStep{SyncStep::Kind::set_user_event, *id});
  }
  unset_user_events_.clear();
}

void Schedule::finish(Id queue) {
  set_user_events();
  if (marks_before_finish_) steps_.emplace_back(SyncStep{SyncStep::Kind::mark, queue});
  steps_.emplace_back(SyncStep{SyncStep::Kind::finish, queue});
  std::vector<Id> finished;
  for (const auto& [id, pending] : pending_) {
    if (pending.command.queue == queue) finished.push_back(id);
  }
  std::for_each(finished.rbegin(), finished.rend(), [&](Id id) { complete(id); });
}

void Schedule::complete(Id id) {
  const auto done = pending_.extract(id);
  if (done.empty()) return;
  steps_.insert(steps_.end(), done.mapped().checks.begin(), done.mapped().checks.end());
  for (const Id earlier : done.mapped().after) complete(earlier);
}

}  // namespace clgate::sequence
