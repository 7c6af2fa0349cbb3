#include "check/known_bugs.hpp"

#include <algorithm>
#include <mutex>

#include "check/context.hpp"
#include "check/running.hpp"
#include "model/failure.hpp"

namespace clgate::check {
namespace {

/// Threads of one check can meet a feature at once.
void note_met(const std::string& entry) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  Running& running = Running::current();
  if (running.check.observation.met.insert(entry).second) running.send({.met = entry});
}

/// Whether the check is there to show a bug that has this entry.
bool is_own_feature(const std::string& entry) {
  const auto& own = job().precautions.own;
  const auto named = own.find(Running::current().check.id);
  return named != own.end() && named->second.contains(entry);
}

bool is_watched(const std::string& entry) {
  return job().precautions.watched.contains(entry) && !is_own_feature(entry);
}

void stop_if_harmful(const sequence::Features& features) {
  if (const std::string* entry = sequence::entry_matching(features, job().precautions.harmful)) stop_at(*entry);
  if (!features.contains(sequence::kSecondDevice)) return;
  if (const std::string* entry = sequence::entry_matching(features, job().peer_harmful)) stop_at(*entry);
}

/// Those that the arguments show. enqueue() knows more, such as the kind of a pointer.
sequence::Features features_in(const protocol::Call& call, model::Command command) {
  using Type = protocol::Value::Type;
  sequence::Features features;
  for (const protocol::Value& argument : call.arguments) {
    if (argument.type == Type::sub_buffer) sequence::add_features_of(model::ObjectKind::sub_buffer, features);
    if (argument.type == Type::image) features.insert("on-image");
  }
  const auto word = [&](std::size_t argument, std::size_t index = 0) {
    return call.arguments.at(argument).words.at(index);
  };
  // clEnqueueFillBuffer takes a queue, the buffer, a pattern, its size, an offset and a size. The last word of a
  // sub-buffer is its origin.
  if (command == model::Command::fill && word(1, 2) + word(4) >= sequence::kFirstFarOffset)
    features.insert(sequence::kFarOffset);
  if (command == model::Command::fill && word(3) > sequence::kWidestPlainPattern) features.insert("wide-pattern");
  if (command == model::Command::fill && word(5) >= sequence::kFirstLargeSize) features.insert("large");
  // Every migration takes its flags just before the wait list and the event.
  if (row_of(command).action == model::Action::migrate && (word(call.count - 4) & CL_MIGRATE_MEM_OBJECT_HOST) != 0)
    features.insert(model::name_of(model::Migration::to_host));
  return features;
}

}  // namespace

bool watches_features() {
  const protocol::Precautions& precautions = job().precautions;
  return !Running::current().check.is_sequence && !device::KnownCalls::are_running &&
         !(precautions.harmful.empty() && precautions.watched.empty() && job().peer_harmful.empty());
}

void add_feature(std::string_view feature) { Running::current().check.features.insert(feature); }

void meet(sequence::Features features) {
  if (!watches_features()) return;
  const sequence::Features& of_check = Running::current().check.features;
  features.insert(of_check.begin(), of_check.end());
  stop_if_harmful(features);
  for (const std::string& entry : job().precautions.watched) {
    if (!sequence::has_all(features, entry) || !is_watched(entry)) continue;
    if (stops_at(entry)) stop_at(entry);
    note_met(entry);
  }
}

bool works_around(const std::string& feature) {
  return is_watched(feature) || job().precautions.harmful.contains(feature);
}

bool was_shown(const std::string& signature) {
  const auto& check = Running::current().check;
  return std::ranges::any_of(job().precautions.expected, [&](const auto& of_feature) {
    const auto& [feature, signatures] = of_feature;
    return (check.observation.met.contains(feature) || is_own_feature(feature)) && signatures.contains(signature);
  });
}

bool expects(const std::string& signature) {
  return !job().precautions.seen_to_pass.contains(Running::current().check.id) && was_shown(signature);
}

bool stops_at(const std::string& entry) {
  const protocol::Precautions& precautions = job().precautions;
  if (precautions.harmful.contains(entry)) return true;
  return precautions.stopping.contains(entry) && is_watched(entry) &&
         !precautions.seen_to_pass.contains(Running::current().check.id);
}

void stop_at(const std::string& entry) {
  model::Observation ending = model::not_run("a known failure avoids " + entry);
  ending.met = {entry};
  stop(ending);
}

void keep_from_harm(const protocol::Call& call) {
  const auto is_it = [&](const model::CommandInfo& row) { return call.name() == row.function && !row.is_marker(); };
  const auto* row = std::ranges::find_if(model::kCommands, is_it);
  if (row == model::kCommands.end()) return;
  sequence::Features features = features_in(call, row->value);
  features.insert(Running::current().check.features.begin(), Running::current().check.features.end());
  for (const sequence::Op op : sequence::ops_of(*row)) {
    sequence::Features with_op = features;
    with_op.insert(model::name_of(op));
    stop_if_harmful(with_op);
  }
}

bool may_have_damaged_process() {
  const protocol::Precautions& precautions = job().precautions;
  const model::Observation& seen = Running::current().check.observation;
  const auto is_damaging = [&](const std::string& name) { return precautions.damaging.contains(name); };
  const std::string& id = Running::current().check.id;
  const auto is_shown = [&](const std::string& feature) { return precautions.expected.contains(feature); };
  const bool is_explained =
      precautions.explained.contains(id) || precautions.own.contains(id) || std::ranges::any_of(seen.met, is_shown);
  return is_damaging(id) || std::ranges::any_of(seen.met, is_damaging) ||
         (precautions.ends_after_wrong_data && seen.wrong_bytes && !is_explained);
}

}  // namespace clgate::check
