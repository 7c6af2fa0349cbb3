#pragma once

#include <cstddef>
#include <string_view>

namespace clgate::gate {

/// Tells the user, on standard error, what a run is doing: one redrawn line on a terminal, and plain lines in a log.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// A line that stays.
  void say(std::string_view line);

  /// A line that stays in a log, and that show() makes needless on a terminal.
  void log(std::string_view line);

  /// A line that only a terminal shows, until the next.
  void show(std::string_view line);

  void clear() { show(""); }

 private:
  bool is_terminal_;
};

}  // namespace clgate::gate
