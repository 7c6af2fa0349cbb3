#include "runner/culprits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "model/failure.hpp"
#include "model/text.hpp"
#include "sequence/command.hpp"

namespace clgate::runner {
namespace {

using model::CheckResult;
using Failures = std::vector<CheckResult*>;

/// With fewer passes than this, what failures share says nothing.
constexpr std::size_t kFewestPasses = 20;

/// How much likelier the results must become, as a logarithm, for one more bug to be assumed, and for a condition.
constexpr double kPriceOfBug = 10;
constexpr double kPriceOfCondition = 3;

/// A call, and perhaps a condition on it: a feature of the command, or a word in the name of the case.
using Suspect = std::pair<std::string, std::string>;

std::string topic_of(const std::string& kind, const Suspect& suspect) {
  const auto& [call, condition] = suspect;
  const std::string topic =
      kind.ends_with(call) || kind.starts_with(call) ? kind : fmt::format("{} in checks that call {}", kind, call);
  if (condition.empty()) return topic;
  if (std::isupper(static_cast<unsigned char>(condition.front())) != 0 ||
      std::isdigit(static_cast<unsigned char>(condition.front())) != 0)
    return fmt::format("{}, in the cases with {}", topic, condition);
  return fmt::format("{}, when it has the feature {}", topic, condition);
}

std::set<Suspect> suspects_of(const CheckResult& check, const ConductOfChecks& conduct) {
  std::set<Suspect> all;
  const std::vector<std::string> words = model::split(model::case_of(check.info.id), "_");
  const auto add_call = [&](const std::string& call) {
    all.emplace(call, "");
    for (const std::string& word : words) all.emplace(call, word);
  };
  if (!check.observation.call.empty()) add_call(check.observation.call);
  const auto found = conduct.find(check.info.id);
  if (found == conduct.end()) return all;
  for (const std::string& call : found->second.calls) {
    if (call.starts_with("clEnqueue") || call == "clCreateSubBuffer" || call == "clCreateImage") add_call(call);
  }
  for (const protocol::Use& use : found->second.uses) {
    for (const std::string_view condition : use.conditions()) all.emplace(use.row().function, condition);
  }
  return all;
}

struct Culprit {
  Suspect suspect;
  Failures failures;
  double passes = 0;

  /// Of these results, if a check that meets the suspect fails by a fixed chance.
  double log_likelihood() const {
    const auto failed = static_cast<double>(failures.size());
    return failed * std::log(failed / (failed + passes)) +
           passes * std::log(std::max(passes, 1.0) / (failed + passes)) -
           (suspect.second.empty() ? 0 : kPriceOfCondition);
  }

  /// Grows with the share of the failures that it explains, and with the share of its checks that failed.
  double suspicion() const {
    return static_cast<double>(failures.size()) / std::sqrt(static_cast<double>(failures.size()) + passes);
  }
};

class CallStatistics {
 public:
  CallStatistics(const Failures& failures, const std::vector<CheckResult>& all, const ConductOfChecks& conduct) {
    for (const CheckResult* check : failures) {
      for (const Suspect& suspect : suspects_[check] = suspects_of(*check, conduct)) passes_[suspect] = 0;
    }
    for (const CheckResult& check : all) {
      if (check.observation.outcome != model::Outcome::completed || !conduct.contains(check.info.id)) continue;
      ++passed;
      for (const Suspect& suspect : suspects_of(check, conduct)) {
        if (const auto count = passes_.find(suspect); count != passes_.end()) ++count->second;
      }
    }
  }

  /// One suspect that all the failures meet, unless several explain them far better.
  std::vector<Culprit> explain(const Failures& failures) const {
    std::vector<Culprit> several;
    double gain = kPriceOfBug;
    for (Failures open = failures; const auto next = best_for(open, 1);) {
      std::erase_if(open, [&](const CheckResult* check) { return suspects_.at(check).contains(next->suspect); });
      gain += next->log_likelihood() - kPriceOfBug;
      several.push_back(*next);
    }
    const std::optional<Culprit> one = best_for(failures, failures.size());
    return one && one->log_likelihood() >= gain ? std::vector{*one} : several;
  }

  std::size_t passed = 0;

