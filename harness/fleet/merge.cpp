#include "fleet/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "fleet/host_list.hpp"
#include "fleet/inputs.hpp"
#include "fleet/merger.hpp"
#include "model/text.hpp"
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

/// A merge's own problems are runs too, so that results.json holds them and a later reader still sees them.
model::Results read_for_merge(const os::Path& file, const os::Path& out) {
  try {
    model::Results results = read_results(file);
    relink_files(results, file.parent_path(), out);
    return results;
  } catch (const Error& error) {
    // It may be the only copy of a run, or from a later clgate.
    if (std::error_code absent; fs::equivalent(file, out / model::kResultsFile, absent))
      throw Error(fmt::format("{}; the merge would overwrite this file, so choose another --out", error.what()));
    return {{{.problems = {{model::kUnreadable, model::Verdict::inconclusive, error.what()}}}}};
  }
}

}  // namespace

Merged merge_files(const std::vector<os::Path>& files, const std::vector<std::string>& expected_hosts,
                   const os::Path& out) {
  // What one file could hold, one file can hold again.
  Merger merger(files.size() == 1 ? std::numeric_limits<std::size_t>::max() : kFleetBudget);
  std::vector<std::string> hosts;
  const auto read = [&](const os::Path& file) { return read_for_merge(file, out); };
  for_each_results(files, read, [&](model::Results results, bool) {
    for (const model::HostRun& run : results.runs) {
      if (!run.started.empty()) std::ranges::move(model::split(run.host, "+"), std::back_inserter(hosts));
    }
    merger.add(std::move(results));
  });
  for (const std::string& host : missing_hosts(expected_hosts, hosts)) {
    merger.add({{{.host = host,
                  .problems = {{kReportedProblem, model::Verdict::fail,
                                "the host is in --expect-hosts, but there are no results from it"}}}}});
  }
  return merger.finish();
}

}  // namespace clgate::fleet
