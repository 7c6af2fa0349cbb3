#include "device/recorder.hpp"

#include <cstring>

namespace clgate::device {

using script::Step;

void Recorder::move_to_page(Step& step, std::span<const RawArgument> arguments) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    script::Term& array = step.arguments[index];
    if (array.kind != script::Term::Kind::compound) continue;
    const std::uint64_t address = *static_cast<const std::uint64_t*>(arguments[index].place);
    if (!lent_page.contains(address)) continue;
    script::Term place = script::variable(page, address - lent_page.start);
    const script::Term size = script::number(array.parts.size() * array.parts.front().width);
    add({.function = "memcpy", .arguments = {place, array, size}});
    place.type = array.type.substr(0, array.type.find('[')) + " *";
    array = place;
    step.role = script::Role::other;
  }
}

void Recorder::enqueue(const RecordedCall& call) {
  const Step& step = call.step;
  Pending command{step.number};
  for (const std::string& name : variables_in(step)) {
    if (script::stem_of(name) == "queue") command.queue = name;
    if (command.queue.empty() && queue_of_commands.contains(name)) command.queue = queue_of_commands[name];
    if (script::type_of(name) == "cl_event") command.events.push_back(name);
    if (call.outputs.contains(name)) origins[name] = {step.number, command.queue};
  }
  for (const Extent extent : call.written) memory.lend(extent, step.number);
  for (const script::Term& argument : step.arguments) {
    if (argument.is_only_read && step.role != script::Role::map) continue;
    for (const std::string& name : variables_in(argument)) {
      for (const Extent extent : reach[name]) memory.lend(extent, step.number);
    }
  }
  pending.push_back(command);
}

void Recorder::take_map(const RecordedCall& call, std::uint64_t returned) {
  const bool is_writable = (call.word("map_flags") & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
  const bool is_svm = call.step.result == script::kStatus;
  Extent extent{is_svm ? call.word("pointer") : returned, call.word("size")};
  std::optional<MappedRows> rows;
  if (call.word("region") != 0) {
    const auto pitch = [&](const char* name) {
      const std::string variable = call.variable(name);
      return variable.empty() ? 0 : *static_cast<const std::size_t*>(call.outputs.at(variable).first);
    };
    rows = {call.box(),
            {.row_pitch = pitch("row_pitch"), .slice_pitch = pitch("slice_pitch")},
            call.variable("row_pitch"),
            call.variable("slice_pitch")};
    // The rows of a 1D array are its slices.
    if (rows->box[2] == 1 && rows->layout.slice_pitch > 0 &&
        rows->layout.slice_pitch < rows->box[1] * rows->layout.row_pitch)
      std::swap(rows->box[1], rows->box[2]);
    extent.size = rows->layout.end_of(rows->box);
  }
  const script::Term start = is_svm ? memory.place_of({extent.start, 1}) : script::variable(call.step.result);
  memory.add_map(extent, start, call.variable("source"), is_writable, rows);
  memory.lend(extent, call.step.number);
}

void Recorder::take_results(RecordedCall& call, std::uint64_t returned) {
  const Step& step = call.step;
  const std::vector<std::string> names = variables_in(step);
  for (const auto& [name, place] : call.outputs) {
    std::uint64_t value = 0;
    std::memcpy(&value, place.first, place.second);
    if (script::stem_of(name) == "event") variables.bind(value, name);
    if (script::stem_of(name) == "point") variables.bind(value + 1, name);
    if (script::stem_of(name) != "answer") continue;
    answers[value] = name;
    if (call.word("query") != CL_EVENT_COMMAND_EXECUTION_STATUS || value != CL_COMPLETE) continue;
    complete(names.front());
    add({step.number, script::Role::wait, "await_complete", {step.arguments.front()}});
  }

  const bool shares = step.role == script::Role::make
                          ? (call.word("flags") & CL_MEM_COPY_HOST_PTR) == 0
                          : step.role == script::Role::set_up || step.function.starts_with("clCommand");
  if (shares && !names.empty()) {
    std::vector<Extent> all = call.allocations;
    for (const std::string& name : names) all.insert(all.end(), reach[name].begin(), reach[name].end());
    reach[step.role == script::Role::make ? step.result : names.front()] = all;
  }
  if (step.role == script::Role::map) take_map(call, returned);
  if (step.role == script::Role::make && script::stem_of(step.result) == "shared") {
    const bool is_open = step.function == "clSVMAlloc" ? (call.word("flags") & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0
                                                       : step.function != "clDeviceMemAllocINTEL";
    memory.add_shared({returned, call.word("size")}, step.result, is_open);
  } else if (step.role == script::Role::make) {
    variables.bind(returned, step.result);
    references[step.result] = 1;
    if (script::stem_of(step.result) == "image") variables.pixel_sizes[step.result] = call.pixel_size;
    if (script::stem_of(step.result) == "commands") queue_of_commands[step.result] = names.front();
  }
  if (step.role == script::Role::retain) ++references[names.back()];
  if (step.role == script::Role::release && !names.empty() && --references[names.back()] == 0)
    memory.end_maps_of(names.back());
  if (step.function.starts_with("clEnqueue") && (step.blocks && !names.empty())) complete(names.front(), step.number);
  if (step.function == "clFinish") complete(names.front(), step.number);
  if (step.function == "clWaitForEvents") {
    for (const std::string& event : names) complete(event);
  }
}

}  // namespace clgate::device
