#pragma once

// What the parent and a worker say to each other. Both come from one build, so none of this is API.

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/check.hpp"
#include "model/device.hpp"
#include "model/health.hpp"
#include "model/observation.hpp"
#include "model/options.hpp"
#include "protocol/uses.hpp"
#include "script/script.hpp"

namespace clgate::protocol {

/// A worker is started with this argument, and finds its job, its stream, its call board and a file for its
/// backtrace on these descriptors. Standard output and error belong to the driver.
inline constexpr std::string_view kWorkerFlag = "--clgate-worker";
inline constexpr int kJobDescriptor = 3;
inline constexpr int kStreamDescriptor = 4;
inline constexpr int kBoardDescriptor = 5;
inline constexpr int kBacktraceDescriptor = 6;

/// A worker writes this among the driver's output after each check, before it reports the check.
inline constexpr std::string_view kEndOfOutput = "\036end of a check\036";

/// An input that names a lock, under which the workers of several cards take turns to measure a rate.
inline constexpr const char* kTurnInput = "turn";

/// An input: the signature of the failure for which the job's one check has its calls recorded.
inline constexpr const char* kRecordInput = "record";

/// To survey is to read the bus and the kernel's log, and to inspect is to read a card's state. Neither loads an OpenCL
/// driver.
enum class Task { list, discover, survey, inspect, probe, check, replay };
constexpr auto names_of(Task) {
  return std::array{"list", "discover", "survey", "inspect", "probe", "check", "replay"};
}

/// What a worker does about known bugs. Features are named as in a known failure's `avoid`.
struct Precautions {
  std::set<std::string> harmful;   ///< features that no call may have
  std::set<std::string> avoid;     ///< features that generated sequences leave out
  std::set<std::string> watched;   ///< features that a check works around, or else says that it met
  std::set<std::string> stopping;  ///< those of them at which a check stops, unless it is in `seen_to_pass`
  std::set<std::string> seen_to_pass;
  std::set<std::string> explained;                   ///< the checks that a built-in bug which was shown lists
  std::map<std::string, std::set<std::string>> own;  ///< by check, the features of the bugs that it is there to show
  std::map<std::string, std::set<std::string>> expected;  ///< by feature, the signatures of the bugs that were shown
  std::set<std::string> damaging;      ///< features, and ids of checks, after which the worker cannot be trusted
  bool ends_after_wrong_data = false;  ///< that no bug explains, since the driver may have written elsewhere

  bool operator==(const Precautions&) const = default;
};

struct Job {
  Task task = Task::list;
  model::Selection selection;
  model::Execution execution;
  model::DeviceInfo device;  ///< for discovery, only `library` is set
  std::optional<model::DeviceInfo> peer;
  std::vector<std::string> checks;
  Precautions precautions;
  std::set<std::string> peer_avoid;           ///< the features of the bugs that only the peer may have, for sequences
  std::set<std::string> peer_harmful;         ///< for checks that use the peer
  std::map<std::string, std::string> inputs;  ///< for the checks that ask for them
  std::set<std::string> backtraces;           ///< the checks whose crash would be worth the time that one takes
  std::vector<script::Step> script;           ///< to replay

  std::uint64_t seed() const { return execution.seed; }
  bool may_time() const { return !selection.no_timing; }
};

/// The cases of one check. The catalogue is long, so what they share is sent once.
struct Listing {
  model::CheckInfo shared;
  std::vector<std::string> ids;
  std::vector<model::Profile> profiles;  ///< one for each id

  bool operator==(const Listing&) const = default;
};

/// One line of a worker's stream. Exactly one member is set, but that `calls` and `uses` come with `finished`.
struct Message {
  std::optional<Listing> listed;
  std::optional<model::DeviceInfo> found;
  std::vector<model::KernelLine> logged;      ///< a piece of the survey's log, which may be too long for one line
  std::optional<model::Survey> surveyed;      ///< the rest of it, which comes last
  std::optional<model::CardState> inspected;  ///< first from sysfs alone, in case NVML hangs, and then whole
  std::string note;
  std::string started;                       ///< a check's id
  std::map<std::string, std::string> facts;  ///< of the check in progress, sent early so that they outlive a crash
  std::string met;                           ///< a watched feature that it has used, sent as early
  std::optional<model::Observation> finished;
  std::set<std::string> calls;  ///< the OpenCL functions that the check used
  std::vector<Use> uses;
  std::optional<script::Step> recorded;
  bool retired = false;      ///< the check may have damaged this process, which stops before that can do harm
  bool device_lost = false;  ///< the device no longer works in this process, which therefore stops
  bool done = false;         ///< only the exit is left
  std::string output;        ///< with `finished`: what the driver printed during the check, as the parent has read it

  bool operator==(const Message&) const = default;
};

std::string to_text(const Job& job);
Job parse_job(std::string_view text);

std::string to_text(const Message& message);

/// Takes a stream in pieces cut anywhere, and gives each message once its line is whole.
class MessageReader {
 public:
  std::vector<Message> feed(std::string_view bytes);

  /// Something that is no message was met. Nothing after it is believed.
  bool is_damaged() const { return damaged_; }

 private:
  std::string line_;
  bool damaged_ = false;
};

}  // namespace clgate::protocol
