#include "fleet/shards.hpp"

#include <fmt/format.h>

#include <limits>
#include <set>

#include "fleet/merger.hpp"
#include "model/text.hpp"

namespace clgate::fleet {
namespace {

using Runs = std::vector<model::HostRun>;

model::Shard shard_of(const model::HostRun& run) { return run.options.selection.shard.value_or(model::Shard()); }

std::string what_shards_share(const model::HostRun& run) {
  std::string shared = fmt::format("{} {}", shard_of(run).plan, shard_of(run).count);
  for (const model::DeviceResult& result : run.devices)
    shared += fmt::format("\n{} {}", result.device.key, result.device.driver_version);
  return shared;
}

std::set<int> indices_in(const Runs& shards) {
  std::set<int> indices;
  for (const model::HostRun& run : shards) indices.insert(shard_of(run).index);
  return indices;
}

/// The first few.
std::vector<std::string> missing_from(const Runs& shards) {
  constexpr std::size_t kMostNamed = 16;
  const std::set<int> present = indices_in(shards);
  const int count = shard_of(shards.front()).count;
  std::vector<std::string> missing;
  for (int index = 0; index < count && missing.size() < kMostNamed; ++index) {
    if (!present.contains(index + 1)) missing.push_back(fmt::format("{}/{}", index + 1, count));
  }
  return missing;
}

model::HostRun joined(Runs shards) {
  std::ranges::stable_sort(shards, {}, [](const model::HostRun& run) { return shard_of(run).index; });
  const std::vector<std::string> missing = missing_from(shards);
  std::vector<std::string> hosts;
  std::vector<model::DeviceResult> cards;
  for (const model::HostRun& run : shards) {
    unite(hosts, {run.host});
    for (std::size_t place = 0; place < run.devices.size(); ++place) {
      const model::DeviceResult& result = run.devices[place];
      if (place == cards.size()) cards.push_back({result.device, result.host_class});
      if (result.device.uuid != cards[place].device.uuid) cards[place].device.uuid.clear();
    }
  }
  std::ranges::sort(hosts);
  for (model::HostRun& run : shards) {
    run.host = model::join(hosts, "+");
    run.options.selection.shard.reset();
    for (std::size_t place = 0; place < run.devices.size(); ++place) {
      model::DeviceResult& result = run.devices[place];
      result.device.selector = cards[place].device.selector;
      result.device.uuid = cards[place].device.uuid;
      result.host_class = cards[place].host_class;
    }
  }
  Merger merger(std::numeric_limits<std::size_t>::max());
  merger.add({std::move(shards)});
  model::HostRun whole = std::move(merger.take().runs.front());
  if (!missing.empty()) {
    whole.problems.push_back(
        {model::kMissingShard, model::Verdict::fail,
         fmt::format("there are no results of the {} {}\nall shards of a run must select the same checks, and find the "
                     "same devices and driver version",
                     missing.size() == 1 ? "shard" : "shards", model::join_in_prose(missing))});
  }
  return whole;
}

}  // namespace

std::optional<model::HostRun> ShardJoiner::add(model::HostRun run) {
  run.host = names_.identify(run.host);
  // One that did not get as far as a plan is red already.
  if (shard_of(run).plan.empty()) return run;
  Runs& of_host = waiting_[what_shards_share(run)][run.host];
  of_host.push_back(std::move(run));
  if (!missing_from(of_host).empty()) return std::nullopt;
  return joined(std::exchange(of_host, {}));
}

Runs ShardJoiner::finish() {
  Runs runs;
  for (auto& [shared, hosts] : waiting_) {
    std::erase_if(hosts, [](const auto& host) { return host.second.empty(); });
    // Hosts with the same shard were each to run all, and one cannot make up for another.
    std::set<int> seen;
    bool do_overlap = false;
    for (const auto& [host, shards] : hosts) {
      for (const int index : indices_in(shards)) do_overlap |= !seen.insert(index).second;
    }
    Runs all;
    for (auto& [host, shards] : hosts)
      do_overlap ? runs.push_back(joined(std::move(shards))) : void(std::ranges::move(shards, std::back_inserter(all)));
    if (!all.empty()) runs.push_back(joined(std::move(all)));
  }
  waiting_.clear();
  return runs;
}

Runs join_shards(Runs runs, HostNames names) {
  ShardJoiner joiner(std::move(names));
  Runs whole;
  for (model::HostRun& run : runs) {
    if (auto ready = joiner.add(std::move(run))) whole.push_back(std::move(*ready));
  }
  std::ranges::move(joiner.finish(), std::back_inserter(whole));
  return whole;
}

}  // namespace clgate::fleet
