#include "program/audit_compared.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <thread>

#include "os/error.hpp"

namespace clgate::program::audit {
namespace {

/// The file keeps its links and its owner, unless it may not be written.
void copy_over(const os::Path& from, const os::Path& to) {
  std::error_code error;
  if (copy_file(from, to, std::filesystem::copy_options::overwrite_existing, error)) return;
  if (error == std::errc::permission_denied && remove(to, error)) copy_file(from, to, error);
  if (error) throw Error(fmt::format("cannot write {}: {}", to.string(), error.message()));
}

}  // namespace

ComparedFile::ComparedFile(os::Path path, os::Path original) : path_(std::move(path)), original_(std::move(original)) {
  before_run_ = stamp();
  if (!before_run_) return;
  if (!is_regular_file(path_)) throw Error(fmt::format("--compare takes a plain file, and {} is none", path_.string()));
  std::error_code error;
  if (!copy_file(path_, original_, error))
    throw Error(fmt::format("cannot keep a copy of {}: {}", path_.string(), error.message()));
  original_time_ = last_write_time(path_);
}

std::optional<ComparedFile::Stamp> ComparedFile::stamp() const {
  struct stat now {};
  if (::stat(path_.c_str(), &now) != 0) return std::nullopt;
  return Stamp{now.st_ino, now.st_mtim.tv_sec, now.st_mtim.tv_nsec, now.st_ctim.tv_sec, now.st_ctim.tv_nsec};
}

void ComparedFile::restore() {
  if (stamp() == before_run_) return;
  if (original_time_) {
    copy_over(original_, path_);
    std::error_code not_ours;
    last_write_time(path_, *original_time_, not_ours);
  } else if (is_regular_file(path_)) {
    // One of our runs made it, perhaps through a link of the user's.
    remove(canonical(path_));
  }
  before_run_ = stamp();
}

void ComparedFile::prepare_for_run() {
  using namespace std::chrono_literals;
  restore();
  // Some file systems count in whole seconds, so there a write must come later than that to show.
  const bool is_coarse = before_run_ && std::get<4>(*before_run_) == 0;
  if (is_coarse && original_time_ && abs(std::chrono::file_clock::now() - *original_time_) < 2s)
    std::this_thread::sleep_for(2s);
}

void ComparedFile::collect(const os::Path& copy) const {
  if (stamp() != before_run_ && is_regular_file(path_)) copy_over(path_, copy);
}

void ComparedFile::leave_with(const os::Path& result) {
  if (exists(result)) return copy_over(result, path_);
  if (original_time_) restore();
}

}  // namespace clgate::program::audit
