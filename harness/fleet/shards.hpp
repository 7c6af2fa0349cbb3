#pragma once

// Puts the runs that --shard made together again.

#include <vector>

#include "fleet/host_names.hpp"
#include "model/results.hpp"

namespace clgate::fleet {

/// One that did not get as far as a plan is red already, and stands alone.
bool is_shard(const model::HostRun& run);

/// The places of the shards that make up each run. They need no checks for this. Shards belong together if they were
/// dealt from the same checks, and ran on the same devices and builds of their drivers. Of those, the nearest in time
/// go together, and those of one host before others.
std::vector<std::vector<std::size_t>> sets_of(const std::vector<model::HostRun>& shards);

/// The run of one such set. If that lacks a shard, it has the problem "Run.Shards".
model::HostRun joined(std::vector<model::HostRun> shards);

/// Does both for the shards among these runs, and gives each host one name.
std::vector<model::HostRun> join_shards(std::vector<model::HostRun> runs, HostNames names = HostNames());

}  // namespace clgate::fleet
