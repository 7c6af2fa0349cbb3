#pragma once

// What the host wrote to memory, as few and short steps.

#include <vector>

#include "script/script.hpp"

namespace clgate::script {

/// The steps, with no number yet, that turn `before` into `now`. Both lie at `place`.
std::vector<Step> stores_for(const Term& place, model::ConstBytes before, model::ConstBytes now);

/// Whether the step writes test data in which these bytes occur.
bool writes_pattern_with(const Step& store, model::ConstBytes bytes);

}  // namespace clgate::script
