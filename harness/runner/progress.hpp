#pragma once

#include <cstddef>
#include <string_view>

namespace clgate::runner {

/// Tells the user, on standard error, what a run is doing: one redrawn line on a terminal, and a few plain lines.
class Progress {
 public:
  explicit Progress(bool verbose = false);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// A line that stays.
  void say(std::string_view line);

  /// A line that stays only with --verbose.
  void log(std::string_view line);

  /// A line that only a terminal shows, until the next.
  void show(std::string_view line);

  void clear() { show(""); }

 private:
  bool is_terminal_;
  bool verbose_;
};

}  // namespace clgate::runner
