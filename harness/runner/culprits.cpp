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

/// With fewer passes than this, the calls that failures share say nothing.
constexpr std::size_t kFewestPasses = 20;

/// How much likelier the results must become, as a logarithm, for one more bug to be assumed.
constexpr double kPriceOfBug = 10;

std::string topic_of(const std::string& kind, const std::string& call) {
  return fmt::format("{} in checks that call {}", kind, call);
}

struct Culprit {
  std::string call;
  Failures failures;
  double passes = 0;

  /// Of these results, if a check that makes the call fails by a fixed chance.
  double log_likelihood() const {
    const auto failed = static_cast<double>(failures.size());
    return failed * std::log(failed / (failed + passes)) + passes * std::log(std::max(passes, 1.0) / (failed + passes));
  }

  /// Grows with the share of the failures that it explains, and with the share of its callers that failed.
  double suspicion() const {
    return static_cast<double>(failures.size()) / std::sqrt(static_cast<double>(failures.size()) + passes);
  }
};

class CallStatistics {
 public:
  CallStatistics(const std::vector<std::string>& passed, const CallsOfChecks& calls) : calls_(calls) {
    for (const std::string& id : passed) {
      for (const std::string& call : calls.at(id)) ++passes_[call];
    }
  }

  /// One call that all the failures make, unless several explain them far better.
  std::vector<Culprit> explain(const Failures& failures) const {
    std::vector<Culprit> several;
    double gain = kPriceOfBug;
    for (Failures open = failures; const auto next = best_for(open, 1);) {
      std::erase_if(open, [&](const CheckResult* check) { return calls_.at(check->info.id).contains(next->call); });
      gain += next->log_likelihood() - kPriceOfBug;
      several.push_back(*next);
    }
    const std::optional<Culprit> one = best_for(failures, failures.size());
    return one && one->log_likelihood() >= gain ? std::vector{*one} : several;
  }

 private:
  std::optional<Culprit> best_for(const Failures& failures, std::size_t fewest) const {
    std::map<std::string, Failures> by_call;
    for (CheckResult* check : failures) {
      for (const std::string& call : calls_.at(check->info.id)) by_call[call].push_back(check);
    }
    std::optional<Culprit> best;
    for (const auto& [call, callers] : by_call) {
      const Culprit culprit{call, callers, passes_.contains(call) ? passes_.at(call) : 0};
      if (callers.size() >= fewest && (!best || culprit.suspicion() > best->suspicion())) best = culprit;
    }
    return best;
  }

  const CallsOfChecks& calls_;
  std::map<std::string, double> passes_;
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
void name_sequences(const Failures& failures, const std::set<std::string>& topics) {
  std::map<std::string, std::string> first_to_join;
  for (CheckResult* check : failures) {
    model::Observation& seen = check->observation;
    if (!seen.shrunk) continue;
    const bool names_call = !seen.call.empty();
    const std::string shared = names_call ? seen.signature : topic_of(model::kWrongData, call_of(seen.shrunk->avoid));
    const bool joins = (names_call || (seen.outcome == model::Outcome::violated && topics.contains(shared))) &&
                       first_to_join.try_emplace(shared, seen.shrunk->avoid).first->second == seen.shrunk->avoid;
    if (joins) seen.topic = shared;
  }
}

}  // namespace

void name_culprits(const Failures& failures, const std::vector<std::string>& passed, const CallsOfChecks& calls) {
  std::map<std::string, Failures> by_kind;
  for (CheckResult* check : failures) {
    const model::Observation& seen = check->observation;
    if (seen.outcome == model::Outcome::violated && seen.symptom != model::Symptom::wrong_refusal &&
        seen.call.empty() && model::suite_of(check->info.id) != model::kSequenceSuite && calls.contains(check->info.id))
      by_kind[seen.topic.empty() ? seen.signature : std::exchange(check->observation.topic, "")].push_back(check);
  }
  std::set<std::string> topics;
  if (passed.size() >= kFewestPasses && !by_kind.empty()) {
    const CallStatistics statistics(passed, calls);
    for (const auto& [kind, alike] : by_kind) {
      for (const Culprit& culprit : statistics.explain(alike)) {
        const std::string& topic = *topics.insert(topic_of(kind, culprit.call)).first;
        for (CheckResult* check : culprit.failures) check->observation.topic = topic;
      }
    }
  }
  name_sequences(failures, topics);
}

}  // namespace clgate::runner
