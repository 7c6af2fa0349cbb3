#include "os/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "os/system.hpp"

namespace clgate::os {

bool is_terminal(std::FILE* stream) { return ::isatty(::fileno(stream)) != 0 && environment("TERM") != "dumb"; }

bool wants_colour(std::FILE* stream) { return is_terminal(stream) && !environment("NO_COLOR"); }

int terminal_width(std::FILE* stream) {
  winsize size{};
  return ::ioctl(::fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void print(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace clgate::os
