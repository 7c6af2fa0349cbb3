#include "device/recording.hpp"

#include "device/arguments.hpp"
#include "device/recorder.hpp"

namespace clgate::device {
namespace {

using script::Expects;
using script::Step;

/// A check that waits this long between two calls may have meant to.
constexpr double kShortestPause = 0.0008;
constexpr std::uint64_t kPauseMicroseconds = 50000;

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
      // Destructors drop the error of a valid release or unmap, on which a claim may rest, so a script still makes it.
      const bool is_valid =
          !is_refusal_wanted() && (call.step.role == script::Role::release || call.step.role == script::Role::unmap);
      call.step.expects = is_valid ? Expects::nothing : Expects::refusal;
      if (is_valid) call.step.role = script::Role::other;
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

}  // namespace clgate::device
