#pragma once

#include <vector>

#include "model/options.hpp"

namespace clgate::runner {

/// The checks of one shard, in their order. It depends on nothing but the arguments, so every host deals alike. Sets
/// the shard's plan.
std::vector<model::CheckInfo> deal(const std::vector<model::CheckInfo>& checks, model::Shard& shard);

}  // namespace clgate::runner
