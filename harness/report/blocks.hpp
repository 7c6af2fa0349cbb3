#pragma once

// What broke, changed and was fixed on one card: a block for each bug.

#include <string>
#include <vector>

#include "model/results.hpp"
#include "report/wording.hpp"

namespace clgate::report {

/// In the order in which a reader should meet them.
enum class BlockKind {
  problem,     ///< of the run, and of no check
  broke,       ///< wrong data, a crash, or any other broken contract or limit
  slower,      ///< the story of some rates
  error_code,  ///< an invalid call was taken, or got the wrong error
  changed,     ///< a trait, or a feature that is gone
  fixed,
};

struct Block {
  BlockKind kind = BlockKind::broke;
  std::string name;
  Checks checks;
  const model::Story* story = nullptr;
};

std::vector<Block> blocks_of(const model::DeviceResult& result);

/// The story that tells of this check, or null.
const model::Story* story_of(const model::DeviceResult& result, const model::CheckResult& check);

/// "broke 2 things, fixed 1, changed 0". Empty without a baseline, and if neither it nor the driver differs.
std::string balance_of(const model::DeviceResult& result);

}  // namespace clgate::report
