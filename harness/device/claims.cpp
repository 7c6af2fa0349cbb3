// The steps in which a script tests what the driver gave.

#include "device/arguments.hpp"
#include "device/errors.hpp"
#include "device/recorder.hpp"

namespace clgate::device {
namespace {

using script::Expects;
using script::Step;

script::Term as_number(script::Term value) {
  value.type = "cl_ulong";
  return value;
}

script::Term text(const std::string& words) { return {.kind = script::Term::Kind::text, .name = words}; }

script::Term status_code(cl_int status) {
  const std::string name = error_name(status);
  return script::number(static_cast<std::uint64_t>(status), name.starts_with("CL_") ? name : std::to_string(status));
}

std::size_t add_claim(Recorder& recorder, const char* function, std::vector<script::Term> arguments,
                      std::size_t number = 0) {
  return recorder.add({number, script::Role::claim, function, std::move(arguments)});
}

std::size_t claim_number(Recorder& recorder, const std::string& what, const script::Term& actual,
                         const script::Term& least, const script::Term& most, std::size_t number = 0) {
  return add_claim(recorder, "expect_number", {text(what), as_number(actual), as_number(least), as_number(most)},
                   number);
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
    return add_claim(recorder, "expect_bytes", {*place, script::array_of(expected.first(size)), script::number(size)});
  });
}

std::size_t claim_other_bytes(model::ConstBytes wrong) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    const auto place = recorder.memory.find(word_of(wrong.data()));
    return place ? add_claim(recorder, "expect_other_bytes",
                             {*place, script::array_of(wrong), script::number(wrong.size())})
                 : 0;
  });
}

std::size_t claim_status(const std::string& function, cl_int expected, cl_int other) {
  return claim_of_last(function, [&](Recorder& recorder, const Step& call) {
    return add_claim(recorder, "expect_status",
                     {script::variable(script::kStatus), status_code(expected), status_code(other)}, call.number + 1);
  });
}

std::size_t claim_allocation(const std::string& function, bool is_expected) {
  return claim_of_last(function, [&](Recorder& recorder, const Step& call) {
    return claim_number(recorder, "the pointer", script::variable(call.result), script::number(is_expected ? 1 : 0),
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
    return claim_number(recorder, what, script::variable(*answer), value(least), value(most), query.number + 1);
  });
}

std::size_t claim_order(const std::string& what, std::uint64_t earlier, std::uint64_t later) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    if (!recorder.answers.contains(earlier) || !recorder.answers.contains(later)) return 0;
    return claim_number(recorder, what, script::variable(recorder.answers[later]),
                        script::variable(recorder.answers[earlier]), kAnyMore);
  });
}

std::size_t claim_mapped_at(const void* mapped, const void* expected) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    const auto actual = recorder.memory.find(word_of(mapped));
    const auto right = recorder.memory.find(word_of(expected), false);
    return actual && right ? claim_number(recorder, "the map's pointer", *actual, *right, *right) : 0;
  });
}

std::size_t claim_aligned(const void* pointer, std::size_t alignment) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    const auto place = recorder.memory.find(word_of(pointer));
    return place ? add_claim(recorder, "expect_aligned", {*place, script::number(alignment)}) : 0;
  });
}

std::size_t claim_page_untouched() {
  return with_recorder([](Recorder& recorder) { return add_claim(recorder, "expect_no_touch", {}); });
}

std::size_t claim_complete(cl_event event) {
  return with_recorder([&](Recorder& recorder) {
    const std::string answer = recorder.variables.make("answer");
    const std::vector arguments{script::variable(recorder.variables.of(word_of(event))),
                                constant(CL_EVENT_COMMAND_EXECUTION_STATUS), script::number(sizeof(cl_int)),
                                script::address_of(answer), script::number(0, "NULL")};
    recorder.add({0, script::Role::query, "clGetEventInfo", arguments, script::kStatus, Expects::success});
    const script::Term complete = script::number(CL_COMPLETE, "CL_COMPLETE");
    return claim_number(recorder, "the status of the event", script::variable(answer), complete, complete);
  });
}

std::size_t claim_destroyed(const void* group, cl_command_queue queue) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    if (!recorder.counters.contains(group)) return 0;
    return add_claim(
        recorder, "expect_destroyed",
        {script::address_of(recorder.counters[group]), script::variable(recorder.variables.of(word_of(queue)))});
  });
}

std::size_t claim_alive(const void* group, std::size_t objects) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    if (!recorder.counters.contains(group)) return 0;
    return add_claim(recorder, "expect_alive", {script::address_of(recorder.counters[group]), script::number(objects)});
  });
}

std::size_t claim_called(const void* user_data, bool is_expected) {
  return with_recorder([&](Recorder& recorder) -> std::size_t {
    if (!recorder.counters.contains(user_data)) return 0;
    const std::string& calls = recorder.counters[user_data];
    if (is_expected) return add_claim(recorder, "expect_call", {script::address_of(calls)});
    return claim_number(recorder, "the calls of the callback", script::variable(calls), script::number(0),
                        script::number(0));
  });
}

std::size_t claim_return() {
  return with_recorder(
      [](Recorder& recorder) { return recorder.in_progress.empty() ? 0 : recorder.in_progress.begin()->first; });
}

}  // namespace clgate::device
