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

TEST(Measure, RepeatsALargeOperationMoreOftenIfItIsFast) {
  const auto repeats_of = [](double seconds) {
    int count = 0;
    measure({.bytes = 64 << 20}, [&](int index) {
      count = index + 1;
      return Repeat{{seconds}};
    });
    return count;
  };
  EXPECT_EQ(repeats_of(0.02), 3);
  EXPECT_EQ(repeats_of(0.0022), 5);
  EXPECT_EQ(repeats_of(0.0001), 9);
}

}  // namespace
}  // namespace clgate::check
