#include "sequence/pattern.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace clgate::sequence {
namespace {

// kernels/sequence.cl and reproducer_support.c hold the same formula.
std::uint32_t word_of(Id seed, std::uint32_t index) {
  const std::uint32_t word = (index + seed * 0x9e3779b9U) * 0x85ebca6bU;
  return word ^ (word >> 15);
}

std::uint8_t byte_of(Id seed, Size index) {
  return static_cast<std::uint8_t>(word_of(seed, static_cast<std::uint32_t>(index / 4)) >> (index % 4 * 8));
}

void store_stream(Id seed, Size start, Size size, std::uint8_t* target) {
  Size done = 0;
  for (; done < size && (start + done) % 4 != 0; ++done) target[done] = byte_of(seed, start + done);
  if constexpr (std::endian::native == std::endian::little) {
    for (auto index = static_cast<std::uint32_t>((start + done) / 4); done + 4 <= size; done += 4, ++index) {
      const std::uint32_t word = word_of(seed, index);
      std::memcpy(target + done, &word, sizeof word);
    }
  }
  for (; done < size; ++done) target[done] = byte_of(seed, start + done);
}

void store_repeated(const Run& run, std::uint8_t* target) {
  Size done = 0;
  for (; done < std::min(run.size, run.period); ++done)
    target[done] = byte_of(run.seed, (run.start + done) % run.period);
  for (; done < run.size; done *= 2) std::memcpy(target + done, target, std::min(done, run.size - done));
}

}  // namespace

Run part_of(Run run, Size offset, Size size) {
  run.start = run.period == 0 ? run.start + offset : (run.start + offset) % run.period;
  run.size = size;
  return run;
}

void store(const Run& run, std::uint8_t* target) {
  if (run.period == 0) {
    store_stream(run.seed, run.start, run.size, target);
  } else {
    store_repeated(run, target);
  }
  if (run.added == 0) return;
  std::transform(target, target + run.size, target,
                 [added = run.added](std::uint8_t byte) { return static_cast<std::uint8_t>(byte + added); });
}

std::optional<Difference> compare(const Run& run, const std::uint8_t* bytes) {
  std::array<std::uint8_t, kPageSize> expected;
  std::array<std::uint8_t, kPageSize> actual;  // a copy, as a faulty driver may still be writing
  Difference difference;
  for (Size end = run.size; end > 0;) {
    const Size size = std::min(end, kPageSize);
    end -= size;
    std::memcpy(actual.data(), bytes + end, size);
    store(part_of(run, end, size), expected.data());
    if (std::memcmp(actual.data(), expected.data(), size) == 0) continue;
    for (Size i = size; i-- > 0;) {
      if (actual[i] != expected[i]) difference = {difference.count + 1, end + i, expected[i], actual[i]};
    }
  }
  if (difference.count == 0) return std::nullopt;
  return difference;
}

}  // namespace clgate::sequence
