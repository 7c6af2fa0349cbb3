// Faults that begin at a size or an offset.
#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

void wrap_offset(Intercepted& c, const Mode& mode) {
  const size_t limit = std::max<size_t>(mode.count("at"), 1);
  c.offset %= limit;
  c.source_offset %= limit;
}

void stop_at(Intercepted& c, const Mode& mode) {
  const size_t limit = mode.count("at");
  if (c.offset >= limit) return drop(c, mode);
  c.size = std::min(c.size, limit - c.offset);
}

template <int Bits>
bool reaches(const Intercepted& c) {
  return std::max(c.offset, c.source_offset) + c.size > size_t{1} << Bits;
}

void lose_last_word(Intercepted& c, const Mode&) { c.size -= 4; }

void round_size_up(Intercepted& c, const Mode&) {
  if (c.offset + c.size < c.buffer.size) c.size = std::min((c.size + 3) / 4 * 4, c.buffer.size - c.offset);
}

void repeat_first_half(Intercepted& c, const Mode&) { c.pattern.resize(c.pattern.size() / 2); }

}  // namespace

Family size_threshold_faults() {
  return {
      "fault",
      "size-threshold",
      {
          {"offset-wraps-at-4g", "Offsets wrap at 4 GiB", kRead | kWrite | kCopy | kFill, "at=4G", reaches<32>,
           wrap_offset},
          {"fill-stops-at-2g", "A fill writes nothing beyond 2 GiB", kFill, "at=2G", reaches<31>, stop_at},
          {"large-write-loses-tail", "A write of over 16 MiB leaves out the last partial chunk", kWrite,
           "min=16M,size-align=64K,unit=64K", always, round_size_down, kDamagesData},
          {"large-copy-loses-tail", "A copy of over 1 MiB leaves out the last partial page", kCopy,
           "min=1M,size-align=4K,unit=4K", always, round_size_down, kDamagesData},
          {"large-fill-loses-tail", "A fill of over 64 KiB leaves out the last partial block", kFill,
           "min=64K,size-align=256,unit=256", always, round_size_down, kDamagesData},
          {"power-of-two-read-short", "A read of an exact power of two from 64 KiB up leaves out the last word", kRead,
           "min=64K", [](const Intercepted& c) { return (c.size & (c.size - 1)) == 0; }, lose_last_word, kDamagesData},
          {"short-read", "A read leaves out its last word", kRead, "min=16", always, lose_last_word, kDamagesData},
          {"tiny-write-lost", "A write of less than a word is lost", kWrite, "min=1,max=3", always, drop, kDamagesData},
          {"fill-overruns", "A fill is rounded up to whole words", kFill, "size-align=4", always, round_size_up,
           kDamagesData},
          {"wide-pattern-cut", "A fill with a pattern of 64 bytes or more repeats its first half", kFill, "",
           [](const Intercepted& c) { return c.pattern.size() >= 64; }, repeat_first_half, kDamagesData},
          {"svm-copy-loses-tail", "An SVM copy moves whole words only", kSvmCopy, "size-align=4,unit=4", always,
           round_size_down},
      }};
}

}  // namespace clgate::faults
