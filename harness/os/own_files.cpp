#include "os/own_files.hpp"

#include <fmt/format.h>

#include <fstream>
#include <vector>

#include "os/error.hpp"
#include "os/system.hpp"

namespace clgate::os {
namespace {

/// Each line has a file's hash, a blank and its name.
constexpr const char* kList = ".clgate-files";
constexpr std::string_view kHashOfFolder = "folder";

Path numbered(const Path& name, int number) {
  if (number == 1) return name;
  return name.parent_path() / fmt::format("{}-{}{}", name.stem().string(), number, name.extension().string());
}

std::filesystem::file_status status_of(const Path& path) {
  std::error_code unreachable;
  return symlink_status(path, unreachable);
}

/// Empty if it cannot be read. A trace can be far larger than any file that clgate parses.
std::string hash_of_file(const Path& path) {
  try {
    return hash_of(read_file(path, SIZE_MAX));
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

OwnFiles::OwnFiles(Path folder) : folder_(std::move(folder)) {
  if (folder_.empty()) return;
  std::vector<Path> unchanged{folder_ / kList};
  std::ifstream lines(folder_ / kList);
  for (std::string hash, name; std::getline(lines, hash, ' ') && std::getline(lines, name);) {
    const Path path = folder_ / name;
    if (is_directory(status_of(path)) ? hash == kHashOfFolder : hash == hash_of_file(path)) unchanged.push_back(path);
  }
  // A folder goes after its files, and stays if the user has put one in it.
  std::error_code not_empty;
  for (auto path = unchanged.rbegin(); path != unchanged.rend(); ++path) remove(*path, not_empty);
}

bool OwnFiles::list(const Path& name, std::string_view hash) {
  return !(std::ofstream(folder_ / kList, std::ios::app) << hash << ' ' << name.string() << '\n' << std::flush).fail();
}

/// Takes another name if a file has this one.
Path OwnFiles::make_folder(const Path& name) {
  if (name.empty()) return name;
  const Path parent = make_folder(name.parent_path());
  for (int number = 1;; ++number) {
    Path free = numbered(parent / name.filename(), number);
    std::error_code error;
    if (create_directory(folder_ / free, error)) list(free, kHashOfFolder);
    if (is_directory(folder_ / free, error) || !exists(status_of(folder_ / free))) return free;
  }
}

Path OwnFiles::write(const std::function<Path(int)>& name_of, std::string_view text) {
  if (folder_.empty()) return {};
  const std::lock_guard lock(mutex_);
  const Path parent = make_folder(name_of(1).parent_path());
  Path name;
  for (int number = 1; name.empty() || exists(status_of(folder_ / name)); ++number)
    name = parent / name_of(number).filename();
  if (list(name, hash_of(text)) && std::ofstream(folder_ / name) << text << std::flush) return name;
  std::error_code absent;
  remove(folder_ / name, absent);
  return {};
}

Path OwnFiles::write(const Path& name, std::string_view text) {
  return write([&](int number) { return numbered(name, number); }, text);
}

}  // namespace clgate::os
