#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "device/buffer.hpp"
#include "device/pattern.hpp"

namespace clgate::check {

/// A failed assertion, for EXPECT_TRUE and ASSERT_TRUE. The signature says how the driver failed, with no figure that
/// could vary: a known failure is matched on it. Text streamed into the macro is kept as context.
testing::AssertionResult violation(const std::string& signature, const std::string& detail);

/// Whether `actual`, whose first byte stands at `position`, holds the pattern.
testing::AssertionResult holds(device::ConstBytes actual, device::Pattern expected, std::size_t position = 0);

/// The same against stored bytes. If the last command was to change only `changed`, damage elsewhere is named so.
testing::AssertionResult holds(device::ConstBytes actual, device::ConstBytes expected,
                               std::optional<device::Range> changed = {});

/// Whether `call` is refused with this error code.
testing::AssertionResult fails_with(cl_int expected, const std::function<void()>& call);

/// Ends the check if an assertion failed: for helpers, where ASSERT_TRUE would only return.
void insist(const testing::AssertionResult& result, const std::string& context);

}  // namespace clgate::check
