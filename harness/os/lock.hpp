#pragma once

#include <functional>
#include <optional>
#include <string>

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace clgate::os {

/// An exclusive lock on a folder, or on a file that is created if need be. Any user may take it, and the kernel frees
/// it when its holder dies.
class Lock {
 public:
  /// Calls `on_wait` once if another process holds the lock. Gives up on a stop signal, and after `longest_seconds`.
  Lock(const Path& path, const std::function<void()>& on_wait, std::optional<double> longest_seconds = {});

  bool is_held() const { return file_.is_open(); }

 private:
  Descriptor file_;
};

/// "process 4711 of alice: clgate run", as far as this process may see.
std::string holder_of_lock(const Path& path);

}  // namespace clgate::os
