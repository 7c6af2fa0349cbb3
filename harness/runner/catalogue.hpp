#pragma once

#include <vector>

#include "model/check.hpp"
#include "model/options.hpp"
#include "runner/workers.hpp"

namespace clgate::runner {

/// Every check, from a worker that calls no driver, and then those in the user's folder, if one is named.
std::vector<model::CheckInfo> read_catalogue(Workers& workers, const std::string& own_folder = "");

std::set<std::string> ids_of(const std::vector<model::CheckInfo>& checks);

/// Throws Error, naming the choices, for a glob of the filter or the exclusion that matches no check at all.
void validate_filters(const std::vector<model::CheckInfo>& catalogue, const model::Selection& selection);

/// The same, and also if the options leave no check.
std::vector<model::CheckInfo> select_checks(const std::vector<model::CheckInfo>& catalogue,
                                            const model::Selection& selection);

}  // namespace clgate::runner
