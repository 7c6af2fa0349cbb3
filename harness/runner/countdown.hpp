#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/check.hpp"
#include "os/stopwatch.hpp"

namespace clgate::runner {

/// How far the run on one device has come.
class Countdown {
 public:
  explicit Countdown(const std::vector<model::CheckInfo>& checks);

  /// Only the first time counts.
  void count(const std::string& id);

  /// "1200 of 6007 checks, 2 failed, about 15 s left"
  std::string text(std::size_t failed) const;

 private:
  std::map<std::string_view, std::size_t> costs_left_;
  std::size_t checks_ = 0;
  std::size_t whole_cost_ = 0;
  std::size_t cost_so_far_ = 0;
  os::Stopwatch stopwatch_;
};

}  // namespace clgate::runner
