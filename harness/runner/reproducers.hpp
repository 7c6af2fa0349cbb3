#pragma once

#include <string>
#include <vector>

#include "model/results.hpp"
#include "os/own_files.hpp"
#include "runner/programs.hpp"
#include "runner/progress.hpp"
#include "runner/shrinking.hpp"
#include "runner/supervisor.hpp"

namespace clgate::runner {

/// Turns the failures of sequences into short lists of steps, C files and .seq files, once for each distinct
/// failure of a device.
class Reproducers {
 public:
  Reproducers(Workers& workers, Progress& progress, os::OwnFiles& files)
      : workers_(workers), progress_(progress), files_(files) {}

  /// Adds the steps and the file to a failed sequence, before it is judged. False if it repeats a failure of this
  /// device. Unless `may_shrink`, it can only be found to be an earlier one.
  bool explain(model::CheckResult& check, const protocol::Job& job, bool may_shrink = true);

  /// The same for every check, within a few minutes. One bug hides the next, so the sequences then run again without
  /// its feature, and what they meet is added to the checks. One accept then lists them all.
  void explain(model::DeviceResult& result, protocol::Job job, const Supervisor& supervisor, bool seeks_next_bugs);

  os::OwnFiles& files() const { return files_; }

 private:
  struct Found {
    std::string signature;
    Shrunk shrunk;
    std::string steps;
    Program program;
    os::Path commands;
  };

  const Found* find(const std::string& signature, const sequence::Sequence& failing) const;
  const Found* find_unrepeatable(const std::string& signature) const;
  const Found& write(protocol::Job job, const model::Observation& failure, const Shrunk& shrunk,
                     const sequence::Capabilities& capabilities);

  Workers& workers_;
  Progress& progress_;
  os::OwnFiles& files_;
  std::vector<Found> found_;
};

}  // namespace clgate::runner
