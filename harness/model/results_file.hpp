#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/results.hpp"
#include "os/files.hpp"

namespace clgate::model {

inline constexpr int kResultsFormat = 1;
inline constexpr const char* kResultsFile = "results.json";

/// Far beyond what clgate writes for a host of many cards, or for a fleet.
inline constexpr std::size_t kLargestResults = std::size_t{1} << 30;

/// Throws Error, naming `origin` and the place, for anything but a valid results file.
Results parse_results(std::string_view text, const std::string& origin);

/// The runs of a file without their checks, which is several times faster to read.
struct Contents {
  std::vector<HostRun> runs;
  std::size_t rates = 0;
};
Contents parse_contents(std::string_view text, const std::string& origin);

/// With a line for each run.
void write_results(const os::Path& file, const Results& results, ExitStatus status);

}  // namespace clgate::model
