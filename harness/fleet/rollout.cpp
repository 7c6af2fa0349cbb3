#include "fleet/rollout.hpp"

#include <fmt/format.h>

#include <boost/pending/disjoint_sets.hpp>

#include "fleet/ahead.hpp"
#include "fleet/inputs.hpp"
#include "fleet/merger.hpp"
#include "fleet/shards.hpp"
#include "judge/compare.hpp"
#include "model/groups.hpp"
#include "os/error.hpp"

namespace clgate::fleet {
namespace {

struct SideFile {
  os::Path path;
  bool is_old = false;
  std::map<std::size_t, model::HostRun> runs;  ///< those that count, by their place in it, without checks
};

/// Files that can be compared without any other.
using Batch = std::vector<const SideFile*>;

/// Returns how many rates there are.
std::size_t add_side(const os::Path& path, bool is_old, std::vector<SideFile>& files) {
  std::size_t rates = 0;
  RunFilter filter;
  work_ahead(find_results({path}), size_of, read_contents, [&](const os::Path& file, model::Contents contents) {
    SideFile known{file, is_old};
    const bool repeats_others = is_merge(file);
    for (std::size_t place = 0; place < contents.runs.size(); ++place) {
      if (!filter.is_new(contents.runs[place], repeats_others)) continue;
      model::HostRun& run = known.runs[place] = std::move(contents.runs[place]);
      for (model::DeviceResult& result : run.devices) result = {result.device};
    }
    if (known.runs.empty()) return;
    rates += contents.rates;
    files.push_back(std::move(known));
  });
  return rates;
}

/// Files go together if they share a host or a card. Shards of one run may be anywhere, so all of them do.
std::vector<Batch> batches_of(const std::vector<SideFile>& files, HostNames names) {
  std::map<std::string, std::vector<std::size_t>> by_tie;
  std::map<std::pair<std::string, bool>, std::set<std::string>> hosts_of_uuid;
  for (std::size_t index = 0; index < files.size(); ++index) {
    for (const auto& [place, run] : files[index].runs) {
      const std::string host = names.identify(run.host);
      by_tie["host " + host].push_back(index);
      if (run.options.selection.shard) by_tie["shards"].push_back(index);
      for (const model::DeviceResult& result : run.devices) {
        if (result.device.uuid.empty()) continue;
        by_tie["card " + result.device.uuid].push_back(index);
        hosts_of_uuid[{result.device.uuid, files[index].is_old}].insert(host);
      }
    }
  }
  for (const auto& [card, hosts] : hosts_of_uuid) {
    if (hosts.size() > 1) by_tie.erase("card " + card.first);
  }
  boost::disjoint_sets_with_storage<> sets(files.size());
  for (const auto& [tie, tied] : by_tie) {
    for (const std::size_t index : tied) sets.union_set(tied.front(), index);
  }
  model::Groups<std::size_t, Batch> by_set;
  for (std::size_t index = 0; index < files.size(); ++index) by_set[sets.find_set(index)].push_back(&files[index]);
  std::vector<Batch> batches;
  batches.reserve(by_set.size());
  for (auto& [set, batch] : by_set) batches.push_back(std::move(batch));
  return batches;
}

std::vector<model::HostRun> side_of(const Batch& batch, bool is_old, const HostNames& names) {
  std::vector<model::HostRun> runs;
  for (const SideFile* file : batch) {
    if (file->is_old != is_old) continue;
    std::vector<model::HostRun> all = read_results(file->path).runs;
    for (std::size_t place = 0; place < all.size(); ++place) {
      if (file->runs.contains(place)) runs.push_back(std::move(all[place]));
    }
  }
  return join_shards(std::move(runs), names);
}

/// The hosts whose new results are no later than their old ones. None if that is so of all, as when results are
/// compared with themselves or a rollout is looked at backwards.
std::set<std::string> hosts_not_run_again(const std::vector<SideFile>& files, HostNames names) {
  std::map<std::string, std::string> before;
  std::map<std::string, std::string> after;
  for (const SideFile& file : files) {
    for (const auto& [place, run] : file.runs) {
      std::string& latest = (file.is_old ? before : after)[names.identify(run.host)];
      latest = std::max(latest, run.started);
    }
  }
  std::erase_if(after, [&](const auto& host) { return host.second.empty() || !before.contains(host.first); });
  std::set<std::string> stale;
  for (const auto& [host, started] : after) {
    if (started <= before.at(host)) stale.insert(host);
  }
  return stale.size() == after.size() ? std::set<std::string>() : stale;
}

std::uintmax_t size_of_batch(const Batch& batch) {
  std::uintmax_t bytes = 0;
  for (const SideFile* file : batch) bytes += size_of(file->path);
  return bytes;
}

}  // namespace

model::Results compare_files(const os::Path& before, const os::Path& after, model::Judging judging) {
  judging.against_results = before;
  std::vector<SideFile> files;
  const std::size_t rates = add_side(after, false, files);
  add_side(before, true, files);

  std::vector<std::string> spellings;
  bool has_shards = false;
  bool has_old_device = false;
  for (const SideFile& file : files) {
    for (const auto& [place, run] : file.runs) {
      spellings.push_back(run.host);
      has_shards = has_shards || run.options.selection.shard;
      has_old_device = has_old_device || (file.is_old && !run.devices.empty());
    }
  }
  if (!has_old_device) throw Error(before.string() + ": these results hold no device; did that run finish?");
  HostNames names(spellings);
  for (const std::string& name : spellings) names.identify(name);

  const std::set<std::string> stale = hosts_not_run_again(files, names);
  const auto compare = [&](const Batch& batch, bool by_host) {
    model::Results judged =
        judge::compare(side_of(batch, true, names), side_of(batch, false, names), judging, by_host, rates);
    for (model::HostRun& run : judged.runs) {
      if (!stale.contains(run.host)) continue;
      std::erase_if(run.problems, [](const model::Problem& problem) { return problem.id == kStaleProblem; });
      run.problems.push_back(
          {kStaleProblem, model::Verdict::skip, "stale results: they are no later than the old ones"});
    }
    return judged;
  };
  // Two runs of any hosts are compared with each other, unless both are given as folders of hosts.
  const bool is_by_host = is_directory(before) && is_directory(after) && !has_shards;
  const std::vector<Batch> batches = batches_of(files, names);
  if (batches.size() == 1 || (batches.size() == 2 && !is_by_host)) {
    Batch all;
    for (const SideFile& file : files) all.push_back(&file);
    return compare(all, is_by_host);
  }
  Merger merger;
  work_ahead(
      batches, size_of_batch, [&](const Batch& batch) { return compare(batch, true); },
      [&](const Batch&, model::Results judged) { merger.add(std::move(judged)); });
  return merger.take();
}

}  // namespace clgate::fleet
