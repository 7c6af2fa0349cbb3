#pragma once

#include <map>
#include <vector>

#include "sequence/pattern.hpp"

namespace clgate::sequence {

/// What every byte of a stretch of memory must be, or that it is undefined.
class Contents {
 public:
  explicit Contents(const Run& whole) : runs_{{0, whole}} {}

  std::vector<Run> get(Size offset, Size size) const;
  void put(Size offset, const std::vector<Run>& runs);

 private:
  void cut_at(Size offset);

  std::map<Size, Run> runs_;  ///< by offset, without gaps
};

}  // namespace clgate::sequence
