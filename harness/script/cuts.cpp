#include "script/cuts.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "script/stores.hpp"

namespace clgate::script {
namespace {

/// Fewer bytes than this occur in test data by chance.
constexpr std::size_t kTellingBytes = 6;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool holds_data(std::string_view name) {
  return is_among(stem_of(name), {"buffer", "image", "host", "mapped", "shared", "kernel", "commands"});
}

/// The variable that a step is about. A free names the context first.
std::string subject_of(const Step& step) {
  const std::vector<std::string> names = variables_in(step);
  if (names.empty()) return "";
  return step.role == Role::release ? names.back() : names.front();
}

/// The event that a command gives.
std::string event_of(const Step& step) {
  for (const Term& argument : step.arguments) {
    if (argument.kind == Term::Kind::address_of && stem_of(argument.name) == "event") return argument.name;
  }
  return "";
}

/// The variables whose bytes can reach those of a claim. One that is made from another, or is given to it, may share
/// its bytes. The order of the steps is ignored, since commands need not run in it.
std::set<std::string> sources_of(const Script& script) {
  std::multimap<std::string, std::string> flows_into;
  for (const Step& step : script.steps) {
    std::vector<std::string> all = variables_in(step);
    std::vector<std::string> written;
    for (const Term& argument : step.arguments) {
      if (step.role != Role::command || !argument.is_only_read)
        std::ranges::move(variables_in(argument), std::back_inserter(written));
    }
    for (std::vector<std::string>* names : {&all, &written}) {
      names->push_back(step.result);
      std::erase_if(*names, std::not_fn(holds_data));
    }
    for (const std::string& target : written) {
      for (const std::string& source : all) flows_into.emplace(target, source);
    }
  }
  std::set<std::string> sources;
  for (std::vector<std::string> open = variables_in(script.steps.back()); !open.empty();) {
    const std::string name = open.back();
    open.pop_back();
    if (!sources.insert(name).second) continue;
    for (auto [flow, end] = flows_into.equal_range(name); flow != end; ++flow) open.push_back(flow->second);
  }
  return sources;
}

class Cutter {
 public:
  explicit Cutter(const Script& script) : script_(script), last_(script.steps.back()) {
    for (const Step& step : script.steps) {
      for (const std::string& name : variables_in(step)) users_[name].push_back(&step);
      if (stem_of(step.result) == "user_event") first_user_event_ = std::min(first_user_event_, step.number);
      repeats_ = repeats_ || step.role == Role::repeat;
    }
    if (last_.function.ends_with("_bytes")) sources_ = sources_of(script);
  }

  std::vector<Cut> cuts() {
    pair_references();
    cut_other_data();
    for (const Step& step : script_.steps) {
      if (&step != &last_ || repeats_) consider(step);
    }
    return cuts_;
  }

 private:
  bool claims(std::string_view function) const { return last_.function == function; }

  void cut(const Step& step) { cuts_.push_back({{step.number}}); }

  /// Cuts the step that defines a variable with all that use it, if those have only these roles.
  bool cut_with_users(const Step& step, const std::string& name, std::initializer_list<Role> roles) {
    Cut all{{step.number}};
    for (const Step* user : users_[name]) {
      if (user == &step) continue;
      const bool is_about_it = user->role == Role::unmap || subject_of(*user) == name;
      if ((user == &last_ && !repeats_) || !is_about_it || std::ranges::count(roles, user->role) == 0) return false;
      all.steps.insert(user->number);
    }
    cuts_.push_back(all);
    return true;
  }

  void pair_references() {
    std::map<std::string, std::vector<std::size_t>> retains;
    for (const Step& step : script_.steps) {
      if (step.role == Role::repeat) retains.clear();
      if (step.role == Role::retain) retains[subject_of(step)].push_back(step.number);
      if (step.role != Role::release || (&step == &last_ && !repeats_) || retains[subject_of(step)].empty()) continue;
      cuts_.push_back({{retains[subject_of(step)].back(), step.number}});
      retains[subject_of(step)].pop_back();
    }
  }

  /// If the host wrote the very bytes that are expected, no other data matters.
  void cut_other_data() {
    if (!claims("expect_bytes") || last_.arguments[2].number < kTellingBytes) return;
    const std::vector<std::byte> expected = bytes_of(last_.arguments[1]);
    std::vector<const Step*> others;
    bool is_found = false;
    for (const Step& step : script_.steps) {
      if (step.role != Role::store) continue;
      const bool is_origin = writes_pattern_with(step, expected);
      if (!is_origin) others.push_back(&step);
      is_found = is_found || is_origin;
    }
    for (const Step* other : is_found ? others : std::vector<const Step*>()) cut(*other);
  }

  bool writes_to_source(const Step& step) const {
    return std::ranges::any_of(step.arguments, [&](const Term& argument) {
      return !argument.is_only_read && std::ranges::any_of(variables_in(argument), [&](const std::string& name) {
        return holds_data(name) && sources_.contains(name);
      });
    });
  }

  /// Whether the claim may rest on how long objects live.
  bool is_about_lifetime() const {
    return repeats_ || claims("expect_destroyed") || claims("expect_alive") ||
           (claims("expect_number") && last_.arguments[0].name.ends_with("COUNT"));
  }

