#include "model/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <boost/nowide/convert.hpp>
#include <cctype>
#include <cmath>

#include "model/check.hpp"

namespace clgate::model {
namespace {

/// The length of the control character or XML non-character that valid UTF-8 `text` starts with, or 0.
std::size_t forbidden_prefix(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x20 || first == 0x7f) return first == '\n' || first == '\t' ? 0 : 1;
  if (first == 0xc2 && static_cast<unsigned char>(text[1]) < 0xa0) return 2;
  return text.starts_with("\xef\xbf\xbe") || text.starts_with("\xef\xbf\xbf") ? 3 : 0;
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; })) return std::string(bytes);
  return boost::nowide::narrow(boost::nowide::widen(bytes.data(), bytes.size()));
}

std::string clean_text(std::string_view bytes) {
  const std::string valid = valid_utf8(bytes);
  std::string clean;
  for (std::string_view rest = valid; !rest.empty();) {
    const std::size_t forbidden = forbidden_prefix(rest);
    clean += forbidden == 0 ? rest[0] : ' ';
    rest.remove_prefix(std::max<std::size_t>(forbidden, 1));
  }
  return clean;
}

std::string clean_line(std::string_view bytes) { return join(split(clean_text(bytes), " \t\n"), " "); }

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return upper;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string clip(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  while (limit > 0 && (static_cast<unsigned char>(text[limit]) & 0xc0) == 0x80) --limit;
  return std::string(text.substr(0, limit)) + "...";
}

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

std::string gist_of(std::string_view message) { return clip(first_line(trim(message)), 400); }

std::string join_in_prose(std::vector<std::string> parts) {
  if (parts.size() < 2) return join(parts, "");
  const std::string last = std::move(parts.back());
  parts.pop_back();
  return fmt::format("{} and {}", join(parts, ", "), last);
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+.,:/@%").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

bool matches_glob(const std::string& glob, const std::string& text) {
  // Most globs differ from a text before their first special character, and fnmatch is slow to start.
  const auto differs = std::ranges::mismatch(glob, text).in1;
  const auto is_special = [](char letter) { return letter == '*' || letter == '?' || letter == '[' || letter == '\\'; };
  if (differs != glob.end() && std::none_of(glob.begin(), differs + 1, is_special)) return false;
  return ::fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

std::vector<std::string> globs_of(std::string_view filter) { return split(filter, ":, \t\r\n"); }

bool matches_filter(std::string_view filter, const std::string& id) {
  return std::ranges::any_of(globs_of(filter), [&](const std::string& glob) {
    return glob == suite_of(id) || glob == family_of(id) || matches_glob(glob, id);
  });
}

std::string format_bytes(std::uint64_t bytes, std::string_view gap) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{}{}{}", bytes, gap, kUnits.at(unit));
}

std::string format_number(double value) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{}", value);
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 0, 9);
  return fmt::format("{:.{}f}", value, decimals);
}

std::string format_share(double share) { return fmt::format("{:.0f}%", 100 * std::abs(share)); }

std::string format_value(double value, Unit unit) { return fmt::format("{} {}", format_number(value), name_of(unit)); }

std::string count_of(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

double round_to_digits(double value, int significant_digits) {
  return std::strtod(fmt::format("{:.{}g}", value, significant_digits).c_str(), nullptr);
}

}  // namespace clgate::model
