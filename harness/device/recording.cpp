#include "device/recording.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>
#include <thread>

#include "device/arguments.hpp"
#include "device/errors.hpp"
#include "device/recorded_call.hpp"
#include "os/stopwatch.hpp"

namespace clgate::device {
namespace {

using script::Expects;
using script::Step;

constexpr std::size_t kMostSteps = 40000;

/// Host memory is made by the steps below this number, at the top of the script. The others leave gaps between them,
/// for a claim behind a call and for a setting of an event before one.
constexpr std::size_t kFirstStep = kMostSteps;
constexpr std::size_t kGap = 64;

/// A check that waits this long between two calls may have meant to.
constexpr double kShortestPause = 0.0008;
constexpr std::uint64_t kPauseMicroseconds = 50000;

script::Term as_number(script::Term value) {
  value.type = "cl_ulong";
  return value;
}

script::Term text(const std::string& words) { return {.kind = script::Term::Kind::text, .name = words}; }

script::Term status_code(cl_int status) {
  const std::string name = error_name(status);
  return script::number(static_cast<std::uint64_t>(status), name.starts_with("CL_") ? name : std::to_string(status));
}

/// Keeps a script's view of the objects, commands and memory of a check. All of it is used under `mutex`.
struct Recorder {
  /// A command that is not known to be complete.
  struct Pending {
    std::size_t step;
    std::string queue;
    std::vector<std::string> events;  ///< those that it waits for, and its own
  };

  struct Copy {
    Extent extent;
    std::uint64_t original;
    model::Layout layout;
    model::Triple box;
  };

  std::size_t add(Step step) {
    if (last_number >= kFirstStep + kGap * kMostSteps) return last_number;
    if (step.number == 0) step.number = last_number += kGap;
    if (last_number >= kFirstStep + kGap * kMostSteps)
      step = {
          .number = last_number, .role = script::Role::claim, .function = "none", .flaw = "it makes too many calls"};
    send(step);
    return step.number;
  }

  std::size_t claim(const char* function, std::vector<script::Term> arguments, std::size_t number = 0) {
    return add({number, script::Role::claim, function, std::move(arguments)});
  }

  std::size_t claim_number(const std::string& what, const script::Term& actual, const script::Term& least,
                           const script::Term& most, std::size_t number = 0) {
    return claim("expect_number", {text(what), as_number(actual), as_number(least), as_number(most)}, number);
  }

  std::string allocate(Extent extent) {
    const std::string name = variables.make("host");
    const std::vector arguments{script::number(extent.size), script::number(extent.start % 4096)};
    if (++allocations < kFirstStep) add({allocations, script::Role::make, "host_memory", arguments, name});
    return name;
  }

  /// Ends the loans of the commands up to this step on the queue, and of those that they waited for.
  void complete(const std::string& queue, std::size_t last) {
    const auto done = std::ranges::stable_partition(
        pending, [&](const Pending& command) { return command.queue != queue || command.step > last; });
    const std::vector<Pending> commands(done.begin(), done.end());
    pending.erase(done.begin(), done.end());
    for (const Pending& command : commands) {
      memory.end_loans_of(command.step);
      for (const std::string& event : command.events) complete(event);
    }
  }

  void complete(const std::string& event) {
    if (const auto origin = origins.extract(event)) complete(origin.mapped().queue, origin.mapped().step);
  }

  /// The calls that poll make one step.
  bool repeats_previous(const Step& step) const {
    const auto same_start = [&](std::size_t count) {
      return std::ranges::equal(std::span(step.arguments).first(count), std::span(previous.arguments).first(count));
    };
    return previous.number == last_number && step.function == previous.function &&
           (step.role == script::Role::query || step.role == script::Role::wait || previous_gave_null) &&
           same_start(std::min<std::size_t>(step.arguments.size(), 2));
  }

  void move_to_page(Step& step, std::span<const RawArgument> arguments);
  void enqueue(const RecordedCall& call);
  void take_results(RecordedCall& call, std::uint64_t returned);
  void take_map(const RecordedCall& call, std::uint64_t returned);

