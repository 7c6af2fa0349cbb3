#include "sequence/contents.hpp"

#include <algorithm>

namespace clgate::sequence {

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
