#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <string>

namespace clgate::protocol {

/// The OpenCL call that a worker is in. It lies in memory shared with the parent, which can read it even after SIGKILL.
class CallBoard {
 public:
  void enter(const char* call) {
    for (std::size_t at = 0; at + 1 < name_.size(); ++at) {
      name_[at].store(call[at], std::memory_order_relaxed);
      if (call[at] == '\0') break;
    }
    ++calls_;
    ++depth_;
  }

  void leave() { --depth_; }

  /// Empty between calls. With several threads inside the driver, the call that was entered last.
  std::string call() const { return depth_ > 0 ? last_call() : ""; }

  std::string last_call() const {
    std::string name;
    for (std::size_t at = 0; at < name_.size() && name_[at] != '\0'; ++at) name += name_[at];
    return name;
  }

  std::uint32_t calls() const { return calls_; }

 private:
  std::array<std::atomic<char>, 48> name_{};
  std::atomic<std::uint32_t> calls_{};
  std::atomic<std::int32_t> depth_{};
};

}  // namespace clgate::protocol