  std::function<void(const Step&)> send;
  std::mutex mutex;
  Variables variables;
  RecordedMemory memory{[this](Extent extent) { return allocate(extent); },
                        [this](Step step) { add(std::move(step)); }};
  std::size_t allocations = 0;
  std::size_t last_number = kFirstStep;
  std::size_t settings = 0;
  Step previous;
  bool previous_gave_null = false;
  os::Stopwatch since_call;
  std::map<std::size_t, std::pair<RecordedCall, std::thread::id>> in_progress;
  std::map<std::string, Step> last_of_function;  ///< in lower case, since the bindings spell some in their own way
  std::map<std::thread::id, Step> last_query;
  std::map<std::uint64_t, std::string> answers;
  std::map<std::string, std::vector<Extent>> reach;  ///< by variable: the host memory that a command on it can change
  std::map<std::string, std::string> queue_of_commands;
  std::map<std::string, int> references;
  std::vector<Pending> pending;
  std::map<std::string, Pending> origins;  ///< by event
  std::set<std::string> set_later;
  std::map<const void*, std::string> counters;  ///< by the group of objects, or the user data of a callback
  std::vector<Copy> copies;
  Extent lent_page;
  std::string page;  ///< its variable
};

/// Never destroyed: the driver may be called until the very end of the process.
Recorder* the_recorder = nullptr;

/// Runs `work` on the recorder, if there is one.
template <class Work>
auto with_recorder(const Work& work) {
  using Returned = std::invoke_result_t<Work, Recorder&>;
  if (!is_recording) return Returned();
  const std::lock_guard lock(the_recorder->mutex);
  return work(*the_recorder);
}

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

/// Stands between the driver and the callback of an event, so that the script waits for it where it ran.
struct Relay {
  using Callback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

  static void CL_CALLBACK run(cl_event event, cl_int status, void* given) {
    const Relay& relay = *static_cast<const Relay*>(given);
    with_recorder([&](Recorder& recorder) {
      if (status == CL_COMPLETE) recorder.complete(recorder.variables.of(word_of(event)));
      recorder.add({.function = "await_call", .arguments = {script::address_of(relay.calls)}});
    });
    relay.callback(event, status, relay.data);
  }

  Callback callback;
  void* data;
  std::string calls;
};

void relay_callback(Recorder& recorder, std::span<const RawArgument> arguments, Step& step) {
  static auto* const relays = new std::list<Relay>;
  auto& callback = *static_cast<Relay::Callback*>(arguments[2].place);
  void*& data = *static_cast<void**>(arguments[3].place);
  Relay& relay = relays->emplace_back(Relay{callback, data, recorder.variables.make("calls")});
  recorder.counters[data] = relay.calls;
  callback = Relay::run;
  data = &relay;
  step.arguments[2] = {.kind = script::Term::Kind::function, .name = "count_call"};
  step.arguments[3] = script::address_of(relay.calls);
  step.flaw.clear();
}

/// A script finds its devices and the functions of extensions by itself, and it never frees host memory.
bool is_of_no_use(const std::string& function, std::span<const RawArgument> arguments) {
  return model::matches_filter("cl*Device:clGetDevice*:clGetPlatform*:clGetExtension*:clGetSupported*", function) ||
         (function.ends_with("DestructorCallback") && *static_cast<void**>(arguments[1].place) != nullptr);
}

std::size_t claim_of_last(const std::string& function,
                          const std::function<std::size_t(Recorder&, const Step&)>& claim) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    const auto found = recorder.last_of_function.find(
        model::lower_case(function.empty() ? recorder.last_query[std::this_thread::get_id()].function : function));
    if (found == recorder.last_of_function.end()) return 0;
    Step step = found->second;
    step.role = script::Role::other;
    step.expects = Expects::nothing;
    recorder.add(step);
    return claim(recorder, step);
  });
}

const script::Term kAnyMore = script::number(UINT64_MAX, "CL_ULONG_MAX");

}  // namespace

void start_recording(std::function<void(const Step&)> send) {
  the_recorder = new Recorder{std::move(send)};
  is_recording = true;
}

std::size_t record_call(const char* function, std::span<const RawArgument> arguments, const char* returns) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    if (is_of_no_use(function, arguments)) return 0;
    const bool has_paused = recorder.since_call.seconds() > kShortestPause && !recorder.pending.empty();
    recorder.memory.note_stores();
    RecordedCall call(function, arguments, returns, recorder.variables, recorder.memory);
    Step& step = call.step;
    if (step.function == "clSetEventCallback" && call.word("callback") != 0) relay_callback(recorder, arguments, step);
    if (step.function.find("Free") != std::string::npos) {
      for (const Extent allocation : call.allocations) recorder.memory.end_shared(allocation.start);
    }
    if (step.function == "clSetUserEventStatus") {
      if (recorder.set_later.contains(call.variable("event"))) return 0;
      // The call that another thread is in may wait for this event, so a script sets it from a thread too.
      for (const auto& [number, other] : recorder.in_progress) {
        if (other.second == std::this_thread::get_id() ||
            !(other.first.step.blocks || other.first.step.role == script::Role::wait))
          continue;
        recorder.add({number - 1 - recorder.settings++ % (kGap / 2), script::Role::other, "set_later", step.arguments});
        return 0;
      }
    }
    recorder.move_to_page(step, arguments);
    if (recorder.repeats_previous(step)) {
      step.number = recorder.previous.number;
    } else if (has_paused) {
      recorder.add(
          {.role = script::Role::pause, .function = "usleep", .arguments = {script::number(kPauseMicroseconds)}});
    }
    const std::size_t number = step.number = recorder.add(step);
    recorder.previous = recorder.last_of_function[model::lower_case(function)] = step;
    if (step.role == script::Role::query) recorder.last_query[std::this_thread::get_id()] = step;
    if (step.function.starts_with("clEnqueue")) recorder.enqueue(call);
    return recorder.in_progress.try_emplace(number, std::move(call), std::this_thread::get_id()).second ? number : 0;
  });
}

