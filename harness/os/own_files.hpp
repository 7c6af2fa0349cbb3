#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "os/files.hpp"

namespace clgate::os {

/// Writes files into a folder that may also hold the user's. It lists what it writes, replaces nothing, and deletes
/// only what it listed. Several threads may use it.
class OwnFiles {
 public:
  /// Deletes the files that the folder's list names, unless they have been edited. With no folder, nothing is written.
  explicit OwnFiles(Path folder = {});

  /// Writes the first of the numbered names, from 1 up, that is free, and returns it. If the file cannot be written, as
  /// on a full disk, the result is empty.
  Path write(const std::function<Path(int)>& name_of, std::string_view text);

  /// Writes `name`, or a numbered one like it if that is taken.
  Path write(const Path& name, std::string_view text);

  bool keeps_files() const { return !folder_.empty(); }

 private:
  Path make_folder(const Path& name);
  bool list(const Path& name, std::string_view hash);

  Path folder_;
  std::mutex mutex_;
};

}  // namespace clgate::os
