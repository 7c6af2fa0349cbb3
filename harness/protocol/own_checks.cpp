#include "protocol/own_checks.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/crc.hpp>
#include <fstream>
#include <map>
#include <set>

#include "model/text.hpp"
#include "os/error.hpp"

namespace clgate::protocol {
namespace {

namespace fs = std::filesystem;

// Patterns of file names, in lower case.
constexpr const char* kScriptNames =
    "*.sh:*.bash:*.zsh:*.ksh:*.dash:*.csh:*.tcsh:*.fish:*.bats:*.py:*.pl:*.rb:*.lua:*.tcl";
constexpr const char* kBareNamesOfDocuments =
    "readme*:licen[sc]e*:copying*:notice:notes:todo:change*:authors:*owners:*file";
constexpr const char* kMisnamedSequences = "*.seq.txt:*.seq.rtf:*.seq.doc*:*.seq.gz:*.seq ";
constexpr const char* kLibraryNames = "*.o:*.so:*.so.[0-9]*";
constexpr const char* kBackupNames = "*.bak:*.orig:*.old";

/// A file below the folder. Its mode says little: an archive loses it, and a disk of Windows gives it to every file.
struct Candidate {
  explicit Candidate(os::Path file) : path(std::move(file)) {
    std::ifstream stream(path);
    if (!stream.is_open()) throw Error(path.string() + " cannot be read; make it readable, or move it away");
    stream.read(start.data(), std::ssize(start));
    start.resize(stream.gcount());
  }

  bool is_named(const char* patterns) const {
    const std::string name = model::lower_case(path.filename().string());
    return std::ranges::any_of(model::split(patterns, ":"),
                               [&](const auto& glob) { return model::matches_glob(glob, name); });
  }
  bool is_executable() const { return (fs::status(path).permissions() & fs::perms::owner_exec) != fs::perms::none; }

  /// One for macOS or Windows counts, and then fails to start.
  bool is_binary_program() const {
    return (start.starts_with("\177ELF") && !is_named(kLibraryNames)) || start.starts_with("\xcf\xfa\xed\xfe") ||
           (start.starts_with("MZ") && is_named("*.exe"));
  }

  /// The lines that are not empty, whether the file is UTF-8 or UTF-16.
  std::vector<std::string> lines() const {
    std::string text = boost::erase_all_copy(start, model::kByteOrderMark);
    std::erase_if(text, [](char byte) { return byte == '\0' || byte == '\xff' || byte == '\xfe'; });
    return model::split(text, "\r\n");
  }

  /// Whether a #! line comes before all but comments. Rust's sources may begin with "#![".
  bool names_interpreter() const {
    for (const std::string& line : lines()) {
      const std::string_view text = model::trim(line);
      if (text.starts_with("#!")) return !text.starts_with("#![");
      if (!text.empty() && !text.starts_with('#') && !text.starts_with("//")) break;
    }
    return false;
  }

