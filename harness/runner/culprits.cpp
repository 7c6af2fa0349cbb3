#include "runner/culprits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "judge/judge.hpp"
#include "model/failure.hpp"
#include "model/groups.hpp"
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

/// What failures may share. Any of the three may be empty.
struct Suspect {
  std::string call;
  std::string feature;  ///< of that call, or of any
  std::string name;     ///< a word in the name of the case, or the name of its check

  /// Of those that tell failures from passes about as well, the plainest and the most telling is taken.
  double weight() const {
    if (is_check()) return 1.01;
    if (!name.empty()) return call.empty() ? 0.85 : 0.8;
    if (!feature.empty()) return call.empty() ? 0.88 : 0.9;
    return 1;
  }

  bool is_check() const { return name.find('.') != std::string::npos; }

  auto operator<=>(const Suspect&) const = default;
};

std::set<Suspect> suspects_of(const CheckResult& check, const ConductOfChecks& conduct) {
  std::set<Suspect> all{{.name = std::string(model::family_of(check.info.id))}};
  const std::vector<std::string> words = model::split(model::case_of(check.info.id), "_");
  const auto add_call = [&](const std::string& call) {
    if (!call.empty()) all.insert({call});
    for (const std::string& word : words) all.insert({call, "", word});
  };
  add_call("");
  add_call(check.observation.call);
  const auto found = conduct.find(check.info.id);
  if (found == conduct.end()) return all;
  for (const std::string& call : found->second.calls) {
    if (call.starts_with("clEnqueue") || call == "clCreateSubBuffer" || call == "clCreateImage") add_call(call);
  }
  for (const protocol::Use& use : found->second.uses) {
    for (const std::string_view feature : use.conditions())
      all.insert({{use.row().function, std::string(feature)}, {"", std::string(feature)}});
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
           (suspect.weight() < 1 ? kPriceOfCondition : 0);
  }

  /// Grows with the share of the failures that it explains, and with the share of its checks that failed.
  double suspicion() const {
    return suspect.weight() * static_cast<double>(failures.size()) /
           std::sqrt(static_cast<double>(failures.size()) + passes);
  }
};

