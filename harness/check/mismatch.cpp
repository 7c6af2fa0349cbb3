#include "check/mismatch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <optional>

namespace clgate::check {
namespace {

using model::ConstBytes;

constexpr std::size_t kWindow = 16;

/// Fewer bytes than this match somewhere by chance.
constexpr std::size_t kTelling = 6;

std::string hex(ConstBytes bytes) {
  const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
  return fmt::format("{:02x}", fmt::join(start, start + std::min<std::size_t>(bytes.size(), 8), " "));
}

/// The wrong bytes from `first` on, as far as they run. A lone right byte among them is taken for chance.
ConstBytes wrong_run(const Mismatch& mismatch, std::size_t first) {
  const std::size_t limit = std::min(mismatch.actual.size(), first + kWindow);
  std::size_t end = first + 1;
  for (std::size_t at = end; at < limit && at <= end + 1; ++at) {
    if (mismatch.actual[at] != mismatch.expected[at]) end = at + 1;
  }
  return mismatch.actual.subspan(first, end - first);
}

std::optional<std::ptrdiff_t> shift_of(const Mismatch& mismatch, ConstBytes run, std::size_t first) {
  if (run.size() < kTelling) return std::nullopt;
  const void* found = ::memmem(mismatch.expected.data(), mismatch.expected.size(), run.data(), run.size());
  if (found == nullptr) return std::nullopt;
  return static_cast<std::ptrdiff_t>(first) - (static_cast<const std::byte*>(found) - mismatch.expected.data());
}

Assertion looks_of(const Mismatch& mismatch, std::size_t first) {
  if (first < mismatch.changed_begin || first >= mismatch.changed_end) {
    return {"bytes beyond the range changed", fmt::format("they lie beyond the range that was to change, {} to {}",
                                                          mismatch.changed_begin, mismatch.changed_end)};
  }
  const ConstBytes run = wrong_run(mismatch, first);
  if (std::ranges::all_of(run, [](std::byte value) { return value == std::byte{0}; })) {
    return {"data did not arrive", "they are zeros, as in untouched memory"};
  }
  for (std::uint32_t round = mismatch.rounds; round-- > 0 && mismatch.rounds - round <= 128;) {
    if (model::Pattern{mismatch.stream, round}.matches(run, mismatch.position + first) && run.size() > 1) {
      return {"data did not arrive", "they are stale: a previous round's data, untouched"};
    }
  }
  if (const auto shift = shift_of(mismatch, run, first)) {
    return {"data in the wrong place", fmt::format("they are the right data, shifted by {:+} bytes", *shift)};
  }
  // Memory that nothing was copied to holds whatever was there, zeros or not, so these share a signature.
  return {"data did not arrive", "they match nothing that was written there"};
}

}  // namespace

Assertion diagnose(const Mismatch& mismatch) {
  const ConstBytes actual = mismatch.actual;
  std::size_t count = 0;
  std::size_t first = 0;
  std::size_t last = 0;
  for (std::size_t at = actual.size(); at-- > 0;) {
    if (actual[at] == mismatch.expected[at]) continue;
    if (count++ == 0) last = at;
    first = at;
  }
  if (count == 0)
    return {"data did not arrive", "the bytes were wrong at first and right a moment later: the data came late"};

  Assertion wrong = looks_of(mismatch, first);
  wrong.failure.wrong_bytes = {first, last, actual.size()};
  wrong.failure.recorded_step = device::claim_bytes(&actual[first], mismatch.expected.subspan(first));
  wrong.failure.detail =
      fmt::format("{} of {} bytes differ, the first at offset {} and the last at {}; {} (expected {}, found {})", count,
                  actual.size(), mismatch.position + first, mismatch.position + last, wrong.failure.detail,
                  hex(mismatch.expected.subspan(first)), hex(actual.subspan(first)));
  return wrong;
}

}  // namespace clgate::check
