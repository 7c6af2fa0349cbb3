#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>

#include "os/process.hpp"

namespace clgate::program::audit {

/// Gives every run our standard input from its start. A pipe is read only as far as some run takes it, so one that is
/// idle or endless does no harm. In place of a terminal there is nothing to read.
class ReplayedInput : boost::noncopyable {
 public:
  /// Must be made before any file is opened, which could take the number of a closed standard input.
  ReplayedInput();

  /// The descriptor for the next run. What has been read is kept in a file in `folder`.
  int rewind(const os::Path& folder);

  /// Passes on what it can, and returns within the time or at a signal.
  void feed(std::chrono::milliseconds longest);

 private:
  void read_more();

  std::optional<off_t> file_start_;  ///< if the input is a plain file
  bool has_ended_ = false;
  os::Descriptor kept_;
  off_t kept_size_ = 0;
  off_t given_ = 0;
  std::optional<os::Pipe> pipe_;
};

}  // namespace clgate::program::audit
