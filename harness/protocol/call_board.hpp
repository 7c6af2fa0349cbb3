#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "protocol/call.hpp"

namespace clgate::protocol {

/// The OpenCL call that a worker is in. It lies in memory shared with the parent, which can read it even after SIGKILL.
class CallBoard {
 public:
  /// A thread that finds another writing does not wait, since a lock would order the threads of a check.
  void enter(const Call& call) {
    if (!is_being_written_.exchange(true)) {
      call_ = call;
      is_being_written_ = false;
    }
    ++calls_;
    ++depth_;
  }

  void leave() { --depth_; }

  /// Empty between calls. With several threads inside the driver, the call that was entered last.
  std::string call() const { return depth_ > 0 ? std::string(call_.name()) : ""; }

  Call last_call() const { return call_; }

  std::uint32_t calls() const { return calls_; }

 private:
  Call call_;
  std::atomic<bool> is_being_written_{};
  std::atomic<std::uint32_t> calls_{};
  std::atomic<std::int32_t> depth_{};
};

}  // namespace clgate::protocol
