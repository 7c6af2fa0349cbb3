#include "audit_holds.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>

#include "audit_objects.hpp"
#include "audit_progress.hpp"
#include "layer/effects.hpp"
#include "layer/objects.hpp"

namespace clgate::layer::audit {
namespace {

constexpr size_t kMostHeld = 256;

using EventReference = std::shared_ptr<_cl_event>;

// A command that is held, or that came after one and so may depend on it.
struct Pending {
  Ops op = 0;
  cl_command_queue queue = nullptr;
  bool is_in_order = true;
  std::vector<cl_event> waits;
  EventReference gate;  // none if it is not held itself
  SiteId site = 0;
  Clock::time_point since = Clock::now();

  // These are filled in under the lock, once the driver has the command.
  bool is_enqueued = false;
  EventReference event;
  Rows source;
  size_t source_digest = 0;

  [[nodiscard]] bool must_follow(const Pending& earlier) const {
    if (earlier.event != nullptr && std::ranges::count(waits, earlier.event.get()) > 0) return true;
    const bool waits_for_all = op == kFinish || ((op & (kMarker | kBarrier)) != 0 && waits.empty());
    return queue == earlier.queue && (is_in_order || waits_for_all || earlier.op == kBarrier);
  }
};

using Choice = std::function<bool(const Pending&)>;

// The program's threads only say what is to run. A thread of the layer opens the gates, so that no call blocks or runs
// a callback where it otherwise would not.
class Holds {
 public:
  // Takes a command before the driver does, so that another thread that waits for its queue cannot miss it. False if
  // it may not be held.
  bool add(const std::shared_ptr<Pending>& command, const EventReference& gate) {
    const std::lock_guard lock(mutex_);
    // Of two threads that enqueue on one queue, nobody knows which the driver takes first.
    const auto is_rival = [&](const auto& other) { return !other->is_enqueued && other->queue == command->queue; };
    const bool has_rival = std::ranges::any_of(held_, is_rival);
    if (has_rival || held_.size() >= kMostHeld) release([](const Pending&) { return true; });
    if (!has_rival && waiters_ == 0 && due_.size() < 4 * kMostHeld) command->gate = gate;
    if (command->gate == nullptr && held_.empty()) return false;
    held_.push_back(command);
    std::call_once(started_, [this] { start(); });
    if (held_.size() == 1) changed_.notify_one();
    return command->gate != nullptr;
  }

  void complete(Pending& command, const EventReference& event, const Rows& source) {
    const size_t digest = source.digest();
    const std::lock_guard lock(mutex_);
    command.is_enqueued = true;
    command.event = event;
    command.source = source;
    command.source_digest = digest;
  }

  void let_go(const Choice& is_wanted) {
    const std::lock_guard lock(mutex_);
    release(is_wanted);
  }

  // While a thread waits nothing new is held, since its wait may yet come to cover that.
  void count_waiter(int change) {
    const std::lock_guard lock(mutex_);
    waiters_ += change;
    wait_began_ = Clock::now();
    if (change > 0) changed_.notify_one();
  }

 private:
  // Makes the wanted commands due. In the other order, every later command goes before them if it may.
  void release(const Choice& is_wanted) {
    std::vector<bool> is_taken(held_.size());
    const std::function<void(size_t)> take = [&](size_t index) {
      is_taken[index] = true;
      for (size_t earlier = index; earlier-- > 0;) {
        if (!is_taken[earlier] && held_[index]->must_follow(*held_[earlier])) take(earlier);
      }
      due_.push_back(held_[index]);
    };
    std::vector<bool> wanted;
    for (const auto& command : held_) wanted.push_back(is_wanted(*command));
    const auto first = static_cast<size_t>(std::ranges::find(wanted, true) - wanted.begin());
    if (first == held_.size()) return;
    for (size_t index = held_.size(); index-- > first;) {
      if (!is_taken[index] && (behaviour() == Behaviour::other_order || wanted[index])) take(index);
    }
    size_t index = 0;
    std::erase_if(held_, [&](const auto&) -> bool { return is_taken[index++]; });
    changed_.notify_one();
  }