  os::Path path;
  std::string start = std::string(std::size_t{64} << 10, '\0');  ///< its first bytes
};

/// The names of the other files that scripts may source, import or run. A bare word, as in a message, names none.
std::set<std::string> words_of_scripts(const std::vector<Candidate>& files) {
  std::set<std::string> words;
  for (const Candidate& file : files) {
    if (!file.names_interpreter() && !file.is_named(kScriptNames)) continue;
    for (const std::string& line : file.lines()) {
      const std::vector<std::string> parts = model::split(line, " \t\"'`\\;,(){}<>|&=");
      for (const std::string& word : parts) {
        if (word.starts_with('#')) break;
        if (parts[0] == "import" || parts[0] == "from") words.insert(word.substr(word.rfind('.') + 1) + ".py");
        if (word.find_first_of("./") == std::string::npos && parts[0] != "." && parts[0] != "source") continue;
        for (const std::string& name : model::split(word, "/")) {
          if (name != file.path.filename()) words.insert(name);
        }
      }
    }
  }
  return words;
}

bool holds_sequence(const Candidate& file) {
  try {
    sequence::parse_file(file.start, "");
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Why a file that is meant as a check cannot run, and the remedy. Empty for one that can, and for any other file.
std::string fault_of(const Candidate& file) {
  const bool has_interpreter = file.names_interpreter();
  const std::string word = model::shell_word(file.path.string());
  if (has_interpreter && !file.start.starts_with("#!")) {
    if (file.start.find('\0') < 4) return "is saved as UTF-16; save it as UTF-8 without a byte-order mark";
    if (file.start.starts_with(model::kByteOrderMark))
      return "begins with a byte-order mark; save it as UTF-8 without one";
    return "has something before its #!; make #! the first two characters of the file";
  }
  if (has_interpreter && file.start.find('\r') < file.start.find('\n'))
    return "has lines that end in CR, as on Windows; save it with LF, or run dos2unix " + word;
  if (has_interpreter || file.is_binary_program())
    return file.is_executable() ? "" : "is not executable; run chmod +x " + word;
  if (file.is_named(kMisnamedSequences) || holds_sequence(file))
    return "looks like a sequence; rename it to end in .seq";
  const bool is_bare_text =
      !file.path.has_extension() && !file.is_named(kBareNamesOfDocuments) && file.start.find('\0') == std::string::npos;
  if (!file.is_executable() || !(file.is_named(kScriptNames) || is_bare_text)) return "";
  return "is executable, and is no program; begin it with #! and its interpreter, or if it is no check run chmod -x " +
         word;
}

/// Those of subfolders too, but not hidden files, editors' copies, or the results of a run.
std::vector<Candidate> files_below(const os::Path& folder) {
  constexpr int kDeepest = 4;  // links may form a loop
  std::vector<Candidate> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink, error), end;
       entry != end; entry.increment(error)) {
    const os::Path& path = entry->path();
    const std::string name = path.filename();
    const bool is_hidden = name.starts_with('.') || name.ends_with('~');
    if (is_hidden || entry.depth() == kDeepest || ::access(path.c_str(), R_OK) != 0 ||
        fs::exists(path / "results.json") || fs::exists(path / "journal.jsonl"))
      entry.disable_recursion_pending();
    if (is_hidden || (entry.depth() > 0 && ::access(path.c_str(), R_OK) != 0)) continue;
    if (fs::is_regular_file(path)) {
      files.emplace_back(path);
    } else if (entry.depth() == 0 && !fs::is_directory(path)) {
      throw Error(path.string() + " is no file, or a link to none");
    }
  }
  if (error) throw Error(fmt::format("--checks {}: {}", folder.string(), error.message()));
  return files;
}

OwnCheck check_of(const os::Path& file, bool is_sequence) {
  const std::string name = is_sequence ? file.stem() : file.filename();
  check_own_name(name, file);
  OwnCheck check{{.id = fmt::format("{}.{}", model::kOwnSuite, name),
                  .profile = model::Profile::quick,
                  .purpose = fmt::format("The program {} exits with 0", name),
                  .runs_alone = !is_sequence},
                 fs::absolute(file)};
  if (!is_sequence) return check;
  const sequence::SequenceFile& read = check.commands.emplace(sequence::read_file(file));
  check.info.needs_peer = device_count(read.sequence.queues) > 1;
  check.info.purpose = read.title.empty() ? "The commands deliver the bytes that a host model gives" : read.title;
  return check;
}

/// Its id changes with the commands, since the rate of other commands says nothing about the driver.
OwnCheck rate_of(OwnCheck check) {
  const std::string commands = to_text(check.commands.value().sequence);
  boost::crc_32_type sum;  // baselines store the id, so it must be the same in every build
  sum.process_bytes(commands.data(), commands.size());
  check.info.id += fmt::format("/Rate_{:08x}", sum.checksum());
  check.info.kind = model::Kind::rate;
  check.info.per_host = true;
  check.info.purpose = fmt::format("The commands of {} run as fast as they did", check.file.filename().string());
  return check;
}

}  // namespace

void check_own_name(const std::string& name, const os::Path& file) {
  if (model::matches_glob("*[!A-Za-z0-9_.+-]*", name))
    throw Error(file.string() + ": the name of a check may have only letters, digits and _ . + -");
}

std::vector<OwnCheck> own_checks_in(const os::Path& folder) {
  const std::vector<Candidate> files = files_below(folder);
  const std::set<std::string> used = words_of_scripts(files);
  std::map<std::string, OwnCheck> by_id;
  for (const Candidate& file : files) {
    const os::Path relative = file.path.lexically_relative(folder);
    const bool is_helper = std::ranges::any_of(relative, [&](const os::Path& part) { return used.contains(part); });
    const bool is_sequence = file.is_named("*.seq");
    const bool is_program = file.is_executable() && (file.is_binary_program() || file.names_interpreter());
    if (relative.has_parent_path()) {
      if (!is_sequence && (!is_program || is_helper)) continue;
      throw Error(
          fmt::format("{} is in a subfolder, where no check is run; move it to {}, or if it is no check begin the "
                      "subfolder's name with a dot",
                      file.path.string(), folder.string()));
    }
    const std::string fault = is_sequence ? "" : fault_of(file);
    // An executable script that another one runs is a check too, so it must be sound.
    if (!fault.empty() && (is_program || !(is_helper || file.is_named(kBackupNames))))
      throw Error(fmt::format("{} {}", file.path.string(), fault));
    if (!is_sequence && !is_program) continue;
    const OwnCheck check = check_of(file.path, is_sequence);
    if (const auto [first, is_new] = by_id.emplace(check.info.id, check); !is_new) {
      throw Error(fmt::format("--checks {}: {} and {} would both be {}", folder.string(), relative.string(),
                              first->second.file.filename().string(), check.info.id));
    }
    if (check.commands && check.commands->is_timed) {
      const OwnCheck rate = rate_of(check);
      by_id.emplace(rate.info.id, rate);
    }
  }
  if (by_id.empty())
    throw Error(fmt::format("--checks {}: the folder has no program and no .seq file", folder.string()));
  std::vector<OwnCheck> checks;
  checks.reserve(by_id.size());
  for (auto& [id, check] : by_id) checks.push_back(std::move(check));
  return checks;
}

}  // namespace clgate::protocol
