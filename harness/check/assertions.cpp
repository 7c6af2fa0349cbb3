#include "check/assertions.hpp"

#include <fmt/format.h>

#include <cstring>

#include "check/context.hpp"
#include "check/mismatch.hpp"
#include "check/running.hpp"
#include "device/errors.hpp"
#include "model/failure.hpp"
#include "model/text.hpp"

namespace clgate::check {
namespace {

Assertion wrong_data(Mismatch mismatch) {
  mismatch.stream = seed();
  mismatch.rounds = Running::current().check.patterns_taken;
  Assertion wrong = diagnose(mismatch);
  wrong.failure.topic = model::kWrongData;
  if (const auto commands = device::last_commands(); !commands.empty())
    wrong.failure.detail += "\nthe last commands:\n  " + model::join(commands, "\n  ");
  return wrong;
}

/// The call that the driver should have refused: the last one that does not just wait, query or release.
protocol::Call taken_call(const std::vector<protocol::Call>& calls) {
  for (const char* others : {"clRe*:clGet*:clF*:clWait*:*Unmap*:*Marker*:*Free*", "clRe*"}) {
    const auto found = std::find_if(calls.rbegin(), calls.rend(), [&](const protocol::Call& call) {
      return !model::matches_filter(others, std::string(call.name()));
    });
    if (found != calls.rend()) return *found;
  }
  return protocol::Call("the call");
}

[[noreturn]] void end_before_commands_run(const model::Observation& ending) {
  if (Running& running = Running::current(); running.report_now) {
    running.check.must_retire = true;
    conclude_with(ending);
    running.report_now();
  }
  stop(ending);
}

}  // namespace

void assert_that(const Assertion& assertion, const std::string& context) {
  if (assertion) return;
  model::Observation failure = assertion.failure;
  if (!context.empty()) failure.detail.insert(0, context + ": ");
  stop(failure);
}

Assertion named(const std::string& signature, const std::string& detail, const Assertion& assertion) {
  if (assertion) return {};
  Assertion renamed(signature, detail + '\n' + assertion.failure.detail, assertion.failure.recorded_step);
  renamed.failure.wrong_bytes = assertion.failure.wrong_bytes;
  return renamed;
}

bool are_equal(model::ConstBytes actual, model::ConstBytes expected) {
  const auto same = [](auto one, auto other) {
    return one.empty() || std::memcmp(one.data(), other.data(), one.size()) == 0;
  };
  const std::size_t tail = std::min<std::size_t>(actual.size(), 64);
  return same(actual.last(tail), expected.last(tail)) && same(actual, expected);
}

Assertion holds(model::ConstBytes actual, model::Pattern expected, std::size_t position) {
  if (expected.matches(actual, position)) return {};
  std::vector<std::byte> bytes(actual.size());
  expected.write(bytes, position);
  return wrong_data({.actual = actual, .expected = bytes, .position = position});
}

Assertion holds(model::ConstBytes actual, model::ConstBytes expected, std::optional<model::Range> changed) {
  if (actual.size() != expected.size()) throw std::logic_error("holds() was given two sizes");
  if (are_equal(actual, expected)) return {};
  const model::Range range = changed.value_or(model::Range{0, actual.size()});
  return wrong_data(
      {.actual = actual, .expected = expected, .changed_begin = range.offset, .changed_end = range.end()});
}

model::Observation failed_call(const std::string& function, const std::string& error) {
  const std::string signature = fmt::format("{} returned {}", function, error);
  return {.outcome = model::Outcome::violated,
          .detail = fmt::format("a valid call failed: {}\n{} returned {}, not CL_SUCCESS", signature,
                                device::last_failed_call(function), error),
          .signature = signature,
          .symptom = model::Symptom::failed_call,
          .call = function,
          .error = error,
          .recorded_step = error == "null" ? device::claim_allocation(function, true)
                                           : device::claim_status(function, CL_SUCCESS, CL_SUCCESS)};
}

void succeed(const char* function, cl_int status) {
  if (status != CL_SUCCESS) throw cl::Error(status, function);
}

Assertion fails_with(const Invalid& invalid, const std::function<void()>& call) {
  const std::string expected = device::error_name(invalid.error);
  const auto wrong_refusal = [&](const std::string& signature, const std::string& what_happened,
                                 const std::string& function, const std::string& made, const std::string& error) {
    Assertion wrong(signature, fmt::format("for {0}, {1} {2}\n{3} returned {4}, not {2}", invalid.what, what_happened,
                                           expected, made, error.empty() ? "CL_SUCCESS" : error));
    wrong.failure.topic = invalid.what;
    wrong.failure.symptom = model::Symptom::wrong_refusal;
    wrong.failure.error = error;
    wrong.failure.recorded_step =
        function == "clSVMAlloc"
            ? device::claim_allocation(function, false)
            : device::claim_status(function, invalid.error, invalid.other_error.value_or(invalid.error));
    return wrong;
  };
  device::CallLog log;
  try {
    call();
  } catch (const cl::Error& error) {
    if (error.err() == invalid.error || error.err() == invalid.other_error) return {};
    const std::string name = device::error_name(error.err());
    return wrong_refusal(model::kRefusedWith + name, fmt::format("{} returned {}, not", error.what(), name),
                         error.what(), device::last_failed_call(error.what()), name);
  }
  Running::current().check.must_retire = true;
  const protocol::Call taken = taken_call(log.calls);
  return wrong_refusal(model::kNotRefused, "the call succeeded, and must return", std::string(taken.name()),
                       describe(taken, protocol::Detail::brief), "");
}

void assert_before_commands_run(const Assertion& assertion) {
  if (!assertion) end_before_commands_run(assertion.failure);
}

void pass_before_commands_run(const std::string& choice) { end_before_commands_run({.detail = choice}); }

}  // namespace clgate::check
