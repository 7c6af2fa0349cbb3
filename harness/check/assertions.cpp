#include "check/assertions.hpp"

#include <fmt/core.h>

#include <cstring>
#include <mutex>

#include "check/context.hpp"
#include "check/mismatch.hpp"
#include "check/running.hpp"
#include "device/errors.hpp"

namespace clgate::check {
namespace {

testing::AssertionResult wrong_data(Comparison comparison) {
  comparison.stream = seed();
  comparison.rounds = patterns_taken();
  const Mismatch mismatch = diagnose(comparison);
  return violation(mismatch.signature, mismatch.detail);
}

}  // namespace

testing::AssertionResult violation(const std::string& signature, const std::string& detail) {
  static std::mutex several_threads;
  const std::scoped_lock lock(several_threads);
  Running::current().check.violation = {signature, detail};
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

testing::AssertionResult fails_with(cl_int expected, const std::function<void()>& call) {
  try {
    call();
  } catch (const cl::Error& error) {
    if (error.err() == expected) return testing::AssertionSuccess();
    const std::string name = device::error_name(error.err());
    return violation("refused with " + name,
                     fmt::format("{} returned {}, not {}", error.what(), name, device::error_name(expected)));
  }
  return violation("not refused", fmt::format("the call succeeded, and must return {}", device::error_name(expected)));
}

void insist(const testing::AssertionResult& result, const std::string& context) {
  if (result) return;
  const auto& latest = Running::current().check.violation;
  fail(latest ? latest->signature : "assertion", fmt::format("{}: {}", context, result.message()));
}

}  // namespace clgate::check
