#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <utility>

#include "protocol/call.hpp"

namespace clgate::protocol {

/// The OpenCL calls that a worker's threads are in. It lies in memory shared with the parent, which can read it even
/// after SIGKILL.
class CallBoard {
 public:
  /// The call must stay at its address until leave(). No thread waits here, since a lock would order the threads of a
  /// check. A call that finds no free slot is only counted.
  void enter(const Call& call) {
    const std::uint32_t number = ++calls_;
    for (Slot& slot : slots_) {
      const Call* nobody = nullptr;
      if (!slot.holder.compare_exchange_strong(nobody, &call)) continue;
      slot.call = call;
      slot.number = number;
      return;
    }
  }

  void leave(const Call& call) {
    const auto slot = std::ranges::find_if(slots_, [&](const Slot& each) { return each.holder == &call; });
    if (slot != slots_.end()) slot->holder = nullptr;
  }

  /// Of the calls that have not returned, the one that was entered last. Empty if there is none.
  std::string call() const {
    const Slot& slot = newest();
    return slot.holder != nullptr ? std::string(slot.call.name()) : "";
  }

  /// The same call with its arguments, or else the last one that was made.
  Call last_call() const { return newest().call; }

  std::uint32_t calls() const { return calls_; }

 private:
  struct Slot {
    std::atomic<const Call*> holder{};  ///< null once the call has returned; the parent cannot follow it
    std::uint32_t number = 0;
    Call call;
  };

  const Slot& newest() const {
    return *std::ranges::max_element(slots_, {},
                                     [](const Slot& slot) { return std::pair(slot.holder != nullptr, slot.number); });
  }

  std::array<Slot, 32> slots_;
  std::atomic<std::uint32_t> calls_{};
};

}  // namespace clgate::protocol