 private:
  std::optional<Culprit> best_for(const Failures& failures, std::size_t fewest) const {
    std::map<Suspect, Failures> by_suspect;
    for (CheckResult* check : failures) {
      const std::string& call = check->observation.call;
      for (const Suspect& suspect : suspects_.at(check)) {
        if (call.empty() || suspect.first == call) by_suspect[suspect].push_back(check);
      }
    }
    std::optional<Culprit> best;
    for (const auto& [suspect, checks] : by_suspect) {
      const Culprit culprit{suspect, checks, passes_.at(suspect)};
      if (checks.size() >= fewest && (!best || culprit.suspicion() > best->suspicion())) best = culprit;
    }
    return best;
  }

  std::map<const CheckResult*, std::set<Suspect>> suspects_;
  std::map<Suspect, double> passes_;
};

/// The function behind a feature such as "fill+on-sub-buffer", if that is a command's own.
std::string call_of(const std::string& feature) {
  using sequence::Op;
  const auto op = model::from_name<Op>(feature.substr(0, feature.find('+')));
  if (op == Op::sub_buffer) return "clCreateSubBuffer";
  if (!op || !is_enqueued(*op) || is_kernel(*op)) return "";
  return info_of(op == Op::unmap ? Op::map : *op)->function;
}

/// A sequence joins the other checks that fail in its call, but two that shrank differently are two bugs.
void name_sequences(const Failures& failures,
                    const std::map<std::pair<std::string, std::string>, std::string>& topics) {
  std::map<std::string, std::string> first_to_join;
  for (CheckResult* check : failures) {
    model::Observation& seen = check->observation;
    if (!seen.shrunk) continue;
    const bool names_call = !seen.call.empty();
    const auto topic = topics.find(names_call ? std::pair(seen.signature, seen.call)
                                              : std::pair(std::string(model::kWrongData), call_of(seen.shrunk->avoid)));
    if (!names_call && (topic == topics.end() || seen.outcome != model::Outcome::violated)) continue;
    const std::string shared = topic == topics.end() ? seen.signature : topic->second;
    if (first_to_join.try_emplace(shared, seen.shrunk->avoid).first->second == seen.shrunk->avoid) seen.topic = shared;
  }
}

}  // namespace

void name_culprits(const Failures& failures, const std::vector<CheckResult>& all, const ConductOfChecks& conduct) {
  std::map<std::string, Failures> by_kind;
  for (CheckResult* check : failures) {
    model::Observation& seen = check->observation;
    if (seen.symptom != model::Symptom::wrong_refusal && model::suite_of(check->info.id) != model::kSequenceSuite &&
        (!seen.call.empty() || (seen.outcome == model::Outcome::violated && conduct.contains(check->info.id))))
      by_kind[seen.topic.empty() ? seen.signature : std::exchange(seen.topic, "")].push_back(check);
  }
  std::map<std::pair<std::string, std::string>, std::string> topics;  // the first of each kind and call
  const std::optional<CallStatistics> statistics =
      by_kind.empty() ? std::nullopt : std::optional(CallStatistics(failures, all, conduct));
  if (statistics && statistics->passed >= kFewestPasses) {
    for (const auto& [kind, alike] : by_kind) {
      for (const Culprit& culprit : statistics->explain(alike)) {
        const std::string topic = topic_of(kind, culprit.suspect);
        topics.try_emplace({kind, culprit.suspect.first}, topic);
        for (CheckResult* check : culprit.failures) check->observation.topic = topic;
      }
    }
  }
  name_sequences(failures, topics);
}

void fill_cells(model::DeviceResult& result, const ConductOfChecks& conduct) {
  std::map<std::string, double> failures_by_cell;
  const auto cells_of = [&](const CheckResult& check, const std::string& topic) {
    std::set<std::string> cells;
    const auto found = conduct.find(check.info.id);
    for (const protocol::Use& use : found == conduct.end() ? std::vector<protocol::Use>() : found->second.uses) {
      if (!topic.empty() && std::ranges::count(model::split(topic, " ,"), use.row().function) == 0) continue;
      std::ranges::move(use.cells(), std::inserter(cells, cells.end()));
    }
    return cells;
  };
  for (const CheckResult& check : result.checks) {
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
  for (CheckResult& check : result.checks) {
    if (!has_failed(check.observation)) continue;
    std::set<std::string> cells = cells_of(check, check.observation.call + ' ' + check.observation.topic);
    if (cells.empty() && check.observation.symptom != model::Symptom::wrong_refusal) cells = cells_of(check, "");
    if (!cells.empty()) check.cells = {std::ranges::max(cells, {}, share_failing)};
  }
}

}  // namespace clgate::runner
