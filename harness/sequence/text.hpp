#pragma once

// The text form of a sequence. docs/sequences.md describes it.

#include <string>
#include <string_view>
#include <vector>

#include "os/files.hpp"
#include "sequence/command.hpp"

namespace clgate::sequence {

/// The line by which a file says that it need compare no byte, and passes if its calls succeed.
inline constexpr const char* kCallsOnly = "calls-only";

/// The line by which a file asks for a rate of its commands.
inline constexpr const char* kTimed = "timed";

/// One line, such as "queue; create id=1 size=64; read id=2 buffer=1 size=64". Defaults are left out.
std::string to_text(const Sequence& sequence);

/// The same for a valid sequence, with a line for each queue and command below these lines of comment. One that
/// compares no byte gets the line kCallsOnly.
std::string to_file_text(const Sequence& sequence, const std::vector<std::string>& comments, bool is_timed = false);

/// Reads both forms. Throws Error if the text is malformed. Whether the sequence is valid is for objection_to() to say.
Sequence from_text(std::string_view text);

struct SequenceFile {
  Sequence sequence;
  std::string title;               ///< the comment before all else
  bool is_calls_only = false;      ///< it has the line kCallsOnly
  bool is_timed = false;           ///< it has the line kTimed
  std::vector<std::size_t> lines;  ///< the line of each command
};

/// Throws Error, with `origin` and the line, unless the text is a sequence that some device could run.
SequenceFile parse_file(std::string_view text, const std::string& origin);
inline SequenceFile read_file(const os::Path& file) { return parse_file(os::read_file(file), file); }

}  // namespace clgate::sequence
