#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/check.hpp"
#include "model/device.hpp"
#include "model/observation.hpp"
#include "model/options.hpp"

namespace clgate::model {

enum class Verdict { pass, fail, error, known, skip, inconclusive };
constexpr auto names_of(Verdict) { return std::array{"pass", "fail", "error", "known", "skip", "inconclusive"}; }

constexpr bool is_red(Verdict verdict) { return verdict == Verdict::fail || verdict == Verdict::error; }

/// A measurement against its baseline. Shares are fractions of the baseline's speed.
struct Comparison {
  double baseline = 0;      ///< in the measurement's unit
  double slowdown = 0;      ///< negative if it got faster
  double tolerance = 0;     ///< a smaller slowdown never fails
  double detectable = 0;    ///< the smallest slowdown of its curve that this run could have seen
  double spread = 0;        ///< between the baseline's processes: the standard deviation of the logarithm
  double ratio_spread = 0;  ///< the same for the ratio to its witnesses

  bool operator==(const Comparison&) const = default;
};

/// What the judge made of an observation.
struct Judgement {
  Verdict verdict = Verdict::pass;
  std::string message;  ///< says why, the gist on its first line; may be empty for a pass
  std::string cause;    ///< for anything but a plain pass: the reason, free of figures, by which results are grouped
  std::optional<Comparison> comparison;
  std::string bug;             ///< names the one bug, fix or change that this result is part of, if that can be told
  std::string inherited_from;  ///< the older release whose list excuses it, if the driver's own is not listed

  bool operator==(const Judgement&) const = default;
};

/// Causes that reports and commands act on.
inline constexpr const char* kCauseNoBaseline = "no baseline";
inline constexpr const char* kCauseSlower = "slower than the baseline";
inline constexpr const char* kCauseFaster = "faster than the baseline";
inline constexpr const char* kCauseCreeping = "small losses have added up";
inline constexpr const char* kCauseTraitChanged = "trait changed";
inline constexpr const char* kCauseUnsupported = "no longer supported";
inline constexpr const char* kCauseEvidenceLost = "a recorded trait has lost its evidence";
inline constexpr const char* kCauseFixed = "a known failure now passes";
inline constexpr const char* kCauseNoisy = "too noisy";
inline constexpr const char* kCauseOtherHost = "another host";
inline constexpr const char* kCauseHostMoved = "too noisy, or another host";

struct CheckResult {
  CheckInfo info;
  Observation observation;
  Judgement judgement;
  double seconds = 0;
  std::string rerun;               ///< the command that runs it again; for a red result
  std::string reproducer;          ///< a file in the output folder that shows the failure
  std::vector<std::string> files;  ///< further ones: the driver's output, the trace of the calls, the sequence

  bool operator==(const CheckResult&) const = default;
};

/// What the judge said of a check, else what the check said itself.
const std::string& message_of(const CheckResult& check);

/// The reason by which results are grouped.
std::string cause_of(const CheckResult& check);

/// The verdict on one curve, or on the overhead of all commands. Shares are fractions of the baseline's speed.
struct CurveResult {
  std::string name;
  std::optional<Curve> curve;  ///< nothing for the overhead
  Verdict verdict = Verdict::pass;
  std::string cause;
  std::string message;  ///< why it is inconclusive
  double slowdown = 0;  ///< over all its sizes, less what the witnesses explain
  double tolerance = 0;
  double detectable = 0;  ///< a slowdown this large is ruled out

  bool operator==(const CurveResult&) const = default;
};

/// What the rates that failed for one cause have to say together.
struct Story {
  std::string subject;   ///< "Readback, pinned memory"
  std::string headline;  ///< "16% slower at every size from 1 MiB (tolerance 10%)"
  std::vector<std::string> lines;
  std::vector<std::string> checks;  ///< their ids, the most telling first
  std::string rerun;