void record_return(std::size_t step, std::uint64_t returned, std::optional<cl_int> status) {
  with_recorder([&](Recorder& recorder) {
    const auto ended = recorder.in_progress.extract(step);
    RecordedCall& call = ended.mapped().first;
    recorder.previous_gave_null = call.step.role == script::Role::make && !status && returned == 0;
    if (status.value_or(CL_SUCCESS) != CL_SUCCESS) {
      call.step.expects = Expects::refusal;
      recorder.add(call.step);
      recorder.memory.end_loans_of(step);
    } else if (call.step.flaw.empty() && !recorder.previous_gave_null) {
      recorder.take_results(call, returned);
    }
    recorder.since_call = {};
  });
}

std::shared_ptr<void> note_host_memory(model::Bytes bytes) {
  return with_recorder([&](Recorder& recorder) {
    return recorder.memory.add_host_memory({word_of(bytes.data()), bytes.size()});
  });
}

void note_read_only(model::ConstBytes bytes) {
  with_recorder([&](Recorder& recorder) {
    recorder.memory.note_stores();
    const script::Term start = recorder.memory.place_of({word_of(bytes.data()), bytes.size()});
    recorder.add({0, script::Role::set_up, "make_read_only", {start, script::number(bytes.size())}});
  });
}

void note_copy(model::ConstBytes copy, const std::byte* original, const model::Layout& layout,
               const model::Triple& box) {
  with_recorder([&](Recorder& recorder) {
    recorder.copies.push_back({{word_of(copy.data()), copy.size()}, word_of(original), layout, box});
  });
}

void note_lent_page(const void* page) {
  with_recorder([&](Recorder& recorder) {
    recorder.page = recorder.allocate(recorder.lent_page = {word_of(page), 4096});
  });
}

void note_page_is_guarded() {
  with_recorder(
      [](Recorder& recorder) { recorder.add({.function = "guard", .arguments = {script::variable(recorder.page)}}); });
}

void note_set_later(cl_event event) {
  with_recorder([&](Recorder& recorder) {
    const std::string name = *recorder.set_later.insert(recorder.variables.of(word_of(event))).first;
    recorder.add({.function = "set_later", .arguments = {script::variable(name), script::number(0, "CL_COMPLETE")}});
  });
}

void note_watch(cl_mem object, const void* group) {
  with_recorder([&](Recorder& recorder) {
    std::string& watched = recorder.counters[group];
    if (script::stem_of(watched) != "watched") watched = recorder.variables.make("watched");
    if (const std::string name = recorder.variables.of(word_of(object)); !name.empty())
      recorder.add({0, script::Role::watch, "watch", {script::variable(name), script::address_of(watched)}});
  });
}

void note_flaw(const std::string& reason) {
  with_recorder([&](Recorder& recorder) { recorder.add({.function = "none", .flaw = reason}); });
}

std::size_t claim_level_heap(const std::function<void()>& round) {
  with_recorder([](Recorder& recorder) { recorder.add({.role = script::Role::repeat, .function = "heap_may_grow"}); });
  round();
  return with_recorder([](Recorder& recorder) { return recorder.last_number; });
}

std::size_t claim_bytes(const std::byte* first_wrong, model::ConstBytes expected) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    std::size_t size = 1;
    while (size < std::min<std::size_t>(expected.size(), 8) && first_wrong[size] != expected[size]) ++size;
    std::uint64_t address = word_of(first_wrong);
    for (auto copy = recorder.copies.rbegin(); copy != recorder.copies.rend(); ++copy) {
      if (!copy->extent.contains(address)) continue;
      const std::size_t offset = address - copy->extent.start;
      address = copy->original + copy->layout.row_start(copy->box, offset / copy->box[0]) + offset % copy->box[0];
      size = std::min(size, copy->box[0] - offset % copy->box[0]);
    }
    recorder.copies.clear();
    const std::optional<script::Term> place = recorder.memory.find(address);
    if (!place) return 0;
    return recorder.claim("expect_bytes", {*place, script::array_of(expected.first(size)), script::number(size)});
  });
}

