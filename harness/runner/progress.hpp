#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "os/stopwatch.hpp"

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

  /// How far the run is. A terminal shows it before each such line, and anything else gets it now and then.
  void count(std::string line);

  void clear();

 private:
  bool is_terminal_;
  bool verbose_;
  std::mutex mutex_;
  std::string count_;
  os::Stopwatch since_count_;
};

}  // namespace clgate::runner
