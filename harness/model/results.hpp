#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/check.hpp"
#include "model/device.hpp"
#include "model/observation.hpp"
#include "model/options.hpp"
#include "model/verdict.hpp"

namespace clgate::model {

struct CheckResult {
  CheckInfo info;
  Observation observation;
  Judgement judgement;
  double seconds = 0;
  std::string rerun;               ///< the command that runs it again; for a red result
  std::string reproducer;          ///< a file in the output folder that shows the failure
  std::vector<std::string> files;  ///< further ones: the driver's output, the trace of the calls, the sequence
  std::string why_no_reproducer;
  std::set<std::string> cells;  ///< of a failure: the commands on objects that are to blame, as cell_name() gives them
  std::set<std::string> calls;  ///< with --trace: the OpenCL functions that it called

  bool operator==(const CheckResult&) const = default;
};

/// The verdict on one curve, or on the overhead of all commands. Shares are fractions of the baseline's speed.
struct CurveResult {
  std::string name;
  std::optional<Curve> curve;  ///< nothing for the overhead
  Verdict verdict = Verdict::pass;
  Cause cause = Cause::none;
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
  std::string filter;               ///< selects them for `rerun`; not stored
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

/// The ids of problems that commands act on.
inline constexpr const char* kUnfinished = "Run.Finished";           ///< the run was stopped, or is still going
inline constexpr const char* kUnreadable = "Fleet.ResultsReadable";  ///< of a file in a merge; its run has no host
inline constexpr const char* kFailedFast = "Run.FailFast";
inline constexpr const char* kMissingShard = "Run.Shards";
inline constexpr const char* kReplacedCard = "Compare.SameCard";

/// Whether a problem says only what a run made of its own reference. Before 2.0.0, a missing baseline was one.
inline bool is_about_reference(const Problem& problem) {
  return problem.id == "Run.Baseline" || suite_of(problem.id) == "Compare";
}

/// What the results of a large fleet keep in place of most checks of a card.
struct Unlisted {
  struct Group {
    Verdict verdict = Verdict::pass;
    Cause cause = Cause::none;
    std::string reason;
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
  std::string baseline;              ///< names what it was judged against; empty if there was nothing
  std::vector<std::string> changes;  ///< since the baseline, such as "link Gen5 x16 -> Gen4 x16"
  std::vector<Problem> problems;
  std::vector<CheckResult> checks;
  std::vector<Cliff> cliffs;
  std::vector<CurveResult> curves;
  std::vector<Story> stories;
  bool driver_changed = false;  ///< the baseline, or its rates, are of another release or build
  bool is_shard = false;        ///< other shards have the rest of its checks
  std::optional<Unlisted> unlisted;
  std::map<std::string, Observation> probes;  ///< of known bugs: by the id of a check, or the commands of a sequence
  std::map<std::string, std::size_t> passes_by_cell;  ///< how many checks used each command on each object, and passed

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

  bool has_problem(std::string_view id) const { return std::ranges::count(problems, id, &Problem::id) > 0; }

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
