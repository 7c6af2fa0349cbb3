#include "sequence/contents.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "model/pattern.hpp"

namespace clgate::sequence {

Run part_of(Run run, Size offset, Size size) {
  run.start = run.period == 0 ? run.start + offset : (run.start + offset) % run.period;
  run.size = size;
  return run;
}

void store(const Run& run, std::uint8_t* target) {
  // Two commands that are close to each other get patterns that differ in every byte. Stream 0 would start with four
  // equal bytes, and so make every narrow fill a memset.
  const model::Pattern pattern{.stream = (run.seed / 128 + 1) * 0x85ebca6bU, .round = run.seed};
  const model::Bytes bytes{reinterpret_cast<std::byte*>(target), run.size};
  if (run.period == 0) {
    pattern.write(bytes, run.start);
  } else {
    for (Size i = 0; i < std::min(run.size, run.period); ++i) bytes[i] = pattern.at((run.start + i) % run.period);
    model::tile(bytes, run.period);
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
      if (actual[i] == expected[i]) continue;
      difference = {difference.count + 1, end + i, expected[i], actual[i], std::max(difference.last, end + i)};
    }
  }
  if (difference.count == 0) return std::nullopt;
  return difference;
}

std::vector<Run> Contents::get(Size offset, Size size) const {
  std::vector<Run> parts;
  const Size end = offset + size;
  for (auto run = std::prev(runs_.upper_bound(offset)); offset < end; ++run) {
    const Size part = std::min(end, run->first + run->second.size) - offset;
    parts.push_back(part_of(run->second, offset - run->first, part));
    offset += part;
  }
  return parts;
}

void Contents::put(Size offset, const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (run.size == 0) continue;
    cut_at(offset);
    cut_at(offset + run.size);
    runs_.erase(runs_.lower_bound(offset), runs_.lower_bound(offset + run.size));
    runs_.emplace(offset, run);
    offset += run.size;
  }
}

void Contents::cut_at(Size offset) {
  auto& [start, run] = *std::prev(runs_.upper_bound(offset));
  const Size head = offset - start;
  if (head == 0 || head >= run.size) return;
  runs_.emplace(offset, part_of(run, head, run.size - head));
  run.size = head;
}

}  // namespace clgate::sequence
