#include "runner/progress.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "os/terminal.hpp"

namespace clgate::runner {

Progress::Progress(bool verbose) : is_terminal_(os::is_terminal(stderr)), verbose_(verbose) {}

void Progress::say(std::string_view line) {
  clear();
  os::print(stderr, model::clean_text(line) + '\n');
}

void Progress::log(std::string_view line) {
  if (verbose_) say(line);
}

void Progress::show(std::string_view line) {
  if (is_terminal_) os::print(stderr, fmt::format("\r\x1b[K{:.{}}", line, os::terminal_width(stderr) - 1));
}

}  // namespace clgate::runner
