#pragma once

#include <map>
#include <string>

#include "model/results.hpp"
#include "os/own_files.hpp"

namespace clgate::runner {

/// Keeps what drivers print until the verdicts are known, and writes it into logs/ of the output folder.
class Logs {
 public:
  explicit Logs(os::OwnFiles& files) : files_(files) {}

  /// A later text of the check takes the place of an earlier one of its kind, unless only that was of a failure.
  void keep(const std::string& id, const model::Observation& seen, std::string text, bool is_trace);

  /// Writes every trace, and the output of each red check, and names the files in the checks. Then forgets all.
  void write(model::DeviceResult& result);

 private:
  struct Log {
    std::string text;
    bool is_of_failure = false;
  };

  os::OwnFiles& files_;
  std::map<std::pair<std::string, bool>, Log> logs_;  ///< by id, and by whether it is a trace
  std::size_t bytes_ = 0;
};

}  // namespace clgate::runner
