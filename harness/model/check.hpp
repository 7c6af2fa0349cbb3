#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "model/names.hpp"

namespace clgate::model {

enum class Kind { contract, trait, rate, limit };
constexpr auto names_of(Kind) { return std::array{"contract", "trait", "rate", "limit"}; }

/// Each profile holds all of the one before it.
enum class Profile { quick, standard, deep };
constexpr auto names_of(Profile) { return std::array{"quick", "standard", "deep"}; }

/// One entry of the catalogue. Nothing in it depends on a device.
struct CheckInfo {
  std::string id;  ///< "Suite.Check/Case"
  Kind kind = Kind::contract;
  Profile profile = Profile::standard;  ///< the smallest profile that runs it
  std::string purpose;
  std::string rule;              ///< the section of the specification; a contract with none rests on good sense
  std::string since;             ///< only in the results of releases before 2.0.0, and kept as it is
  bool per_host = false;         ///< stored per host class, and so left out by --no-timing
  bool needs_peer = false;       ///< uses a second device of the platform
  bool exhausts_memory = false;  ///< runs only with --exhaust-memory
  bool runs_alone = false;       ///< no other worker may use the device meanwhile
  bool runs_first = false;       ///< before the other timed checks of its process
  std::uint64_t bytes = 0;       ///< of a timed check: the size in its id, if it has one

  bool operator==(const CheckInfo&) const = default;
};

/// Where a crash or hang after a worker's last check is reported, whichever checks were selected.
inline constexpr std::string_view kExitCheck = "Process.ExitsCleanly";
inline CheckInfo exit_check() { return {.id = std::string(kExitCheck), .profile = Profile::quick}; }

/// "Readback", "Readback.RateHolds" and "Pinned_64MiB" of "Readback.RateHolds/Pinned_64MiB".
constexpr std::string_view suite_of(std::string_view id) { return id.substr(0, id.find('.')); }
constexpr std::string_view family_of(std::string_view id) { return id.substr(0, id.find('/')); }
constexpr std::string_view case_of(std::string_view id) {
  return id.substr(std::min(family_of(id).size() + 1, id.size()));
}

/// The suite of random sequences, and its first cases on one and on two devices, which can also replay a given one.
inline constexpr const char* kSequenceSuite = "Sequence";
inline constexpr const char* kFirstSequences = "Sequence.MatchesModel/0To63";
inline constexpr const char* kSequencesOnAllObjects = "Sequence.MatchesModelOnAllObjects";
inline constexpr const char* kFirstSequencesOnTwoDevices = "Sequence.MatchesModelOnTwoDevices/0To63";

/// The suite of the checks in the folder that --checks names.
inline constexpr const char* kOwnSuite = "Own";
constexpr bool is_own(std::string_view id) { return suite_of(id) == kOwnSuite; }

/// Whether the check may be made of sequences, which do without the features of known bugs.
constexpr bool runs_sequences(std::string_view id) { return suite_of(id) == kSequenceSuite || is_own(id); }

/// The further bugs that a run's sequences meet once they do without the features of their first failures.
inline constexpr std::string_view kNextBugFamily = "Sequence.NextBug";

/// The checks that a baseline adds whenever the Sequence suite runs. Each is the probe of an accepted failure.
inline constexpr std::string_view kProbeFamily = "Sequence.KnownBug";
constexpr bool is_probe(std::string_view id) { return family_of(id) == kProbeFamily; }

}  // namespace clgate::model
