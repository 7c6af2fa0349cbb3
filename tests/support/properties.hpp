#pragma once

// Seeded property tests.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

namespace clgate::test {

void expect_property(auto property) {
  const rc::detail::TestParams params{.seed = 20240131, .maxSuccess = 100};
  const rc::detail::TestResult result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, params);
  std::ostringstream message;
  printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

inline int below(int limit) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, limit)); }

}  // namespace clgate::test