std::size_t claim_other_bytes(model::ConstBytes wrong) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    const auto place = recorder.memory.find(word_of(wrong.data()));
    return place ? recorder.claim("expect_other_bytes", {*place, script::array_of(wrong), script::number(wrong.size())})
                 : 0;
  });
}

std::size_t claim_status(const std::string& function, cl_int expected, cl_int other) {
  return claim_of_last(function, [&](Recorder& recorder, const Step& call) {
    return recorder.claim("expect_status",
                          {script::variable(script::kStatus), status_code(expected), status_code(other)},
                          call.number + 1);
  });
}

std::size_t claim_allocation(const std::string& function, bool is_expected) {
  return claim_of_last(function, [&](Recorder& recorder, const Step& call) {
    return recorder.claim_number("the pointer", script::variable(call.result), script::number(is_expected ? 1 : 0),
                                 is_expected ? kAnyMore : script::number(0), call.number + 1);
  });
}

std::size_t claim_answer(const std::string& what, std::uint64_t least, std::uint64_t most) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    const Step& query = recorder.last_query[std::this_thread::get_id()];
    const std::vector<std::string> names = variables_in(query);
    const auto answer = std::ranges::find(names, "answer", script::stem_of);
    if (answer == names.end()) return 0;
    recorder.add(query);
    const auto value = [&](std::uint64_t word) {
      const std::string handle = recorder.variables.of(word);
      if (!handle.empty() && script::stem_of(handle) != "point") return script::variable(handle);
      return recorder.memory.find(word, false).value_or(word == UINT64_MAX ? kAnyMore : script::number(word));
    };
    return recorder.claim_number(what, script::variable(*answer), value(least), value(most), query.number + 1);
  });
}

std::size_t claim_order(const std::string& what, std::uint64_t earlier, std::uint64_t later) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    if (!recorder.answers.contains(earlier) || !recorder.answers.contains(later)) return 0;
    return recorder.claim_number(what, script::variable(recorder.answers[later]),
                                 script::variable(recorder.answers[earlier]), kAnyMore);
  });
}

std::size_t claim_mapped_at(const void* mapped, const void* expected) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    const auto actual = recorder.memory.find(word_of(mapped));
    const auto right = recorder.memory.find(word_of(expected), false);
    return actual && right ? recorder.claim_number("the map's pointer", *actual, *right, *right) : 0;
  });
}

std::size_t claim_aligned(const void* pointer, std::size_t alignment) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    const auto place = recorder.memory.find(word_of(pointer));
    return place ? recorder.claim("expect_aligned", {*place, script::number(alignment)}) : 0;
  });
}

std::size_t claim_page_untouched() {
  return with_recorder([](Recorder& recorder) { return recorder.claim("expect_no_touch", {}); });
}

std::size_t claim_complete(cl_event event) {
  return with_recorder([&](Recorder& recorder) {
    const std::string answer = recorder.variables.make("answer");
    const std::vector arguments{script::variable(recorder.variables.of(word_of(event))),
                                constant(CL_EVENT_COMMAND_EXECUTION_STATUS), script::number(sizeof(cl_int)),
                                script::address_of(answer), script::number(0, "NULL")};
    recorder.add({0, script::Role::query, "clGetEventInfo", arguments, script::kStatus, Expects::success});
    const script::Term complete = script::number(CL_COMPLETE, "CL_COMPLETE");
    return recorder.claim_number("the status of the event", script::variable(answer), complete, complete);
  });
}

std::size_t claim_destroyed(const void* group, cl_command_queue queue) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    if (!recorder.counters.contains(group)) return 0;
    return recorder.claim("expect_destroyed", {script::address_of(recorder.counters[group]),
                                               script::variable(recorder.variables.of(word_of(queue)))});
  });
}

std::size_t claim_alive(const void* group, std::size_t objects) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    if (!recorder.counters.contains(group)) return 0;
    return recorder.claim("expect_alive", {script::address_of(recorder.counters[group]), script::number(objects)});
  });
}

std::size_t claim_called(const void* user_data, bool is_expected) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    if (!recorder.counters.contains(user_data)) return 0;
    const std::string& calls = recorder.counters[user_data];
    if (is_expected) return recorder.claim("expect_call", {script::address_of(calls)});
    return recorder.claim_number("the calls of the callback", script::variable(calls), script::number(0),
                                 script::number(0));
  });
}

std::size_t claim_return() {
  return with_recorder(
      [](Recorder& recorder) { return recorder.in_progress.empty() ? 0 : recorder.in_progress.begin()->first; });
}

}  // namespace clgate::device