  /// A command with a wait list orders the later ones of its queue. One that the host waits for leaves a clFinish,
  /// which could hang behind a user event.
  void cut_command(const Step& step) {
    const auto is_event = [](const std::string& name) { return type_of(name) == "cl_event"; };
    const std::string event = event_of(step);
    const bool waits = std::ranges::count_if(variables_in(step), is_event) > (event.empty() ? 0 : 1);
    const bool may_hold_something =
        step.number > first_user_event_ && (claims("expect_number") || claims("expect_alive"));
    if (waits || may_hold_something || writes_to_source(step)) return;
    Cut all{{step.number}};
    const auto finish_in_place_of = [&](const Step& wait) {
      all.instead.push_back({wait.number, Role::wait, "clFinish", {step.arguments.front()}, kStatus, Expects::success});
    };
    if (step.blocks) finish_in_place_of(step);
    for (const Step* user : users_[event]) {
      const bool only_waits = user->role == Role::wait && variables_in(*user).size() == 1;
      if (user == &step) continue;
      if ((user == &last_ && !repeats_) || !(only_waits || user->role == Role::retain || user->role == Role::release))
        return;
      if (only_waits) finish_in_place_of(*user);
      all.steps.insert(user->number);
    }
    if (all.instead.empty() || all.instead.back().number < first_user_event_) cuts_.push_back(all);
  }

  /// A map may be what makes a later call invalid, or changes an answer.
  void cut_map(const Step& step) {
    const bool may_go = script_.fault != Fault::claim || !sources_.empty();
    if (!may_go || step.result == kStatus || sources_.contains(step.result) || first_user_event_ != SIZE_MAX) return;
    const auto has_events = [](const Step* user) {
      return std::ranges::any_of(variables_in(*user), [](const std::string& name) { return stem_of(name) == "event"; });
    };
    if (has_events(&step) || std::ranges::any_of(users_[step.result], has_events) ||
        !cut_with_users(step, step.result, {Role::unmap}))
      return;
    cuts_.back().instead = {{step.number, Role::wait, "clFinish", {step.arguments.front()}, kStatus, Expects::success}};
  }

  void consider(const Step& step) {
    const std::string subject = subject_of(step);
    const bool was_idle = idle_queues_.contains(subject);
    if (step.function.starts_with("clEnqueue")) {
      for (const std::string& name : variables_in(step)) idle_queues_.erase(name);
    }
    if (step.function == "clEnqueueCommandBufferKHR" || step.role == Role::repeat) idle_queues_.clear();
    if (step.expects == Expects::refusal) {
      if (step.role == Role::make || step.role == Role::map || step.result == kStatus) cut(step);
      return;
    }
    switch (step.role) {
      case Role::make:
        if (stem_of(step.result) == "queue") idle_queues_.insert(step.result);
        cut_with_users(step, step.result,
                       {Role::retain, Role::release, Role::set_up, Role::store, Role::watch, Role::wait});
        break;
      case Role::release:
        // The release of a queue flushes it.
        if (!is_about_lifetime() && stem_of(subject) != "queue") cut(step);
        break;
      case Role::retain:
        if (!is_about_lifetime() && std::ranges::count(users_[subject], Role::release, &Step::role) == 0) cut(step);
        break;
      case Role::command: return cut_command(step);
      case Role::map: return cut_map(step);
      case Role::wait:
        if (was_idle) cut(step);
        if (step.function == "clFinish") idle_queues_.insert(subject);
        break;
      case Role::query:
        if (!claims("expect_number") || std::ranges::none_of(variables_in(step), [&](const std::string& name) {
              return stem_of(name) == "answer" && users_[name].size() > 1;
            }))
          cut(step);
        break;
      case Role::store:
        if (!sources_.contains(subject)) cut(step);
        break;
      case Role::watch:
        if (step.arguments.back().name != subject_of(last_) || last_.role != Role::claim) cut(step);
        break;
      case Role::pause:
        // It gives a command that is wrongly not held back its time to run, which one replay may not need.
        if (step.number < first_user_event_ || last_.role != Role::claim) cut(step);
        break;
      default: break;
    }
  }

  const Script& script_;
  const Step& last_;
  std::map<std::string, std::vector<const Step*>> users_;
  std::set<std::string> sources_;
  std::set<std::string> idle_queues_;
  std::size_t first_user_event_ = SIZE_MAX;
  bool repeats_ = false;
  std::vector<Cut> cuts_;
};

}  // namespace

std::vector<Cut> cuts_of(const Script& script) { return Cutter(script).cuts(); }

Script without(Script script, std::span<const Cut> cuts) {
  std::set<std::size_t> gone;
  std::map<std::size_t, Step> instead;
  for (const Cut& cut : cuts) {
    gone.insert(cut.steps.begin(), cut.steps.end());
    for (const Step& step : cut.instead) instead[step.number] = step;
  }
  std::erase_if(script.steps,
                [&](const Step& step) { return gone.contains(step.number) && !instead.contains(step.number); });
  for (Step& step : script.steps) {
    if (instead.contains(step.number)) step = instead.at(step.number);
  }
  return script;
}

}  // namespace clgate::script