  bool operator==(const Story&) const = default;
};

enum class CliffKind { events_only, host, driver };
constexpr auto names_of(CliffKind) { return std::array{"events only", "host", "driver"}; }

/// A place where the rate of a series falls as the size grows. Rates are in GB/s, on the clock that shows the fall.
struct Cliff {
  std::string series;
  CliffKind kind = CliffKind::driver;
  std::uint64_t from_bytes = 0;
  std::uint64_t to_bytes = 0;
  double from_rate = 0;
  double to_rate = 0;

  bool operator==(const Cliff&) const = default;
};

/// A failure that belongs to no check: a driver that crashed in discovery, a vanished card, a missing baseline.
struct Problem {
  std::string id;  ///< such as "Run.ExpectedDevices"
  Verdict verdict = Verdict::fail;
  std::string message;

  bool operator==(const Problem&) const = default;
};

/// The `baseline` of a device in a comparison.
inline constexpr const char* kOldResults = "the old results";

/// The id of the problem that a strict run has without a baseline.
inline constexpr const char* kMissingBaseline = "Run.Baseline";

/// The id of the problem of a run that was stopped, or is still going.
inline constexpr const char* kUnfinished = "Run.Finished";

/// The id of the remark on a card that has taken the place of another.
inline constexpr const char* kReplacedCard = "Compare.SameCard";

/// The id of the problem of shards that were put together without all of them.
inline constexpr const char* kMissingShard = "Run.Shards";

/// Why a run cannot vouch for a device.
struct Doubt {
  std::string text;
  std::string cause;  ///< that of the curves that could not be judged; empty if the doubt is not about curves

  bool operator==(const Doubt&) const = default;
};

/// What the results of a large fleet keep in place of most checks of a card.
struct Unlisted {
  struct Group {
    Verdict verdict = Verdict::pass;
    std::string cause;
    std::size_t count = 0;

    bool operator==(const Group&) const = default;
  };

  std::vector<Group> groups;
  std::size_t judged = 0;     ///< of those
  std::vector<Doubt> doubts;  ///< about the card with all its checks

  bool operator==(const Unlisted&) const = default;
};

struct DeviceResult {
  DeviceInfo device;
  std::string host_class;
  std::string baseline;              ///< the file that it was judged against; empty if there was none
  std::vector<std::string> changes;  ///< since the baseline, such as "link Gen5 x16 -> Gen4 x16"
  std::vector<Problem> problems;
  std::vector<CheckResult> checks;
  std::vector<Cliff> cliffs;
  std::vector<CurveResult> curves;
  std::vector<Story> stories;
  bool driver_changed = false;  ///< the baseline, or its rates, are of another release
  bool is_shard = false;        ///< other shards have the rest of its checks
  std::optional<Unlisted> unlisted;

  std::span<const Unlisted::Group> unlisted_groups() const {
    return unlisted ? std::span(unlisted->groups) : std::span<const Unlisted::Group>();
  }

  bool operator==(const DeviceResult&) const = default;
};

/// One run on one host.
struct HostRun {
  std::string host;
  std::string kernel;
  std::string version;  ///< of clgate
  std::string started;  ///< UTC, "2026-01-31T12:00:00Z"
  double seconds = 0;
  Options options;
  std::vector<std::string> notes;  ///< worth saying, though nothing failed
  std::vector<Problem> problems;   ///< a run that was stopped, or is still going, has "Run.Finished" here
  std::vector<DeviceResult> devices;

  bool operator==(const HostRun&) const = default;
};

/// A card that is slower than its peers in a fleet.
struct Outlier {
  std::string host;
  std::string device;
  std::string check;  ///< of a curve, its largest rate
  double ratio = 0;   ///< its speed over the median of its peers
  std::string curve;

  bool operator==(const Outlier&) const = default;
};

struct Results {
  std::vector<HostRun> runs;
  std::vector<Outlier> outliers;

  bool operator==(const Results&) const = default;
};

}  // namespace clgate::model
