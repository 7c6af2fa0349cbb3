#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/results.hpp"
#include "os/stopwatch.hpp"
#include "runner/progress.hpp"

namespace clgate::runner {

/// Tells how far the run on one device has come, and what has failed so far.
class Countdown {
 public:
  explicit Countdown(const std::vector<model::CheckInfo>& checks);

  /// Only the first time counts.
  void count(const std::string& id);

  /// "1200 of 6007 checks, 2 failed, about 15 s left"
  std::string text() const;

  /// Counts a red result, once. The first few, and the first of each check, are printed.
  void announce(model::CheckResult check, const model::DeviceInfo& device, Progress& progress);

 private:
  std::map<std::string_view, std::size_t> costs_left_;
  std::size_t checks_ = 0;
  std::size_t whole_cost_ = 0;
  std::size_t cost_so_far_ = 0;
  std::set<std::string> red_;
  std::map<std::string, std::size_t> red_by_family_;
  std::size_t lines_ = 0;
  os::Stopwatch stopwatch_;
};

}  // namespace clgate::runner
