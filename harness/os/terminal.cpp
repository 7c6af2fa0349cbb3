#include "os/terminal.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "os/error.hpp"
#include "os/signals.hpp"
#include "os/system.hpp"

namespace clgate::os {
namespace {

bool write_unless_stopped(int descriptor, std::string_view text) {
  constexpr int kPatienceMilliseconds = 500;
  while (!text.empty()) {
    if (pollfd room{descriptor, POLLOUT, 0}; ::poll(&room, 1, kPatienceMilliseconds) <= 0) {
      if (stop_signal() == 0) continue;
      errno = EINTR;
      return false;
    }
    const std::string_view piece = text.substr(0, PIPE_BUF);  // what a pipe with room takes without blocking
    if (!write_all(descriptor, piece)) return false;
    text.remove_prefix(piece.size());
  }
  return true;
}

}  // namespace

bool is_terminal(std::FILE* stream) { return ::isatty(::fileno(stream)) != 0 && environment("TERM") != "dumb"; }

bool wants_colour(std::FILE* stream) { return is_terminal(stream) && !environment("NO_COLOR"); }

int terminal_width(std::FILE* stream) {
  winsize size{};
  return ::ioctl(::fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void print(std::FILE* stream, std::string_view text) { write_unless_stopped(::fileno(stream), text); }

void print_answer(std::string_view text) {
  if (!write_unless_stopped(STDOUT_FILENO, text) && errno != EPIPE) throw_errno("cannot write to standard output");
}

}  // namespace clgate::os
