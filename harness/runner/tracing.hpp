#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/supervisor.hpp"

namespace clgate::runner {

/// The one check among `before` after which `victim` fails, although it passes alone. Nothing if the failure does not
/// come again, or takes several of them.
std::optional<std::string> trace_to_culprit(const Supervisor& supervisor, std::vector<std::string> before,
                                            const std::string& victim);

/// What is then observed of the culprit, which had passed.
model::Observation damage_to(const std::string& victim, const model::Observation& its_failure);

}  // namespace clgate::runner
