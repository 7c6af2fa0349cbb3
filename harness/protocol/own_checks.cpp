#include "protocol/own_checks.hpp"

#include <fmt/format.h>

#include <fstream>
#include <map>

#include "model/text.hpp"
#include "os/error.hpp"
#include "sequence/text.hpp"

namespace clgate::protocol {
namespace {

namespace fs = std::filesystem;

/// The mode of a file says too little: an archive loses it, and a disk of Windows gives it to every file.
bool looks_like_program(const os::Path& file) {
  std::ifstream stream(file);
  std::string start(4, '\0');
  if (!stream.is_open()) throw Error(file.string() + " cannot be read");
  stream.read(start.data(), std::ssize(start));
  return start.starts_with("#!") || start == "\177ELF";
}

std::optional<OwnCheck> check_in(const os::Path& file) {
  const bool is_sequence = model::lower_case(file.extension().string()) == ".seq";
  const bool is_executable = (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none;
  if (!is_sequence && !looks_like_program(file)) {
    if (!is_executable || file.has_extension()) return std::nullopt;
    throw Error(file.string() + " is executable, and is no program: a script must begin with #! and its interpreter");
  }
  if (!is_sequence && !is_executable)
    throw Error(fmt::format("{} is not executable; run chmod +x {}", file.string(), model::shell_word(file.string())));
  const std::string name = is_sequence ? file.stem() : file.filename();
  if (model::matches_glob("*[!A-Za-z0-9_.+-]*", name))
    throw Error(file.string() + ": the name of a check may have only letters, digits and _ . + -");

  OwnCheck check{{.id = fmt::format("{}.{}", model::kOwnSuite, name),
                  .profile = model::Profile::quick,
                  .purpose = fmt::format("The program {} exits with 0", name),
                  .runs_alone = !is_sequence},
                 fs::absolute(file)};
  if (!is_sequence) return check;
  const sequence::SequenceFile read = sequence::read_file(file);
  check.sequence = read.sequence;
  check.info.needs_peer = device_count(read.sequence.queues) > 1;
  check.info.purpose = read.title.empty() ? "The commands deliver the bytes that a host model gives" : read.title;
  return check;
}

}  // namespace

std::vector<OwnCheck> own_checks_in(const os::Path& folder) {
  std::map<std::string, OwnCheck> by_id;
  std::error_code error;
  for (const os::Path& file : fs::directory_iterator(folder, error)) {
    const std::string name = file.filename();
    if (name.starts_with('.') || name.ends_with('~') || fs::is_directory(file)) continue;
    if (!fs::is_regular_file(file)) throw Error(file.string() + " is no file, or a link to none");
    const std::optional<OwnCheck> check = check_in(file);
    if (check && !by_id.emplace(check->info.id, *check).second) {
      throw Error(fmt::format("--checks {}: {} and {} would both be {}", folder.string(), name,
                              by_id.at(check->info.id).file.filename().string(), check->info.id));
    }
  }
  if (error) throw Error(fmt::format("--checks {}: {}", folder.string(), error.message()));
  if (by_id.empty())
    throw Error(fmt::format("--checks {}: the folder has no program and no .seq file", folder.string()));
  std::vector<OwnCheck> checks;
  checks.reserve(by_id.size());
  for (auto& [id, check] : by_id) checks.push_back(std::move(check));
  return checks;
}

}  // namespace clgate::protocol
