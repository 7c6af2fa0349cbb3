#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>

namespace clgate::runner {

/// What a worker and its driver print, check by check. Of more than 8 MiB, the first and the last half of that are
/// kept.
class WorkerOutput {
 public:
  /// Takes the stream in pieces cut anywhere.
  void feed(std::string_view bytes);

  bool has_finished_check() const { return !finished_.empty(); }

  /// That of the oldest finished check which has not been taken; else what has been printed since the last.
  std::string take();

  /// The last lines of all that was printed, whatever the check.
  std::string tail() const;

 private:
  std::string cut_to(std::size_t size);

  std::deque<std::string> finished_;
  std::string current_;
  std::size_t left_out_ = 0;  ///< of `current_`, after its first part
  std::string tail_;
};

}  // namespace clgate::runner