  // The thread takes none of the program's signals. It is never joined, since exit handlers may wait for commands too.
  void start() {
    sigset_t all;
    sigset_t former;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &former);
    std::thread([this] { serve(); }).detach();
    ::pthread_sigmask(SIG_SETMASK, &former, nullptr);
  }

  // A program may wait in a way that the layer cannot see, and a driver may add an order of its own. So nothing is held
  // for long, and for less each time that this happens.
  void wait_for_due(std::unique_lock<std::mutex>& lock) {
    while (due_.empty()) {
      if (held_.empty()) {
        changed_.wait(lock);
        continue;
      }
      auto limit = held_.front()->since + patience_;
      if (waiters_ > 0) limit = std::min(limit, wait_began_ + patience_ / 4);
      if (Clock::now() < limit) {
        changed_.wait_until(lock, limit);
      } else {
        patience_ /= 2;
        release([](const Pending&) { return true; });
      }
    }
  }

  [[noreturn]] void serve() {
    for (Pending previous;;) {
      std::unique_lock lock(mutex_);
      wait_for_due(lock);
      const std::shared_ptr<Pending> taken = std::move(due_.front());
      due_.pop_front();
      Pending next = *taken;
      const bool is_last = due_.empty();
      lock.unlock();
      const bool is_ordered = next.queue == previous.queue && next.is_in_order;
      if (previous.event != nullptr && !is_ordered) await_end(previous.event.get());
      if (next.source.digest() != next.source_digest) note({.kind = Note::Kind::source_changed, .site = next.site});
      if (next.gate != nullptr) driver->clSetUserEventStatus(next.gate.get(), CL_COMPLETE);
      // A reference to an event may keep its objects alive, so none is kept for longer than it is needed.
      previous = behaviour() == Behaviour::other_order && !is_last ? std::move(next) : Pending{};
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::once_flag started_;
  std::vector<std::shared_ptr<Pending>> held_;  // in the order of their calls
  std::deque<std::shared_ptr<Pending>> due_;    // in the order in which they are to run
  int waiters_ = 0;
  Clock::time_point wait_began_;
  Clock::duration patience_ = std::chrono::seconds(4);
};

Holds& holds() { return immortal<Holds>(); }

Pending pending_of(const Intercepted& c) { return {c.op, c.queue, is_in_order(c.queue), c.waits}; }

void note_if_order_is_free(const Pending& command) {
  static std::atomic<cl_command_queue> latest;
  cl_command_queue former = latest.exchange(command.queue);
  if (!command.is_in_order || (former != nullptr && former != command.queue))
    note({.kind = Note::Kind::several_queues});
}

bool takes_from_host(const Intercepted& c) {
  return (c.op & (kWrite | kWriteRect | kWriteImage)) != 0 || (c.op == kSvmCopy && allocation_of(c.array) == nullptr);
}

bool delivers_to_host(const Intercepted& c) {
  return (c.op & (kRead | kReadRect | kReadImage | kMap | kMapImage | kSvmMap)) != 0 ||
         (c.op == kSvmCopy && allocation_of(c.host) == nullptr);
}

// A queued free is never held, since its callback is a way to wait. The map of a copied host pointer always is, or a
// program that does not wait for it would fail only by chance.
bool is_to_be_held(const Intercepted& c, Site& site) {
  if ((c.op & (kMarker | kBarrier | kSvmFree)) != 0) return false;
  if ((c.op & (kMap | kMapImage)) != 0 && object_of(c.buffer.handle).value_or(Object{}).is_copied) return true;
  return (takes_from_host(c) && site.takes(Behaviour::late_source, owner_of(c))) ||
         (delivers_to_host(c) && site.takes(Behaviour::late_delivery, owner_of(c))) ||
         site.takes(Behaviour::other_order);
}

// The opposite of holding, for a program that loses its race even as it is.
bool is_to_run_at_once(const Intercepted& c, Site& site) {
  if (c.blocking || (c.op & (kMarker | kBarrier)) != 0) return false;
  return ((takes_from_host(c) || delivers_to_host(c)) && site.takes(Behaviour::early_transfer)) ||
         site.takes(Behaviour::call_order);
}

void wait_in(Intercepted& c) {
  holds().count_waiter(1);
  holds().let_go([call = pending_of(c)](const Pending& earlier) { return call.must_follow(earlier); });
  c.afterwards.emplace_back([](Intercepted&) { holds().count_waiter(-1); });
}

void follow(Intercepted& c, Site& site, bool wants_gate) {
  const auto command = std::make_shared<Pending>(pending_of(c));
  EventReference gate;
  if (!commands_run_freely()) {
    // A user event may be set to an error, which drivers take badly while other commands before it are pending.
    let_go_of_all();
  } else if (wants_gate) {
    command->site = site.id();
    if (cl_event made = driver->clCreateUserEvent(context_of(c), nullptr)) gate.reset(made, driver->clReleaseEvent);
  }
  const bool is_held = holds().add(command, gate);
  if (is_held) c.waits.push_back(gate.get());
  c.afterwards.emplace_back([command, is_held](Intercepted& done) {
    const bool has_event = done.status == CL_SUCCESS && done.event != nullptr;
    EventReference event;
    if (has_event && driver->clRetainEvent(done.event) == CL_SUCCESS) event.reset(done.event, driver->clReleaseEvent);
    const bool has_source = has_event && is_held && behaviour() == Behaviour::late_source;
    holds().complete(*command, event, has_source ? host_rows(done) : Rows{});
    // The layer's thread will wait for the command, and may not outlive the queue to flush it.
    if (has_event && behaviour() == Behaviour::other_order) driver->clFlush(done.queue);
  });
}

void enqueue_held(Intercepted& c, Site& site) {
  if (behaviour() == Behaviour::as_it_is) note_if_order_is_free(pending_of(c));
  if (site.is_settled() || is_to_run_at_once(c, site)) on_success(c, settle);
  const bool wants_gate = !c.blocking && is_to_be_held(c, site);
  if (!holds_commands()) return;
  if (c.blocking || c.op == kSvmFree || site.is_settled()) return wait_in(c);
  follow(c, site, wants_gate);
}

}  // namespace

bool holds_commands() {
  const Behaviour now = behaviour();
  return now == Behaviour::late_source || now == Behaviour::late_delivery || now == Behaviour::copied_host_pointer ||
         now == Behaviour::other_order;
}

void hold_or_let_go(Intercepted& c, Site& site) {
  static std::atomic<bool> has_destructors = false;
  if ((c.op & kEnqueues) != 0) return enqueue_held(c, site);
  if (!holds_commands()) return;
  if ((c.op & (kFinish | kWait)) != 0) wait_in(c);
  if (c.op == kOnEvent || (c.op == kEventInfo && c.param == CL_EVENT_COMMAND_EXECUTION_STATUS)) let_go_of(c.event);
  // A destructor tells the program that an object's commands have ended, and a driver may wait for them in a free.
  if (c.op == kOnDestroy) has_destructors = true;
  if (c.op == kFree || (c.op == kRelease && c.buffer.references == 0 && has_destructors)) let_go_of_all();
}

void let_go_of(cl_event event) {
  holds().let_go([&](const Pending& command) { return command.event.get() == event; });
}

void let_go_of_all() {
  holds().let_go([](const Pending&) { return true; });
}

void run_out(cl_command_queue queue) {
  std::vector<EventReference> events;
  holds().let_go([&](const Pending& command) {
    if (command.queue == queue && command.event != nullptr) events.push_back(command.event);
    return command.queue == queue;
  });
  if (events.empty()) return;
  driver->clFlush(queue);
  for (const EventReference& event : events) await_end(event.get());
}

}  // namespace clgate::layer::audit
