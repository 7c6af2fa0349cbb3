#include "os/lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <sstream>
#include <thread>

#include "os/error.hpp"
#include "os/signals.hpp"
#include "os/stopwatch.hpp"
#include "os/system.hpp"

namespace clgate::os {

Lock::Lock(const Path& path, const std::function<void()>& on_wait, std::optional<double> longest_seconds) {
  const Stopwatch stopwatch;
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
    if (stop_signal() != 0 || (longest_seconds && stopwatch.seconds() >= *longest_seconds)) {
      file_ = Descriptor();
      return;
    }
    if (!told) on_wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

std::string holder_of_lock(const Path& path) {
  struct stat file {};
  std::istringstream locks(::stat(path.c_str(), &file) == 0 ? read_kernel_file("/proc/locks").value_or("") : "");
  // "1: FLOCK  ADVISORY  WRITE 4711 fe:00:1095 0 EOF". Some file systems give another device there than to stat.
  for (std::string line; std::getline(locks, line);) {
    std::array<std::string, 6> words;
    std::istringstream stream(line);
    for (std::string& word : words) stream >> word;
    const Path process = Path("/proc") / words[4];
    struct stat owner {};
    if (words[1] != "FLOCK" || !words[5].ends_with(fmt::format(":{}", file.st_ino)) ||
        ::stat(process.c_str(), &owner) != 0)
      continue;
    std::string command = read_kernel_file(process / "cmdline").value_or("");
    std::ranges::replace(command, '\0', ' ');
    std::array<char, 4096> room{};
    passwd entry{};
    passwd* user = nullptr;
    ::getpwuid_r(owner.st_uid, &entry, room.data(), room.size(), &user);
    return fmt::format("process {} of {}: {:.200}", words[4],
                       user != nullptr ? user->pw_name : std::to_string(owner.st_uid), command);
  }
  return "a process that cannot be seen from here, perhaps in another container";
}

}  // namespace clgate::os