class CallStatistics {
 public:
  CallStatistics(const Failures& failures, std::span<const CheckResult> all, const ConductOfChecks& conduct) {
    for (const CheckResult* check : failures) {
      for (const Suspect& suspect : suspects_[check] = suspects_of(*check, conduct)) passes_[suspect];
    }
    for (const CheckResult& check : all) {
      if (check.observation.outcome != model::Outcome::completed || !conduct.contains(check.info.id)) continue;
      ++passed;
      for (const Suspect& suspect : suspects_of(check, conduct)) {
        if (const auto count = passes_.find(suspect); count != passes_.end())
          ++count->second[model::family_of(check.info.id)];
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
    const bool is_wrong_data = !failures.empty() && failures.front()->observation.wrong_bytes.has_value();
    std::set<std::string_view> families;
    for (CheckResult* check : failures) {
      const std::string& call = check->observation.call;
      families.insert(model::family_of(check->info.id));
      for (const Suspect& suspect : suspects_.at(check)) {
        // Wrong data of one bug shows in many checks, and would be split among them.
        if (is_wrong_data && suspect.call.empty() && !suspect.name.empty()) continue;
        if (call.empty() || suspect.call == call) by_suspect[suspect].push_back(check);
      }
    }
    std::optional<Culprit> best;
    for (const auto& [suspect, checks] : by_suspect) {
      Culprit culprit{suspect, checks};
      // Any check can show wrong data or a crash, but only a few look for each other kind of failure.
      for (const auto& [family, count] : passes_.at(suspect)) {
        if (is_wrong_data || !checks.front()->observation.call.empty() || families.contains(family))
          culprit.passes += count;
      }
      if (suspect.is_check() && culprit.passes > static_cast<double>(checks.size())) continue;
      if (checks.size() >= fewest && (!best || culprit.suspicion() > best->suspicion())) best = culprit;
    }
    return best;
  }

  std::map<const CheckResult*, std::set<Suspect>> suspects_;
  std::map<Suspect, std::map<std::string_view, double>> passes_;  ///< and by check
};

/// "wrong data in checks that call clEnqueueFillBuffer, only with: on sub buffer"
std::string topic_of(const std::string& kind, const Culprit& culprit, const ConductOfChecks& conduct) {
  const auto& [call, feature, name] = culprit.suspect;
  std::set<std::string> calls;
  if (!call.empty() && culprit.failures.front()->observation.call.empty()) calls.insert(call);
  for (const CheckResult* check : call.empty() && !feature.empty() ? culprit.failures : Failures()) {
    for (const protocol::Use& use : conduct.at(check->info.id).uses) {
      if (std::ranges::count(use.conditions(), feature) > 0) calls.insert(use.row().function);
    }
  }
  std::string topic = calls.empty() ? kind : fmt::format("{} in checks that call {}", kind, fmt::join(calls, " or "));
  if (culprit.suspect.is_check()) return fmt::format("{} in {}", topic, name);
  if (!name.empty()) return fmt::format("{}, only in the cases with {}", topic, name);
  return feature.empty() ? topic : fmt::format("{}, only with: {}", topic, fmt::join(model::split(feature, "-"), " "));
}

/// The function behind a command of a sequence, if that is a command's own.
std::string call_of(sequence::Op op) {
  using sequence::Op;
  if (op == Op::sub_buffer) return "clCreateSubBuffer";
  return !is_enqueued(op) || is_kernel(op) ? "" : info_of(op == Op::unmap ? Op::map : op)->function;
}

/// The command that a shrunk sequence blames, if it names one, and the conditions on it.
std::pair<std::optional<sequence::Op>, std::vector<std::string>> blamed_by(const model::ShrunkFailure& shrunk) {
  std::vector<std::string> conditions = model::split(shrunk.avoid, "+");
  const auto op = conditions.empty() ? std::nullopt : model::from_name<sequence::Op>(conditions.front());
  if (op) conditions.erase(conditions.begin());
  return {op, conditions};
}

struct Named {
  std::string kind;
  Suspect suspect;
  std::string topic;
};

/// A sequence joins the other checks that fail in its call. Two that shrank differently are two bugs, unless they have
/// one condition and differ only in their objects, or in reading and writing.
void name_sequences(const Failures& failures, const std::vector<Named>& named) {
  std::map<std::string, std::string> key_by_topic;
  model::Groups<std::string, Failures> by_key;
  for (CheckResult* check : failures) {
    model::Observation& seen = check->observation;
    if (!seen.shrunk) continue;
    std::optional<sequence::Op> op;
    std::vector<std::string> conditions;
    std::tie(op, conditions) = blamed_by(*seen.shrunk);
    const auto is_its = [&](const Named& bug) {
      if (!seen.call.empty()) return bug.kind == seen.signature;
      return bug.kind == model::kWrongData && seen.outcome == model::Outcome::violated && op &&
             (bug.suspect.call.empty() ? std::ranges::count(conditions, bug.suspect.feature) > 0
                                       : bug.suspect.call == call_of(*op));
    };
    const auto bug = std::ranges::find_if(named, is_its);
    std::erase_if(conditions, [](const std::string& condition) { return condition.starts_with("on-"); });
    const bool is_transfer = op && (is_read(*op) || does(*op, model::Action::write));
    const std::string key =
        !op || conditions.empty()
            ? seen.shrunk->avoid
            : fmt::format("{}, only with: {}", is_transfer ? "a read or a write" : model::name_of(*op),
                          fmt::join(conditions, ", "));
    const std::string topic = bug != named.end() ? bug->topic : seen.call.empty() ? "" : seen.signature;
    const bool has_its_condition = bug != named.end() && std::ranges::count(conditions, bug->suspect.feature) > 0;
    if (!topic.empty() && (key_by_topic.try_emplace(topic, key).first->second == key || has_its_condition))
      seen.topic = topic;
    if (bug == named.end()) by_key[key].push_back(check);
  }
  for (const auto& [key, alike] : by_key) {
    const auto differs = [&, first = alike.front()](const CheckResult* check) {
      return check->observation.shrunk->avoid != first->observation.shrunk->avoid;
    };
    for (CheckResult* check : std::ranges::any_of(alike, differs) ? alike : Failures())
      check->observation.topic = "sequences fail in " + key;
  }
}

/// A failure that is too lonely for the statistics joins a sequence whose command it makes, in the same way. A crash
/// joins wrong data of the same case in its suite, since that may have been written out of bounds.
void name_the_rest(const Failures& failures, const ConductOfChecks& conduct) {
  const std::vector<std::string_view> noted_features = sequence::features_of_commands();
  const auto is_like_sequence = [&](const CheckResult& check, const CheckResult& sequence) {
    if (!check.observation.wrong_bytes || !sequence.observation.shrunk || !conduct.contains(check.info.id))
      return false;
    std::optional<sequence::Op> op;
    std::vector<std::string> parts;
    std::tie(op, parts) = blamed_by(*sequence.observation.shrunk);
    std::erase_if(parts, [&](const std::string& part) {
      return !part.starts_with("on-") && std::ranges::count(noted_features, part) == 0;
    });
    return op && !parts.empty() && std::ranges::any_of(conduct.at(check.info.id).uses, [&](const protocol::Use& use) {
             const auto is_met = [&](const std::string& part) {
               return std::ranges::count(use.conditions(), part) > 0;
             };
             return use.row().function == call_of(*op) && std::ranges::all_of(parts, is_met);
           });
  };
  const auto is_after_damage = [](const CheckResult& check, const CheckResult& other) {
    const std::string& id = check.info.id;
    return check.observation.symptom == model::Symptom::crash && other.observation.wrong_bytes &&
           !model::case_of(id).empty() && model::suite_of(id) == model::suite_of(other.info.id) &&
           model::case_of(id) == model::case_of(other.info.id);
  };
  const auto join = [&](const auto& is_alike) {
    for (CheckResult* check : failures) {
      const model::Observation& seen = check->observation;
      if (seen.shrunk || !(seen.topic.empty() || seen.topic == seen.signature)) continue;
      const auto other = std::ranges::find_if(failures, [&](const CheckResult* one) { return is_alike(*check, *one); });
      if (other != failures.end())
        check->observation.topic = (*other)->observation.topic = judge::bug_of((*other)->observation);
    }
  };
  join(is_like_sequence);
  join(is_after_damage);
}

/// One wrong error that a function gives for several flaws is one bug. Their topics have the form "function (flaw)".
void name_wrong_errors(const Failures& failures) {
  model::Groups<std::pair<std::string, std::string>, Failures> by_error;
  for (CheckResult* check : failures) {
    const model::Observation& seen = check->observation;
    if (seen.symptom == model::Symptom::wrong_refusal && !seen.error.empty() && seen.topic.ends_with(')'))
      by_error[{seen.topic.substr(0, seen.topic.find(' ')), seen.error}].push_back(check);
  }
  for (const auto& [key, alike] : by_error) {
    std::vector<std::string> flaws;
    for (const CheckResult* check : alike) flaws.push_back(model::split(check->observation.topic, "()").back());
    for (CheckResult* check : alike)
      check->observation.topic = fmt::format("{} ({})", key.first, fmt::join(flaws, ", "));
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
  std::vector<Named> named;
  const CallStatistics statistics(failures, by_kind.empty() ? std::span<const CheckResult>() : all, conduct);
  for (const auto& [kind, alike] : statistics.passed >= kFewestPasses ? by_kind : decltype(by_kind)()) {
    for (Culprit& culprit : statistics.explain(alike)) {
      // One failure among many passes has much that they lack.
      if (culprit.failures.size() == 1 && !culprit.suspect.name.empty()) continue;
      named.push_back({kind, culprit.suspect, topic_of(kind, culprit, conduct)});
      for (CheckResult* check : culprit.failures) check->observation.topic = named.back().topic;
    }
  }
  name_sequences(failures, named);
  name_the_rest(failures, conduct);
  name_wrong_errors(failures);
}

}  // namespace clgate::runner
