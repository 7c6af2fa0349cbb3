#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "model/results.hpp"
#include "runner/progress.hpp"
#include "runner/shrinking.hpp"

namespace clgate::runner {

/// Turns the failures of the Sequence suite into short lists of steps, C files and .seq files, once for each distinct
/// failure.
class Reproducers {
 public:
  /// Removes those of earlier runs from `out`. If that is empty, no file is written.
  Reproducers(Workers& workers, Progress& progress, os::Path out);

  /// For one device. Its files are numbered on from those of the others.
  Reproducers(const Reproducers& of_run, Workers& workers);

  /// Adds the steps and the file to a failed sequence, before it is judged. False if it repeats a failure of this
  /// device. Unless `may_shrink`, it can only be found to be an earlier one.
  bool explain(model::CheckResult& check, const protocol::Job& job, bool may_shrink = true);

  /// The same for every check, within a minute or so.
  void explain(model::DeviceResult& result, const protocol::Job& job);

 private:
  struct Found {
    std::string signature;
    Shrunk shrunk;
    std::string steps;
    std::string file;
  };

  const Found* find(const std::string& signature, const sequence::Sequence& failing) const;
  const Found* find_unrepeatable(const std::string& signature) const;
  const Found& write(const protocol::Job& job, const std::string& signature, const Shrunk& shrunk,
                     const sequence::Capabilities& capabilities);

  Workers& workers_;
  Progress& progress_;
  os::Path out_;
  std::shared_ptr<std::atomic<int>> written_ = std::make_shared<std::atomic<int>>();
  std::vector<Found> found_;
};

}  // namespace clgate::runner
