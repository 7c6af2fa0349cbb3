#include "os/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "os/error.hpp"
#include "os/signals.hpp"

namespace clgate::os {

Lock::Lock(const Path& path, const std::function<void()>& on_wait) {
  // Created apart from opening: O_CREAT is refused on another user's file in a shared folder, and on "folder/".
  if (::access(path.c_str(), F_OK) != 0) {
    const mode_t mask = ::umask(0);
    const Descriptor created(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0444));
    ::umask(mask);
    if (!created.is_open() && errno != EEXIST) throw_errno("cannot create the lock " + path.string());
  }
  file_ = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file_.is_open()) throw_errno("cannot open the lock " + path.string());

  for (bool told = false; ::flock(file_.number(), LOCK_EX | LOCK_NB) != 0; told = true) {
    if (errno != EWOULDBLOCK) throw_errno("cannot lock " + path.string());
    if (stop_signal() != 0) {
      file_ = Descriptor();
      return;
    }
    if (!told) on_wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace clgate::os
