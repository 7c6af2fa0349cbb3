#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/observation.hpp"

namespace clgate::model {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Bytes that are not UTF-8 become the replacement character.
std::string valid_utf8(std::string_view bytes);

/// Valid UTF-8 that is legal in XML and harmless on a terminal. Tabs and line feeds stay.
std::string clean_text(std::string_view bytes);

/// The same, on one line and trimmed: for names and versions.
std::string clean_line(std::string_view bytes);

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, std::string_view separators);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// At most `limit` bytes and an ellipsis, cut between characters.
std::string clip(std::string_view text, std::size_t limit);

std::string first_line(std::string_view text);

/// The first line of a message, at a length that a report can show.
std::string gist_of(std::string_view message);

/// "a, b and c"
std::string join_in_prose(std::vector<std::string> parts);

/// `word` as one argument for a POSIX shell.
std::string shell_word(std::string_view word);

/// Shell-style matching, with `*`, `?` and `[...]`.
bool matches_glob(const std::string& glob, const std::string& text);

/// Globs parted by ':' or ','. One that names a whole suite or check takes all of its cases.
bool matches_filter(std::string_view filter, const std::string& id);
std::vector<std::string> globs_of(std::string_view filter);

/// "64 MiB", or with an empty gap "64MiB". Sizes that are no whole number of KiB are given in bytes.
std::string format_bytes(std::uint64_t bytes, std::string_view gap = " ");

/// Three significant digits and no exponent: "46.2", "0.815", "2717".
std::string format_number(double value);

/// "16%", of 0.16 or -0.16.
std::string format_share(double share);

/// "46.2 GB/s"
std::string format_value(double value, Unit unit);

/// "1 process", "3 processes"
std::string count_of(std::size_t count, std::string_view one, std::string_view many);

double round_to_digits(double value, int significant_digits);

}  // namespace clgate::model
