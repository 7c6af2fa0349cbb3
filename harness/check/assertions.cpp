#include "check/assertions.hpp"

#include <fmt/core.h>

#include <cstring>
#include <mutex>

#include "check/context.hpp"
#include "check/mismatch.hpp"
#include "check/running.hpp"
#include "device/errors.hpp"
#include "model/failure.hpp"

namespace clgate::check {
namespace {

testing::AssertionResult wrong_data(Comparison comparison) {
  comparison.stream = seed();
  comparison.rounds = patterns_taken();
  const Mismatch mismatch = diagnose(comparison);
  return violation(mismatch.signature, mismatch.detail, model::kWrongData);
}

}  // namespace

testing::AssertionResult violation(const std::string& signature, const std::string& detail, const std::string& topic) {
  static std::mutex several_threads;
  const std::scoped_lock lock(several_threads);
  Running::current().check.violation = {
      .outcome = model::Outcome::violated, .detail = detail, .signature = signature, .topic = topic};
  return testing::AssertionFailure() << detail;
}

testing::AssertionResult holds(device::ConstBytes actual, device::Pattern expected, std::size_t position) {
  if (expected.matches(actual, position)) return testing::AssertionSuccess();
  std::vector<std::byte> bytes(actual.size());
  expected.write(bytes, position);
  return wrong_data({.actual = actual, .expected = bytes, .position = position});
}

testing::AssertionResult holds(device::ConstBytes actual, device::ConstBytes expected,
                               std::optional<device::Range> changed) {
  if (actual.size() != expected.size()) throw std::logic_error("holds() was given two sizes");
  if (actual.empty() || std::memcmp(actual.data(), expected.data(), actual.size()) == 0)
    return testing::AssertionSuccess();
  const device::Range range = changed.value_or(device::Range{0, actual.size()});
  return wrong_data(
      {.actual = actual, .expected = expected, .changed_begin = range.offset, .changed_end = range.end()});
}

testing::AssertionResult fails_with(const Invalid& invalid, const std::function<void()>& call) {
  const std::string expected = device::error_name(invalid.error);
  try {
    call();
  } catch (const cl::Error& error) {
    if (error.err() == invalid.error || error.err() == invalid.other_error) return testing::AssertionSuccess();
    const std::string name = device::error_name(error.err());
    return violation(model::kRefusedWith + name,
                     fmt::format("for {}, {} returned {}, not {}", invalid.what, error.what(), name, expected),
                     invalid.what);
  }
  Running::current().check.took_invalid_call = true;
  return violation(model::kNotRefused,
                   fmt::format("for {}, the call succeeded, and must return {}", invalid.what, expected), invalid.what);
}

testing::AssertionResult fails_or_ends_worker(const Invalid& invalid, const std::function<void()>& call) {
  testing::AssertionResult refused = fails_with(invalid, call);
  const Running& running = Running::current();
  if (running.check.took_invalid_call && running.check.violation && running.report_now) {
    conclude_with(*running.check.violation);
    running.report_now();
  }
  return refused;
}

void insist(const testing::AssertionResult& result, const std::string& context) {
  if (result) return;
  Stop stop =
      Running::current().check.violation.value_or(Stop{.outcome = model::Outcome::violated, .signature = "assertion"});
  stop.detail = fmt::format("{}: {}", context, result.message());
  throw Stop(stop);
}

}  // namespace clgate::check
