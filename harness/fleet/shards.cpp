#include "fleet/shards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "fleet/merger.hpp"
#include "model/text.hpp"
#include "os/system.hpp"

namespace clgate::fleet {
namespace {

using Runs = std::vector<model::HostRun>;

/// In seconds. Another host counts as half a day away: further than a host's own next shard, and nearer than its shard
/// of the next night.
constexpr double kToOtherHost = 12 * 3600;

model::Shard shard_of(const model::HostRun& run) { return run.options.selection.shard.value_or(model::Shard()); }

std::string what_shards_share(const model::HostRun& run) {
  std::string shared = fmt::format("{} {}", shard_of(run).plan, shard_of(run).count);
  for (const model::DeviceResult& result : run.devices)
    shared += fmt::format("\n{} {}", result.device.key, driver_of(result.device));
  return shared;
}

struct Member {
  std::size_t place;
  int index;
  double started;
  std::string host;
  std::size_t set;
};

/// Joins the sets of the nearest two members first, unless both sets have a shard of one index.
void gather(std::vector<Member> members, std::size_t count, std::vector<std::vector<std::size_t>>& found) {
  std::vector<std::map<int, Member*>> sets(members.size());
  for (Member& member : members) sets[member.set] = {{member.index, &member}};
  // Nearly all sets are whole after the first pass, which keeps the pairs few where there are many nights.
  for (const double reach : {2 * kToOtherHost, HUGE_VAL}) {
    std::vector<std::tuple<double, Member*, Member*>> pairs;
    for (Member& one : members) {
      for (Member* other = members.data(); other != &one && sets[one.set].size() < count; ++other) {
        const double distance =
            std::abs(one.started - other->started) + (model::is_same_host(one.host, other->host) ? 0 : kToOtherHost);
        if (one.index != other->index && distance < reach) pairs.emplace_back(distance, other, &one);
      }
    }
    std::ranges::sort(pairs);
    for (const auto& [distance, one, other] : pairs) {
      std::map<int, Member*>& into = sets[one->set];
      std::map<int, Member*>& from = sets[other->set];
      if (std::ranges::any_of(from, [&](const auto& entry) { return into.contains(entry.first); })) continue;
      for (const auto& [index, member] : from) member->set = one->set;
      into.merge(from);
    }
  }
  for (const auto& set : sets) {
    if (!set.empty()) found.emplace_back();
    for (const auto& [index, member] : set) found.back().push_back(member->place);
  }
}

/// The first few.
std::vector<std::string> missing_from(const Runs& shards) {
  constexpr std::size_t kMostNamed = 16;
  const int count = shard_of(shards.front()).count;
  std::vector<std::string> missing;
  for (int index = 0; index < count && missing.size() < kMostNamed; ++index) {
    if (std::ranges::none_of(shards, [&](const model::HostRun& run) { return shard_of(run).index == index + 1; }))
      missing.push_back(fmt::format("{}/{}", index + 1, count));
  }
  return missing;
}

}  // namespace

bool is_shard(const model::HostRun& run) { return !shard_of(run).plan.empty(); }

std::vector<std::vector<std::size_t>> sets_of(const Runs& shards) {
  model::Groups<std::string, std::vector<Member>> alike;
  for (std::size_t place = 0; place < shards.size(); ++place) {
    const model::HostRun& run = shards[place];
    std::vector<Member>& members = alike[what_shards_share(run)];
    members.push_back(
        {place, shard_of(run).index, os::seconds_of(run.started), model::normal_name(run.host), members.size()});
  }
  std::vector<std::vector<std::size_t>> sets;
  for (const auto& [shared, members] : alike) gather(members, shard_of(shards[members.front().place]).count, sets);
  return sets;
}

model::HostRun joined(Runs shards) {
  const std::vector<std::string> missing = missing_from(shards);
  HostNames names;
  std::set<std::string> hosts;
  std::vector<model::DeviceResult> cards;
  for (const model::HostRun& run : shards) {
    hosts.insert(names.identify(run.host));
    for (std::size_t place = 0; place < run.devices.size(); ++place) {
      const model::DeviceResult& result = run.devices[place];
      if (place == cards.size()) cards.push_back({result.device, result.host_class});
      if (result.device.uuid != cards[place].device.uuid) cards[place].device.uuid.clear();
    }
  }
  // The cards of several hosts stand for one.
  for (model::HostRun& run : shards) {
    run.host = model::join({hosts.begin(), hosts.end()}, "+");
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
                     "same devices and the same build of the driver{}",
                     missing.size() == 1 ? "shard" : "shards", model::join_in_prose(missing),
                     cards.empty() ? "" : "; these have " + driver_of(cards.front().device))});
  }
  return whole;
}

Runs join_shards(Runs runs, HostNames names) {
  Runs whole;
  Runs shards;
  for (model::HostRun& run : runs) {
    run.host = names.identify(run.host);
    (is_shard(run) ? shards : whole).push_back(std::move(run));
  }
  for (const std::vector<std::size_t>& set : sets_of(shards)) {
    Runs parts;
    for (const std::size_t place : set) parts.push_back(std::move(shards[place]));
    whole.push_back(joined(std::move(parts)));
  }
  return whole;
}

}  // namespace clgate::fleet
