#pragma once

#include <functional>

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace clgate::os {

/// An exclusive lock on a folder, or on a file that is created if need be. Any user may take it, and the kernel frees
/// it when its holder dies.
class Lock {
 public:
  /// Calls `on_wait` once if another process holds the lock. Gives up on a stop signal, so check stop_signal() next.
  Lock(const Path& path, const std::function<void()>& on_wait);

  bool is_held() const { return file_.is_open(); }

 private:
  Descriptor file_;
};

}  // namespace clgate::os
