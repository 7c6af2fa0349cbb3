#pragma once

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
Results read_results(const os::Path& file);

/// For a folder, every results.json below it, through links too, sorted; else `path` itself. What is wrong shows when
/// these are read: a folder that holds none stands for itself, and one that cannot be listed for its results.json.
std::vector<os::Path> find_results(const os::Path& path);

/// The file that `clgate report` leaves beside results that it merged from others.
inline constexpr const char* kMergeMark = ".clgate-merged";

/// The runs in these files and folders, each once: a merge that lies beside its own inputs adds nothing.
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
