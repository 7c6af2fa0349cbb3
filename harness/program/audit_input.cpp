#include "program/audit_input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "os/error.hpp"

namespace clgate::program::audit {
namespace {

using InputBlock = std::array<char, 1 << 16>;

}  // namespace

ReplayedInput::ReplayedInput() {
  struct stat status {};
  if (::fstat(STDIN_FILENO, &status) != 0 || ::isatty(STDIN_FILENO) != 0) {
    has_ended_ = true;
  } else if (S_ISREG(status.st_mode)) {
    file_start_ = ::lseek(STDIN_FILENO, 0, SEEK_CUR);
  }
}

int ReplayedInput::rewind(const os::Path& folder) {
  if (file_start_) {
    ::lseek(STDIN_FILENO, *file_start_, SEEK_SET);
    return STDIN_FILENO;
  }
  if (!kept_.is_open()) kept_ = os::Descriptor(::open((folder / "input").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!kept_.is_open()) throw_errno("cannot keep the standard input");
  given_ = 0;
  // Our copy of the reading end stays open, so that a program which closes its input breaks no pipe.
  pipe_.emplace();
  ::fcntl(pipe_->reading.number(), F_SETFL, 0);
  ::fcntl(pipe_->writing.number(), F_SETFL, O_NONBLOCK);

  return pipe_->reading.number();
}

void ReplayedInput::read_more() {
  InputBlock block;
  const ssize_t count = ::read(STDIN_FILENO, block.data(), block.size());
  if (count <= 0) {
    has_ended_ = count == 0 || (errno != EINTR && errno != EAGAIN);
    return;
  }
  if (!os::write_all(kept_.number(), {block.data(), static_cast<std::size_t>(count)}))
    throw_errno("cannot keep the standard input");
  kept_size_ += count;
}

void ReplayedInput::feed(std::chrono::milliseconds longest) {
  const bool is_behind = given_ < kept_size_;
  if (pipe_ && !is_behind && has_ended_) pipe_->writing = os::Descriptor();
  pollfd watched{.fd = -1};
  if (pipe_ && pipe_->writing.is_open())
    watched = is_behind ? pollfd{pipe_->writing.number(), POLLOUT} : pollfd{STDIN_FILENO, POLLIN};
  if (::poll(&watched, 1, static_cast<int>(longest.count())) <= 0) return;
  if (!is_behind) return read_more();
  InputBlock block;
  const ssize_t count = ::pread(kept_.number(), block.data(), block.size(), given_);
  if (count <= 0) throw_errno("cannot replay the standard input");
  given_ += std::max<ssize_t>(::write(watched.fd, block.data(), count), 0);
}

}  // namespace clgate::program::audit
