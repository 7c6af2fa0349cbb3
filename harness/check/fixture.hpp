#pragma once

#include <functional>
#include <vector>

#include "check/registry.hpp"
#include "model/observation.hpp"

namespace clgate::check {

/// Called inside each GoogleTest, after the body of its check, with what the check saw.
using Conclusion = std::function<void(const model::CheckInfo&, const model::Observation&)>;

/// Registers the entries, which must outlive the run, as GoogleTests that run in this order.
void register_tests(const std::vector<Entry>& entries, const Conclusion& conclude);

}  // namespace clgate::check
