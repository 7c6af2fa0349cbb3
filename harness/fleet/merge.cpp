#include "fleet/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "fleet/ahead.hpp"
#include "fleet/host_list.hpp"
#include "fleet/merger.hpp"
#include "fleet/shards.hpp"
#include "model/results_file.hpp"
#include "os/error.hpp"

namespace clgate::fleet {
namespace {

namespace fs = std::filesystem;

/// A reproducer or a log lies beside its results file, and the merged page must still find it.
void relink_files(model::Results& results, const os::Path& folder, const os::Path& out) {
  const auto relink = [&](std::string& file) {
    std::error_code error;
    if (file.empty() || !fs::exists(folder / file, error)) return;
    const os::Path link = fs::relative(folder / file, out, error);
    if (!error) file = link;
  };
  for (model::HostRun& run : results.runs) {
    for (model::DeviceResult& device : run.devices) {
      for (model::CheckResult& check : device.checks) {
        relink(check.reproducer);
        std::ranges::for_each(check.files, relink);
      }
    }
  }
}

/// The merge's own problems are runs too, so that results.json holds them and a later reader still sees them.
model::Results problems_of_merge(const std::vector<std::string>& missing, const std::vector<std::string>& errors) {
  model::Results results;
  results.runs.reserve(missing.size() + errors.size());
  for (const std::string& host : missing) {
    results.runs.push_back({.host = host,
                            .problems = {{std::string(kReportedProblem), model::Verdict::fail,
                                          "the host is in --expect-hosts, but there are no results from it"}}});
  }
  if (errors.empty()) return results;
  std::vector<model::Problem>& problems = results.runs.emplace_back().problems;
  problems.reserve(errors.size());
  for (const std::string& error : errors) {
    problems.push_back({std::string(kReadableProblem), model::Verdict::inconclusive, error});
  }
  return results;
}

}  // namespace

Merged merge_files(const std::vector<os::Path>& files, const std::vector<std::string>& expected_hosts,
                   const os::Path& out) {
  std::vector<std::string> errors;
  if (files.empty()) errors.emplace_back("there are no results to merge");

  // What one file could hold, one file can hold again.
  Merger merger(files.size() == 1 ? std::numeric_limits<std::size_t>::max() : kFleetBudget);
  ShardJoiner shards;
  std::set<std::string> hosts;
  work_ahead(files, size_of, model::read_results, [&](const os::Path& file, std::future<model::Results>& read) {
    try {
      model::Results results = read.get();
      relink_files(results, file.parent_path(), out);
      for (model::HostRun& run : std::exchange(results.runs, {})) {
        if (!run.started.empty()) hosts.insert(run.host);
        if (auto ready = shards.add(std::move(run))) results.runs.push_back(std::move(*ready));
      }
      merger.add(std::move(results));
    } catch (const Error& error) {
      // It may be the only copy of a run, or from a later clgate.
      if (std::error_code ignored; fs::equivalent(file, out / "results.json", ignored)) {
        throw Error(fmt::format("{}; the merge would overwrite this file, so choose another --out", error.what()));
      }
      errors.emplace_back(error.what());
    }
  });
  merger.add({shards.finish()});
  merger.add(problems_of_merge(missing_hosts(expected_hosts, {hosts.begin(), hosts.end()}), errors));
  return merger.finish();
}

}  // namespace clgate::fleet
