#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/curve.hpp"
#include "model/names.hpp"

namespace clgate::model {

/// A percentage is one speed as a share of another.
enum class Unit { gigabytes_per_second, microseconds, percent };
constexpr auto names_of(Unit) { return std::array{"GB/s", "us", "%"}; }

/// What one process measured: medians over its repeats.
struct Sample {
  double value = 0;                      ///< on the wall clock, in the measurement's unit
  std::optional<double> event_value;     ///< by the driver's events, START to END
  std::optional<double> host_ratio;      ///< speed as a multiple of that of an interleaved host copy of the same size
  std::optional<double> start_delay_us;  ///< SUBMIT to START
  std::optional<double> link_ratio;      ///< as `host_ratio`, of a kernel that moves as many bytes over the link
  std::optional<double> store_ratio;     ///< as `host_ratio`, of the host's streaming stores

  bool operator==(const Sample&) const = default;
};

struct Measurement {
  Unit unit = Unit::gigabytes_per_second;
  std::uint64_t bytes = 0;  ///< moved by one timed operation
  Curve curve;
  bool blocking = true;         ///< false for a transfer whose call does not wait
  bool overhead = false;        ///< it takes little more than the fixed cost of a command
  std::string series;           ///< the plot that it is a point of, such as "read, pinned"; empty for a lone figure
  bool host_bound = false;      ///< the host's own copying is the bottleneck
  bool host_mimics = false;     ///< the host's copy takes a kernel's own steps, and is no plain pass over memory
  std::vector<Sample> samples;  ///< one a process
  std::vector<Sample> against;  ///< with --against: the other driver's, each taken beside the sample of its index

  // These follow from the device and are not stored. placed_on() fills them in for the judge.
  bool link_bound = false;  ///< the link to the device is a bottleneck; a staged read is also bound by the host
  bool on_cpu = false;      ///< the device is the host's own processor

  bool operator==(const Measurement&) const = default;
};

/// Which legal choice the driver makes.
struct Trait {
  std::string value;           ///< short and stable, such as "lazy"
  std::string evidence;        ///< such as "NVML"; values are compared only on the same evidence
  std::string meaning;         ///< in plain words, such as "buffers get their memory at first use"
  std::vector<double> ratios;  ///< for a trait that rests on timing: the ratio that decided it, one a process
  bool unanimous = true;       ///< every process gave this value

  bool rests_on_timing() const { return !ratios.empty(); }
  bool operator==(const Trait&) const = default;
};

enum class Outcome {
  completed,     ///< ran to its end, and no assertion failed
  violated,      ///< the driver broke a contract or a limit, or a valid call failed
  unsupported,   ///< the device lacks the feature
  inconclusive,  ///< too little memory or evidence, or the run stopped first
  broken,        ///< a crash, a hang or a fault of the harness
};
constexpr auto names_of(Outcome) {
  return std::array{"completed", "violated", "unsupported", "inconclusive", "broken"};
}

/// How a check failed, as far as clgate acts on it. The signature tells failures of one kind apart.
enum class Symptom {
  none,           ///< it did not fail, or the driver gave a wrong result
  wrong_refusal,  ///< an invalid call was taken, or gave the wrong error
  failed_call,    ///< a valid call returned an error
  crash,          ///< the worker ended by itself, or had to be ended for another reason than its deadline
  hang,
};
constexpr auto names_of(Symptom) { return std::array{"none", "wrong refusal", "failed call", "crash", "hang"}; }

/// The few commands that a failed random sequence shrank to.
struct ShrunkFailure {
  std::string features;          ///< what they are made of: "create; fill+on-sub-buffer; read; sub-buffer"
  std::string avoid;             ///< the part to leave out of sequences, so that they get past this bug
  std::string commands;          ///< in their text form
  bool is_intermittent = false;  ///< they do not fail every time

  bool operator==(const ShrunkFailure&) const = default;
};

/// Where the first and the last wrong byte lie among those that were compared.
struct WrongBytes {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t size = 1;

  bool operator==(const WrongBytes&) const = default;
};

/// What a check saw, before any judging.
struct Observation {
  Outcome outcome = Outcome::completed;
  std::string detail;     ///< for people; may have several lines
  std::string signature;  ///< how it failed, free of figures: the same fault gives the same signature
  bool suspect = false;   ///< a violation that rests on timing, and counts only if fresh processes repeat it
  int processes = 1;      ///< how many it draws on
  std::optional<Trait> trait;
  std::optional<Measurement> measurement;
  std::map<std::string, std::string> facts;  ///< side findings, such as "throttling"
  std::string topic;         ///< what a failure is about, such as "an empty map"; those of one topic are one bug
  bool external = false;     ///< an option, the host or our environment may be the cause, as `detail` says first
  bool lost_device = false;  ///< the device stopped working
  std::vector<std::string> left_out;  ///< what it did without, such as features of generated sequences
  std::optional<ShrunkFailure> shrunk;
  Symptom symptom = Symptom::none;
  std::string call;        ///< the OpenCL function that crashed, hung, or failed although it was valid
  std::string error;       ///< what a call returned that it should not have, such as "CL_OUT_OF_RESOURCES"
  bool not_run = false;    ///< a known failure kept the check from being run
  bool ended_run = false;  ///< the machine locked up, or clgate was killed, while the check ran
  std::optional<WrongBytes> wrong_bytes;
  std::set<std::string> met;      ///< the features of known bugs that the check used, or stopped at
  std::size_t recorded_step = 0;  ///< if its calls were recorded: the step that shows the failure, or 0 for none

  bool operator==(const Observation&) const = default;
};

/// The fact under which a check reports the link that it read under load.
inline constexpr const char* kLinkFact = "link under load";

/// The fact under which the parent says that a failure did not repeat alone in a fresh process.
inline constexpr const char* kRepeatFact = "repeats";

/// The fact under which the parent names the later check that failed because of this one.
inline constexpr const char* kVictimFact = "victim";

}  // namespace clgate::model
