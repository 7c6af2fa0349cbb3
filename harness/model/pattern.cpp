#include "model/pattern.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace clgate::model {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint32_t kStep = 0x9e3779b1U;

using Words = std::uint32_t __attribute__((vector_size(16)));

template <class Word>
Word scramble(Word counter, std::uint32_t mask) {
  return ((counter ^ (counter >> 15)) | 0x01010101U) ^ mask;
}

std::uint32_t counter_at(const Pattern& pattern, std::uint64_t position) {
  return static_cast<std::uint32_t>(position / 4) * kStep + pattern.stream;
}

/// Walks `size` bytes from `position`: a vector at a time where it can, and a byte at a time at the ragged ends.
void walk(const Pattern& pattern, std::uint64_t position, std::size_t size, auto on_byte, auto on_words) {
  std::size_t at = 0;
  for (; at < size && (position + at) % 4 != 0; ++at) on_byte(at, pattern.at(position + at));
  const std::uint32_t mask = pattern.mask();
  Words counters = Words{0, 1, 2, 3} * kStep + counter_at(pattern, position + at);
#pragma GCC unroll 4
  for (; at + sizeof(Words) <= size; at += sizeof(Words)) {
    on_words(at, scramble(counters, mask));
    counters += 4 * kStep;
  }
  for (; at < size; ++at) on_byte(at, pattern.at(position + at));
}

}  // namespace

std::byte Pattern::at(std::uint64_t position) const {
  return static_cast<std::byte>(scramble(counter_at(*this, position), mask()) >> (position % 4 * 8));
}

void Pattern::write(Bytes target, std::uint64_t position) const {
  std::byte* const start = target.data();
  walk(
      *this, position, target.size(), [start](std::size_t index, std::byte value) { start[index] = value; },
      [start](std::size_t index, Words words) { std::memcpy(start + index, &words, sizeof words); });
}

bool Pattern::matches(ConstBytes actual, std::uint64_t position) const {
  bool bytes_match = true;
  Words difference{};
  walk(
      *this, position, actual.size(),
      [&](std::size_t index, std::byte value) { bytes_match &= actual[index] == value; },
      [&](std::size_t index, Words expected) {
        Words words;
        std::memcpy(&words, actual.data() + index, sizeof words);
        difference |= words ^ expected;
      });
  return bytes_match && (difference[0] | difference[1] | difference[2] | difference[3]) == 0;
}

// A word gives its counter but for the four bits that are always set, and the counter then serves as the stream.
Recognized recognize(ConstBytes bytes) {
  constexpr std::size_t kFewest = 12;
  constexpr std::size_t kChunk = 4096;
  constexpr std::uint32_t kSetBits = 0x01010101U;
  Recognized best;
  if (bytes.size() < kFewest) return best;
  if (std::ranges::any_of(bytes.first(kFewest), [](std::byte byte) { return (byte & std::byte{1}) == std::byte{0}; }))
    return best;
  for (std::size_t position = 0; position < 4; ++position) {
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[(4 - position) % 4], sizeof word);
    for (std::uint32_t choice = 0; choice < 128 * 16; ++choice) {
      Pattern pattern{0, choice / 16};
      const std::uint32_t mixed = ((word ^ pattern.mask()) & ~kSetBits) | ((choice % 16 * 0x00204081U) & kSetBits);
      pattern.stream = (mixed ^ (mixed >> 15) ^ (mixed >> 30)) - (position > 0 ? kStep : 0);
      if (!pattern.matches(bytes.first(kFewest), position)) continue;
      std::size_t size = 0;
      while (size + kChunk <= bytes.size() && pattern.matches(bytes.subspan(size, kChunk), position + size))
        size += kChunk;
      while (size < bytes.size() && bytes[size] == pattern.at(position + size)) ++size;
      if (size > best.size) best = {pattern, position, size};
      if (size == bytes.size()) return best;
    }
  }
  return best;
}

}  // namespace clgate::model
