#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "device/buffer.hpp"
#include "device/pattern.hpp"

namespace clgate::check {

/// A failed assertion, for EXPECT_TRUE and ASSERT_TRUE. The signature says how the driver failed, with no figure that
/// could vary: a known failure is matched on it. Text streamed into the macro is kept as context.
testing::AssertionResult violation(const std::string& signature, const std::string& detail,
                                   const std::string& topic = "");

/// Whether `actual`, whose first byte stands at `position`, holds the pattern.
testing::AssertionResult holds(device::ConstBytes actual, device::Pattern expected, std::size_t position = 0);

/// The same against stored bytes. If the last command was to change only `changed`, damage elsewhere is named so.
testing::AssertionResult holds(device::ConstBytes actual, device::ConstBytes expected,
                               std::optional<device::Range> changed = {});

/// What is wrong with a call, and the errors that the specification allows for that.
struct Invalid {
  const char* what;  ///< such as "an empty map"; checks that say the same are taken to show the same bug
  cl_int error;
  std::optional<cl_int> other_error;
};

/// Whether `call` is refused with such an error. If it is taken, later checks get a fresh worker.
testing::AssertionResult fails_with(const Invalid& invalid, const std::function<void()>& call);

/// The same for a call that enqueues a command which must never run, and which something holds back. If it is taken, a
/// worker reports that and ends at once.
testing::AssertionResult fails_or_ends_worker(const Invalid& invalid, const std::function<void()>& call);

/// Ends the check if an assertion failed: for helpers, where ASSERT_TRUE would only return.
void insist(const testing::AssertionResult& result, const std::string& context);

}  // namespace clgate::check
