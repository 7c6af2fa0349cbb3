#pragma once

#include <functional>
#include <vector>

#include "check/registry.hpp"
#include "model/observation.hpp"

namespace clgate::check {

/// Called inside each GoogleTest, after the body of its check, with what the check saw.
using Conclusion = std::function<void(const model::CheckInfo&, const model::Observation&)>;

/// Recent releases of GoogleTest sort the tests of a suite by file and line. So tests can either run in the order in
/// which they are given, or report their true source lines.
enum class Keep { order, source_lines };

/// Registers the entries, which must outlive the run, as GoogleTests.
void register_tests(const std::vector<Entry>& entries, const Conclusion& conclude, Keep keep = Keep::source_lines);

}  // namespace clgate::check
