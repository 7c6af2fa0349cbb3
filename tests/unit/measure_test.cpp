#include "check/measure.hpp"

#include <gtest/gtest.h>

namespace clgate::check {
namespace {

TEST(Measure, LeavesOutEveryWarmUp) {
  constexpr int kWarmUps = 100;  // more than the repeats that count
  const auto repeat = [](int index) { return Repeat{{index < kWarmUps ? 1.0 : 20e-6}}; };

  const model::Measurement measured = measure({.unit = model::Unit::microseconds, .bytes = 1024}, repeat, kWarmUps);

  EXPECT_DOUBLE_EQ(measured.samples.at(0).value, 20);
}

}  // namespace
}  // namespace clgate::check
