#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>

#include "os/files.hpp"
#include "runner/workers.hpp"

namespace clgate::runner {

/// Workers that are processes of clgate-suites, which lies beside this executable.
class WorkerProcesses : public Workers {
 public:
  /// Throws Error if clgate-suites is missing.
  WorkerProcesses();

  /// From now on any number of workers may run at once, and all that run after this time are ended, with no wait for
  /// one that is stuck.
  void hurry(double seconds);

  WorkerEnd run(const protocol::Job& job, const OnMessage& on_message, const Deadlines& deadlines) override;
  std::size_t places() const override;
  void run_side_by_side(const NextAssignment& next, const Deadlines& deadlines) override;

  /// The changes to the environment that make any ICD loader load this driver and no other.
  std::map<std::string, std::string> environment_for(const std::string& library);

 private:
  os::Launch launch_for(const protocol::Job& job);

  os::Path program_;
  os::TemporaryFolder vendors_;
  std::mutex mutex_;
  std::map<std::string, os::Path> vendors_by_library_;
  std::optional<std::chrono::steady_clock::time_point> end_;
};

}  // namespace clgate::runner
