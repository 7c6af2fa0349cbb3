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
  if (!is_terminal_) return;
  const std::lock_guard lock(mutex_);
  const std::string text = count_.empty() ? std::string(line) : fmt::format("{}: {}", count_, line);
  os::print(stderr, fmt::format("\r\x1b[K{:.{}}", text, os::terminal_width(stderr) - 1));
}

void Progress::count(std::string line) {
  constexpr double kSecondsBetweenCounts = 10;
  const std::lock_guard lock(mutex_);
  count_ = std::move(line);
  if (is_terminal_ || count_.empty() || since_count_.seconds() < kSecondsBetweenCounts) return;
  since_count_ = {};
  os::print(stderr, fmt::format("  {}\n", count_));
}

void Progress::clear() {
  if (is_terminal_) os::print(stderr, "\r\x1b[K");
}

}  // namespace clgate::runner
