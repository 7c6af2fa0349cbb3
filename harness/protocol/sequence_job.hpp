#pragma once

// What the Sequence suite and the parent tell each other, through a job's inputs and a check's facts.

#include <cstdint>
#include <set>
#include <string>

#include "protocol/messages.hpp"
#include "sequence/command.hpp"

namespace clgate::protocol {

inline constexpr const char* kSequenceRule = "Memory Model";
inline constexpr const char* kSimulator = "Oclgrind";  ///< its platform name

/// An input: a sequence in its text form, which a case runs in place of its own.
inline constexpr const char* kReplayInput = "replay";

/// An input: the second of the steady clock at which cases stop. They then report the two facts below.
inline constexpr const char* kStopAtInput = "stop at";
inline constexpr const char* kSequencesFact = "sequences";
inline constexpr const char* kCommandsFact = "commands";

/// A fact: the Position of the sequence that is running, or that failed.
inline constexpr const char* kPositionFact = "position";

/// With the seed, all that it takes to generate a sequence again.
struct Position {
  std::uint64_t index = 0;
  sequence::Capabilities capabilities;
};

/// The features that sequences on the job's device, or on it and its peer, do without.
std::set<std::string> left_out_for(const Job& job, int devices);

/// What is left out is not in the text: it comes from the job.
std::string to_text(const Position& position);
Position parse_position(const std::string& text, const Job& job);

/// The steady clock, which is the same in every process.
double steady_seconds();

}  // namespace clgate::protocol
