#pragma once

#include <vector>

#include "model/options.hpp"

namespace clgate::runner {

/// About how long the check takes, in the time of an average untimed case.
std::size_t cost_of(const model::CheckInfo& check);

/// The checks of one shard, in their order. It depends on nothing but the arguments, so every host deals alike. Sets
/// the shard's plan.
std::vector<model::CheckInfo> deal(const std::vector<model::CheckInfo>& checks, model::Shard& shard);

}  // namespace clgate::runner
