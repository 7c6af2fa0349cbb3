#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace clgate::sequence {

/// SplitMix64. The standard library's distributions differ between implementations, and a seed must not.
/// For the same reason, never draw twice in an expression whose order of evaluation is open.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  /// Both ends included.
  std::uint64_t between(std::uint64_t least, std::uint64_t most) { return least + next() % (most - least + 1); }

  bool chance(std::uint64_t percent) { return next() % 100 < percent; }

  template <class Range>
  const auto& element(const Range& range) {
    return *std::next(range.begin(), static_cast<std::ptrdiff_t>(between(0, range.size() - 1)));
  }

  template <class Value>
  Value pick(std::initializer_list<Value> values) {
    return element(values);
  }

  template <class Enum>
  Enum any() {
    return static_cast<Enum>(between(0, names_of(Enum{}).size() - 1));
  }

 private:
  std::uint64_t state_;
};

}  // namespace clgate::sequence
