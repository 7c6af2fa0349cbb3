#pragma once

#include <boost/core/noncopyable.hpp>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"

namespace clgate::os {

using Path = std::filesystem::path;

inline constexpr std::size_t kLargestFile = std::size_t{64} << 20;

/// The whole file. Throws Error if it cannot be read or is larger than `largest`.
std::string read_file(const Path& path, std::size_t largest = kLargestFile);

/// The files directly in `folder` that have this extension, sorted. None if the folder does not exist.
std::vector<Path> files_in(const Path& folder, std::string_view extension);

/// Hexadecimal digits that differ for different bytes. It guards against accidents, and not against forgery.
std::string hash_of(std::string_view bytes);

/// The same for every path to one file, as far as links can be followed.
Path identity_of(const Path& path);

/// Creates the folder if need be and proves that a file can be written in it. Throws Error.
void prepare_folder(const Path& folder);

/// A file that replaces `path` at commit(), whole or not at all. A link is followed, and permissions and
/// owner are kept.
class AtomicFile : boost::noncopyable {
 public:
  explicit AtomicFile(const Path& path);
  ~AtomicFile();

  void write(std::string_view text);
  void commit();

 private:
  Path path_;
  Path draft_;
  Descriptor file_;
};

void write_file(const Path& path, std::string_view text);

/// Removes what killed processes left of their AtomicFiles. No other process may be writing in the folder.
void remove_drafts(const Path& folder);

/// A new private folder, removed with all that it holds.
class TemporaryFolder : boost::noncopyable {
 public:
  TemporaryFolder();
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace clgate::os
