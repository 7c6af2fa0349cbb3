#include "os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <tuple>

#include "os/error.hpp"
#include "os/system.hpp"

namespace clgate::os {

namespace fs = std::filesystem;

std::string read_file(const Path& path, std::size_t largest) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file.is_open() || ::fstat(file.number(), &status) != 0) throw_errno("cannot read " + path.string());

  std::string text;
  if (std::cmp_less_equal(status.st_size, largest)) text.reserve(status.st_size);
  std::array<char, 65536> block{};
  while (std::max<std::size_t>(status.st_size, text.size()) <= largest) {
    const ssize_t count = ::read(file.number(), block.data(), block.size());
    if (count < 0) throw_errno("cannot read " + path.string());
    if (count == 0) return text;
    text.append(block.data(), count);
  }
  throw Error(fmt::format("{}: the file is larger than the limit of {} MiB", path.string(), largest >> 20));
}

std::vector<Path> files_in(const Path& folder, std::string_view extension) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error && error != std::errc::no_such_file_or_directory) {
    throw Error(fmt::format("cannot read the folder {}: {}", folder.string(), error.message()));
  }
  std::vector<Path> files;
  for (const auto& entry : entries) {
    if (entry.path().extension() == extension && !entry.is_directory()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::string hash_of(std::string_view bytes) { return fmt::format("{:x}", std::hash<std::string_view>()(bytes)); }

Path identity_of(const Path& path) {
  std::error_code error;
  Path real = fs::weakly_canonical(path, error);
  return error ? path : real;
}

void prepare_folder(const Path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error(fmt::format("cannot create the folder {}: {}", folder.string(), error.message()));
  try {
    AtomicFile(folder / "probe").write("probe");
  } catch (const Error&) {
    throw_errno("cannot write in the folder " + folder.string());
  }
}

AtomicFile::AtomicFile(const Path& path)
    : path_(fs::is_symlink(path) ? fs::weakly_canonical(path) : path),
      draft_(path_.parent_path() / fmt::format(".clgate-{:08x}.draft", std::random_device()())),
      file_(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (!file_.is_open()) throw_errno("cannot write " + path_.string());
  if (struct stat old{}; ::stat(path_.c_str(), &old) == 0) {
    // Only root may give a file away, and others only to a group of theirs.
    std::ignore = ::fchown(file_.number(), -1, old.st_gid);
    ::fchmod(file_.number(), old.st_mode & 0777);
    std::ignore = ::fchown(file_.number(), old.st_uid, -1);
  }
}

AtomicFile::~AtomicFile() {
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void AtomicFile::write(std::string_view text) {
  if (!write_all(file_.number(), text)) throw_errno("cannot write " + path_.string());
}

void AtomicFile::commit() {
  if (::fsync(file_.number()) != 0 || ::rename(draft_.c_str(), path_.c_str()) != 0) {
    throw_errno("cannot write " + path_.string());
  }
  draft_.clear();
}

void write_file(const Path& path, std::string_view text) {
  AtomicFile file(path);
  file.write(text);
  file.commit();
}

void remove_drafts(const Path& folder) {
  for (const Path& draft : files_in(folder, ".draft")) {
    if (draft.filename().string().starts_with(".clgate-")) ::unlink(draft.c_str());
  }
}

TemporaryFolder::TemporaryFolder() {
  const Path parent = fs::absolute(environment("TMPDIR").value_or("/tmp"));
  std::string name = parent / "clgate-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    throw_errno(fmt::format("cannot create a temporary folder in {} (TMPDIR can name another place)", parent.string()));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace clgate::os
