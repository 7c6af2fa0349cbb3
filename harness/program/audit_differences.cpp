#include "program/audit_differences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>

#include "model/text.hpp"

namespace clgate::program::audit {
namespace {

/// Reads lines with their line feeds. A very long one comes in parts, so that a file of any size can be read.
class LineParts {
 public:
  explicit LineParts(const os::Path& path) : file_(path, std::ios::binary) {}

  /// Empty at the end.
  const std::string& next() {
    constexpr std::size_t kLongest = 1 << 16;
    part_.clear();
    for (int letter = 0; letter != '\n' && part_.size() < kLongest && (letter = file_.rdbuf()->sbumpc()) != EOF;)
      part_ += static_cast<char>(letter);
    return part_;
  }

 private:
  std::ifstream file_;
  std::string part_;
};

bool is_text(const std::string& part) { return model::clean_text(part) == part; }

std::string excerpt(const std::string& part, std::size_t column) {
  if (part.empty()) return "nothing";
  const std::size_t start = column > 50 ? column - 30 : 0;
  return fmt::format("\"{}{}\"", start > 0 ? "..." : "", model::clip(model::clean_line(part.substr(start)), 70));
}

std::optional<std::string> file_difference(const os::Path& plain, const os::Path& other, const std::string& name) {
  if (!exists(other)) return name + " was not written";
  LineParts plain_parts(plain);
  LineParts other_parts(other);
  for (std::size_t line = 1, offset = 0;;) {
    const std::string& expected = plain_parts.next();
    const std::string& found = other_parts.next();
    if (expected != found) {
      const auto column = static_cast<std::size_t>(std::ranges::mismatch(expected, found).in1 - expected.begin());
      if (!is_text(expected) || !is_text(found)) return fmt::format("{} differs at byte {}", name, offset + column + 1);
      return fmt::format("line {} of {} is {} instead of {}", line, name, excerpt(found, column),
                         excerpt(expected, column));
    }
    if (expected.empty()) return std::nullopt;
    offset += expected.size();
    if (expected.back() == '\n') ++line;
  }
}

bool has_all_lines(const os::Path& plain, const os::Path& other) {
  LineParts plain_parts(plain);
  LineParts other_parts(other);
  for (std::string expected; !(expected = plain_parts.next()).empty();) {
    for (std::string found; (found = other_parts.next()) != expected;) {
      if (found.empty()) return false;
    }
  }
  return true;
}

/// A shell gives the signal that ended its command as a status. The signals of an abort or a trap are not among these.
bool is_fault(const os::Ending& ending) {
  return std::ranges::any_of(std::array{SIGSEGV, SIGBUS, SIGFPE},
                             [&](int signal) { return ending.signal == signal || ending.status == 128 + signal; });
}

}  // namespace

std::string ending_in_words(const os::Ending& ending) {
  return ending.signal != 0 ? os::signal_name(ending.signal) : fmt::format("status {}", ending.status);
}

std::optional<std::string> compared_difference(const Run& plain, const Run& run,
                                               const std::vector<std::string>& compared) {
  for (std::size_t index = 0; index < compared.size(); ++index) {
    if (auto found = file_difference(plain.file(index), run.file(index), model::clean_line(compared[index])))
      return found;
  }
  return std::nullopt;
}

std::optional<std::string> difference(const Run& plain, const Run& run, const std::vector<std::string>& compared) {
  if (run.is_overdue) return "the program did not end";
  if (run.ending.signal != plain.ending.signal || run.ending.status != plain.ending.status) {
    return fmt::format("the program ends with {} instead of {}", ending_in_words(run.ending),
                       ending_in_words(plain.ending));
  }
  if (auto found = file_difference(plain.out(), run.out(), "the standard output")) return found;
  return compared_difference(plain, run, compared);
}

std::optional<std::string> mishandling(const Run& plain, const Run& run, const std::vector<std::string>& compared) {
  // A driver may crash while the program exits with its error, and a script may drop the status.
  if (run.notes.has(Note::Kind::stopped)) return std::nullopt;
  if (is_fault(run.ending)) return difference(plain, run, compared);
  if (!run.ending.is_clean() || !run.notes.has(Note::Kind::went_on)) return std::nullopt;
  if (has_all_lines(plain.out(), run.out())) return compared_difference(plain, run, compared);
  return difference(plain, run, compared);
}

}  // namespace clgate::program::audit
