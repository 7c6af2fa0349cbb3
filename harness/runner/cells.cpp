#include "runner/cells.hpp"

#include <algorithm>

#include "model/failure.hpp"
#include "model/text.hpp"

namespace clgate::runner {

void fill_cells(model::DeviceResult& result, const ConductOfChecks& conduct) {
  std::map<std::string, double> failures_by_cell;
  const auto cells_of = [&](const model::CheckResult& check, const std::string& topic) {
    std::set<std::string> cells;
    const auto found = conduct.find(check.info.id);
    for (const protocol::Use& use : found == conduct.end() ? std::vector<protocol::Use>() : found->second.uses) {
      if (!topic.empty() && std::ranges::count(model::split(topic, " ,"), use.row().function) == 0) continue;
      std::ranges::move(use.cells(), std::inserter(cells, cells.end()));
    }
    return cells;
  };
  for (const model::CheckResult& check : result.checks) {
    for (const std::string& cell : cells_of(check, "")) {
      if (check.observation.outcome == model::Outcome::completed) ++result.passes_by_cell[cell];
      if (has_failed(check.observation)) ++failures_by_cell[cell];
    }
  }
  // Of the cells of its culprit, or else of all that it used, a failure is put down to the one that fails most often.
  const auto share_failing = [&](const std::string& cell) {
    const auto passes = result.passes_by_cell.find(cell);
    return failures_by_cell[cell] /
           (failures_by_cell[cell] + (passes == result.passes_by_cell.end() ? 0 : static_cast<double>(passes->second)));
  };
  for (model::CheckResult& check : result.checks) {
    if (!has_failed(check.observation)) continue;
    std::set<std::string> cells = cells_of(check, check.observation.call + ' ' + check.observation.topic);
    if (cells.empty() && check.observation.symptom != model::Symptom::wrong_refusal &&
        !model::runs_sequences(check.info.id))
      cells = cells_of(check, "");
    if (!cells.empty()) check.cells = {std::ranges::max(cells, {}, share_failing)};
  }
}

}  // namespace clgate::runner
