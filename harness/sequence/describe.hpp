#pragma once

#include <string>
#include <vector>

#include "sequence/plan.hpp"

namespace clgate::sequence {

/// Such as "3. read 64 bytes at offset 8 of buffer 1 (non-blocking, with an event)".
std::string describe(const PlannedCall& call, const std::vector<Queue>& queues);

/// A line for each command, and an indented one for each wait between them.
std::vector<std::string> steps_of(const Sequence& sequence, const Capabilities& capabilities);

/// What a shrunk sequence is made of, without figures: "create; fill+on-sub-buffer; read; sub-buffer".
/// Each part can be left out by that name.
std::string signature_of(const Sequence& sequence);

/// What could be left out so that sequences get past the failure of this shrunk one, the likeliest first.
std::vector<std::string> suspects_in(const Sequence& shrunk);

/// Whether `sequence` has, for each command of `shrunk`, one with all of its features: it may then fail for the same
/// reason. Plain reads and writes do not count, since shrinking puts them in place of other commands.
bool has_parts_of(const Sequence& sequence, const Sequence& shrunk);

/// The C expression for a command's cl_mem_flags, cl_map_flags or cl_mem_migration_flags, and its value.
struct Flags {
  std::string text;
  std::uint64_t value = 0;
};
Flags flags_of(const CommandSpec& command);

}  // namespace clgate::sequence
