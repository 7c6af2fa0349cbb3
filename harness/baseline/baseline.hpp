#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <type_traits>
#include <vector>

#include "baseline/symptom.hpp"
#include "model/device.hpp"
#include "model/observation.hpp"

namespace clgate::baseline {

struct StoredRate {
  double value = 0;
  model::Unit unit = model::Unit::gigabytes_per_second;
  double spread = 0;  ///< between processes: the standard deviation of the logarithm
  std::size_t processes = 1;
  std::optional<double> best;       ///< the best value ever accepted, if better than `value`
  std::optional<double> host_copy;  ///< the witnesses of a sample, in the same unit as `value`
  std::optional<double> link_kernel;
  std::optional<double> host_stores;
  bool host_mimics = false;  ///< as in a measurement
  double ratio_spread = 0;   ///< as `spread`, of the ratio to the witnesses
  double drift = 0;  ///< between whole runs, beyond what `spread` accounts for; known only if several were recorded
  std::optional<double> tolerance_percent;
  std::string note;

  bool operator==(const StoredRate&) const = default;
};

struct StoredTrait {
  std::string value;
  std::string evidence;
  std::optional<double> ratio;  ///< if it rests on timing
  bool unstable = false;        ///< the baseline's processes disagreed, so it does not gate
  std::string note;

  bool operator==(const StoredTrait&) const = default;
};

struct KnownFailure {
  std::string reason;
  std::string signature;  ///< with `bytes`, its first symptom
  std::string rule;
  bool flaky = false;  ///< passing is not red
  bool skip = false;   ///< it can harm the device, so what it names or avoids is never run, and it is never probed
  std::string note;
  std::vector<std::string> avoid;  ///< the features that set it off, which generated sequences leave out
  std::string probe;               ///< the id of a check that shows it, or the commands of a sequence that does
  std::string bug;                 ///< what tells it from others that were accepted with the same reason
  std::string evidence;            ///< a stand-alone program that shows it, with its arguments
  std::string bytes;
  std::vector<Symptom> also;  ///< the other ways in which its checks fail
  bool stops_checks = false;  ///< the checks that it names, or that use a feature in `avoid`, are left out

  std::vector<Symptom> symptoms() const {
    std::vector<Symptom> all{{signature, bytes}};
    all.insert(all.end(), also.begin(), also.end());
    return all;
  }

  bool operator==(const KnownFailure&) const = default;
};

/// Whether a probe is the commands of a sequence. No command has a full stop, and every id of a check has one.
inline bool is_sequence(const std::string& probe) { return !probe.empty() && probe.find('.') == std::string::npos; }

/// What a device's file and each of its host classes both hold.
struct Section {
  std::string complete_for;  ///< the version of clgate that made the last unfiltered update
  std::string partial_for;   ///< until there is such an update, that of the last filtered one
  std::map<std::string, StoredTrait> traits;
  std::optional<double> tolerance_percent;
  std::optional<double> overhead_tolerance_percent;
  std::string note;

  bool operator==(const Section&) const = default;
};

/// The rates of one card in its host, or of several that behave alike.
struct Recording {
  std::string driver;
  std::string fingerprint;
  std::string kernel;
  std::string link;
  std::set<std::string> cards;  ///< their UUIDs, or for a device that has none the name of its host
  std::map<std::string, StoredRate> rates;

  bool operator==(const Recording&) const = default;
};

struct HostClass : Section, Recording {
  std::vector<Recording> other_hosts;  ///< hosts of the class whose rates are unlike those of the first

  bool operator==(const HostClass&) const = default;
};

struct Baseline : Section {
  std::string key;
  std::string name;
  std::string driver;
  std::string fingerprint;
  std::map<std::string, KnownFailure> known_failures;  ///< by id, or by a glob of ids
  std::set<std::string> ran;                           ///< the contracts and limits that the device supports
  std::map<std::string, HostClass> hosts;

  bool operator==(const Baseline&) const = default;
};

/// The class's own recording, then those of its other hosts.
template <class Host>
auto recordings_of(Host& host) {
  std::vector<std::conditional_t<std::is_const_v<Host>, const Recording*, Recording*>> all{&host};
  for (auto& other : host.other_hosts) all.push_back(&other);
  return all;
}

/// The entry of a map, or null.
template <class Map>
auto* find_in(Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace clgate::baseline
