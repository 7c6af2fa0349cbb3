#pragma once

// Finds and reads the results that a command is given.

#include <functional>
#include <set>
#include <vector>

#include "model/results_file.hpp"

namespace clgate::fleet {

/// These files, and every results.json below these folders, through links too. Each comes once, and merges come last.
/// What is wrong shows when they are read: a folder that holds none stands for itself, and one that cannot be listed
/// for its results.json.
std::vector<os::Path> find_results(const std::vector<os::Path>& paths);

/// For a run that never finished, what its journal beside the file has kept. It also takes a journal.
model::Results read_results(const os::Path& file);
model::Contents read_contents(const os::Path& file);

/// Notes that the results.json now in `out` holds nothing that is not in other files.
void mark_as_merge(const os::Path& out);
bool is_merge(const os::Path& file);

/// Reads the files on other cores, and hands each one's results to `take`, so that few are in memory at once. Shards
/// are read again once all are known, and come as whole runs, which are no merges.
void for_each_results(const std::vector<os::Path>& files, const std::function<model::Results(const os::Path&)>& read,
                      const std::function<void(model::Results, bool is_merge)>& take);

/// Knows the runs that a merge only repeats, if it is given the merges last.
class RunFilter {
 public:
  bool is_new(const model::HostRun& run, bool is_merge);

 private:
  std::set<std::pair<std::string, std::string>> seen_;
};

/// The runs in these files and folders that such a filter lets through. Shards stay as they are.
std::vector<model::HostRun> read_runs(const std::vector<os::Path>& paths);

}  // namespace clgate::fleet
