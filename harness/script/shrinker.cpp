#include "script/shrinker.hpp"

#include <algorithm>
#include <map>

#include "script/cuts.hpp"
#include "script/stores.hpp"

namespace clgate::script {
namespace {

constexpr int kTries = 3;
constexpr std::size_t kLongestScript = 5000;

/// Steps can be repeated only if each round releases what it makes, and nothing else.
bool can_repeat(const Script& script) {
  std::map<std::string, int> references;
  for (auto step = std::ranges::find(script.steps, Role::repeat, &Step::role); step != script.steps.end(); ++step) {
    if (step->expects == Expects::refusal) continue;
    if (step->role == Role::make) ++references[step->result];
    if (step->role == Role::retain) ++references[variables_in(*step).back()];
    if (step->role == Role::release || step->function == "clEnqueueSVMFree" ||
        step->function == "clMemBlockingFreeINTEL")
      --references[variables_in(*step).at(step->role == Role::release ? variables_in(*step).size() - 1 : 1)];
    for (const Term& argument : step->arguments) {
      if (argument.kind == Term::Kind::address_of && type_of(argument.name) == "cl_event") ++references[argument.name];
    }
  }
  return std::ranges::all_of(references, [](const auto& entry) { return entry.second == 0; });
}

std::string flaw_of(const Script& script) {
  for (const Step& step : script.steps) {
    if (!step.flaw.empty()) return step.flaw;
  }
  if (!can_repeat(script)) return "its rounds share objects";
  return script.steps.size() > kLongestScript ? "it makes too many calls" : "";
}

/// A program's source loses the kernels that no step names.
void drop_unused_kernels(Script& script) {
  std::set<std::string> used;
  for (const Step& step : script.steps) {
    if (step.function == "clCreateKernel") used.insert(step.arguments.at(1).name);
  }
  for (Step& step : script.steps) {
    if (step.function != "clCreateProgramWithSource" || step.arguments.at(2).parts.empty()) continue;
    std::string& source = step.arguments[2].parts.front().name;
    constexpr std::string_view kStart = "\nkernel void ";
    for (std::size_t start = 0; (start = source.find(kStart, start)) != std::string::npos;) {
      const std::size_t name = start + kStart.size();
      const std::size_t end = source.find("\n\n", name);
      if (used.contains(source.substr(name, source.find('(', name) - name))) {
        start = name;
      } else {
        const std::size_t with_comment = source.rfind("\n\n", start);
        start = with_comment == std::string::npos ? start : with_comment;
        source.erase(start, end - start);
      }
    }
  }
}

/// Makes every cut that `wanted` takes, and then those that these allow.
Script cut_to_the_end(Script script, const std::function<bool(const Script&, const Cut&)>& wanted) {
  while (true) {
    std::vector<Cut> cuts = cuts_of(script);
    std::erase_if(cuts, [&](const Cut& cut) { return !wanted(script, cut); });
    if (cuts.empty()) return script;
    script = without(std::move(script), cuts);
  }
}

class CarefulShrinker {
 public:
  CarefulShrinker(const std::function<bool(const Script&)>& shows_fault, const std::function<bool()>& has_time)
      : shows_fault_(shows_fault), has_time_(has_time) {}

  Script shrink(Script script) {
    while (has_time_()) {
      std::vector<Cut> cuts = cuts_of(script);
      std::erase_if(cuts, [&](const Cut& cut) { return needed_.contains(cut.steps); });
      if (cuts.empty()) break;
      make_some(script, cuts);
    }
    return script;
  }

 private:
  void make_some(Script& script, std::span<const Cut> cuts) {
    if (!has_time_()) return;
    if (Script shorter = without(script, cuts); shows_fault_(shorter)) {
      script = std::move(shorter);
    } else if (cuts.size() == 1) {
      needed_.insert(cuts.front().steps);
    } else {
      make_some(script, cuts.first(cuts.size() / 2));
      make_some(script, cuts.subspan(cuts.size() / 2));
    }
  }

  const std::function<bool(const Script&)>& shows_fault_;
  const std::function<bool()>& has_time_;
  std::set<std::set<std::size_t>> needed_;
};

}  // namespace

Script ending_at(const std::vector<Step>& recorded, std::size_t last, Fault fault) {
  std::map<std::size_t, Step> by_number;
  for (const Step& step : recorded) {
    if (step.number <= last) by_number[step.number] = step;
  }
  Script script{fault};
  for (auto& [number, step] : by_number) {
    if (step.role != Role::claim || number == last) script.steps.push_back(std::move(step));
  }
  if (script.steps.empty()) return script;
  // What changed after the last command was not the host's doing, but that of a driver which wrote where it must not.
  const auto last_command = std::find_if(script.steps.rbegin(), script.steps.rend(), [](const Step& step) {
    return step.function.starts_with("clEnqueue") && step.function.find("Marker") == std::string::npos;
  });
  if (script.steps.back().function.ends_with("_bytes") && last_command != script.steps.rend()) {
    const std::vector<std::byte> claimed = bytes_of(script.steps.back().arguments.at(1));
    const auto is_store = [&](const Step& step) {
      return step.role == Role::store && !writes_pattern_with(step, claimed);
    };
    script.steps.erase(std::remove_if(last_command.base(), script.steps.end(), is_store), script.steps.end());
  }
  // A sound driver may well refuse the call in which this one crashes.
  if (fault != Fault::claim) script.steps.back().expects = Expects::nothing;
  return script;
}

Shrunk shrink(const Script& script, const std::function<bool(const Script&)>& shows_fault,
              const std::function<bool()>& has_time) {
  if (script.steps.empty()) return {.obstacle = "it fails before its first call"};
  Script shortest = cut_to_the_end(script, [](const Script&, const Cut&) { return true; });
  drop_unused_kernels(shortest);
  if (const std::string flaw = flaw_of(shortest); !flaw.empty()) return {.obstacle = flaw};
  if (shows_fault(shortest)) return {shortest};

  // The fault needs something that a sound driver does not. Queries and the bindings' references are seldom that.
  const Script tidy = cut_to_the_end(script, [](const Script& from, const Cut& cut) {
    const Step& first = *std::ranges::lower_bound(from.steps, *cut.steps.begin(), {}, &Step::number);
    return first.role == Role::query || !first.flaw.empty() || (first.role == Role::retain && cut.steps.size() == 2);
  });
  for (int tries = 0; tries < kTries && (tries == 0 || has_time()); ++tries) {
    const Script& whole = tries == 0 || !flaw_of(script).empty() ? tidy : script;
    if (const std::string flaw = flaw_of(whole); !flaw.empty()) return {.obstacle = flaw};
    if (!shows_fault(whole)) continue;
    const Script shrunk = CarefulShrinker(shows_fault, has_time).shrink(whole);
    Script lean = shrunk;
    drop_unused_kernels(lean);
    return {lean.steps != shrunk.steps && has_time() && shows_fault(lean) ? lean : shrunk};
  }
  return {.obstacle = "its calls did not fail when they were made again, one after another, in a fresh process"};
}

}  // namespace clgate::script
