#pragma once

#include <optional>
#include <tuple>

#include "os/files.hpp"

namespace clgate::program::audit {

/// A file of --compare. Every run finds it as the user had it, since the program may also read it or append to it.
class ComparedFile {
 public:
  /// Keeps a copy of what is there at `original`. Throws Error if that is not a plain file.
  ComparedFile(os::Path path, os::Path original);

  const os::Path& path() const { return path_; }

  void prepare_for_run();

  /// Copies the file if the run has written it.
  void collect(const os::Path& copy) const;

  /// Makes the file hold `result` or, if there is no such file, what the user had.
  void leave_with(const os::Path& result);

 private:
  /// The inode and the times, of which some change with every write.
  using Stamp = std::tuple<std::uint64_t, std::int64_t, std::int64_t, std::int64_t, std::int64_t>;
  std::optional<Stamp> stamp() const;

  void restore();

  os::Path path_;
  os::Path original_;
  std::optional<std::filesystem::file_time_type> original_time_;  ///< none if the user had no such file
  std::optional<Stamp> before_run_;
};

}  // namespace clgate::program::audit
