#pragma once

// Puts the runs that --shard made together again.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fleet/host_names.hpp"
#include "model/results.hpp"

namespace clgate::fleet {

/// Shards belong together if they were dealt from the same checks, and ran on the same devices and drivers. Those of
/// one host that are all there make one run. What is left over may make one run across hosts.
class ShardJoiner {
 public:
  explicit ShardJoiner(HostNames names = HostNames()) : names_(std::move(names)) {}

  /// The run itself if it is no shard, the whole if it is a host's last one, and else nothing yet.
  std::optional<model::HostRun> add(model::HostRun run);

  /// The runs of the other shards. One that lacks a shard has the problem "Run.Shards".
  std::vector<model::HostRun> finish();

 private:
  HostNames names_;
  std::map<std::string, std::map<std::string, std::vector<model::HostRun>>>
      waiting_;  ///< by what they share, and by host
};

/// Also gives each host one name.
std::vector<model::HostRun> join_shards(std::vector<model::HostRun> runs, HostNames names = HostNames());

}  // namespace clgate::fleet
