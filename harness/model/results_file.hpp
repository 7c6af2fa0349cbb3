#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/results.hpp"
#include "model/status.hpp"
#include "os/files.hpp"

namespace clgate::model {

inline constexpr int kResultsFormat = 1;

/// Throws Error, naming `origin` and the place, for anything but a valid results file.
Results parse_results(std::string_view text, const std::string& origin);

/// For a run that never finished, what its journal beside the file has kept. It also takes a journal.
Results read_results(const os::Path& file);

/// The runs of a file without their checks, which is several times faster to read.
struct Contents {
  std::vector<HostRun> runs;
  std::size_t rates = 0;
};
Contents read_contents(const os::Path& file);

/// For a folder, every results.json below it, through links too, sorted; else `path` itself. What is wrong shows when
/// these are read: a folder that holds none stands for itself, and one that cannot be listed for its results.json.
std::vector<os::Path> find_results(const os::Path& path);

/// The file that `clgate report` leaves beside results that it merged from others.
inline constexpr const char* kMergeMark = ".clgate-merged";

/// The note of a run of which a merge has left most checks out.
inline constexpr const char* kThinnedNote =
    "too many results to list: each card keeps only red checks and its slowest outlier, and each host's own "
    "results.json has the rest";

/// Takes the runs of files one by one, the merges last, and knows those that a merge only repeats.
class RunFilter {
 public:
  /// The files in these files and folders, each once and in that order.
  static std::vector<os::Path> files_in(const std::vector<os::Path>& paths);

  /// Throws Error for a new run of which most checks were left out.
  bool is_new(const HostRun& run, const os::Path& file);

 private:
  std::set<std::pair<std::string, std::string>> seen_;
};

/// The runs in these files and folders that such a filter lets through.
std::vector<HostRun> read_runs(const std::vector<os::Path>& paths);

/// Writes a results file run by run, so that a fleet's need not be in memory at once.
class ResultsWriter {
 public:
  explicit ResultsWriter(const os::Path& file);

  void add(const HostRun& run);
  void commit(const std::vector<Outlier>& outliers, ExitStatus status);

 private:
  os::AtomicFile file_;
  bool empty_ = true;
};

void write_results(const os::Path& file, const Results& results);

}  // namespace clgate::model
