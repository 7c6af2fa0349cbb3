#include "check/assertions.hpp"

#include <fmt/core.h>

#include <cstring>

#include "check/context.hpp"
#include "check/mismatch.hpp"
#include "check/running.hpp"
#include "device/errors.hpp"
#include "model/failure.hpp"

namespace clgate::check {
namespace {

Finding wrong_data(Comparison comparison) {
  comparison.stream = seed();
  comparison.rounds = patterns_taken();
  const Mismatch mismatch = diagnose(comparison);
  return {mismatch.signature, mismatch.detail, model::kWrongData};
}

}  // namespace

void assert_that(const Finding& finding, const std::string& context) {
  if (finding) return;
  Stop stop = stop_for(finding);
  if (!context.empty()) stop.detail.insert(0, context + ": ");
  throw Stop(stop);
}

Stop stop_for(const Finding& finding) {
  return {.outcome = model::Outcome::violated,
          .detail = finding.detail,
          .signature = finding.signature,
          .topic = finding.topic,
          .symptom = finding.symptom,
          .call = finding.call,
          .error = finding.error};
}

bool are_equal(model::ConstBytes actual, model::ConstBytes expected) {
  const auto same = [](auto one, auto other) {
    return one.empty() || std::memcmp(one.data(), other.data(), one.size()) == 0;
  };
  const std::size_t tail = std::min<std::size_t>(actual.size(), 64);
  return same(actual.last(tail), expected.last(tail)) && same(actual, expected);
}

Finding holds(model::ConstBytes actual, model::Pattern expected, std::size_t position) {
  if (expected.matches(actual, position)) return {};
  std::vector<std::byte> bytes(actual.size());
  expected.write(bytes, position);
  return wrong_data({.actual = actual, .expected = bytes, .position = position});
}

Finding holds(model::ConstBytes actual, model::ConstBytes expected, std::optional<model::Range> changed) {
  if (actual.size() != expected.size()) throw std::logic_error("holds() was given two sizes");
  if (are_equal(actual, expected)) return {};
  const model::Range range = changed.value_or(model::Range{0, actual.size()});
  return wrong_data(
      {.actual = actual, .expected = expected, .changed_begin = range.offset, .changed_end = range.end()});
}

Finding failed_call(const std::string& function, const std::string& error) {
  const std::string signature = fmt::format("{} returned {}", function, error);
  return {signature, "a valid call failed: " + signature, "", model::Symptom::failed_call, function, error};
}

Finding fails_with(const Invalid& invalid, const std::function<void()>& call) {
  const auto wrong_refusal = [&](const std::string& signature, const std::string& what_happened,
                                 const std::string& error = "") {
    return Finding{
        signature,    fmt::format("for {}, {} {}", invalid.what, what_happened, device::error_name(invalid.error)),
        invalid.what, model::Symptom::wrong_refusal,
        "",           error};
  };
  try {
    call();
  } catch (const cl::Error& error) {
    if (error.err() == invalid.error || error.err() == invalid.other_error) return {};
    const std::string name = device::error_name(error.err());
    return wrong_refusal(model::kRefusedWith + name, fmt::format("{} returned {}, not", error.what(), name), name);
  }
  Running::current().check.must_retire = true;
  return wrong_refusal(model::kNotRefused, "the call succeeded, and must return");
}

void assert_before_commands_run(const Finding& finding) {
  Running& running = Running::current();
  if (!finding && running.report_now) {
    running.check.must_retire = true;
    conclude_with(stop_for(finding));
    running.report_now();
  }
  assert_that(finding);
}

Finding fails_or_ends_worker(const Invalid& invalid, const std::function<void()>& call) {
  Finding refused = fails_with(invalid, call);
  if (Running::current().check.must_retire && Running::current().report_now) assert_before_commands_run(refused);
  return refused;
}

}  // namespace clgate::check
