#include "memory/leaks.hpp"

#include <algorithm>

#include "memory/matrix.hpp"
#include "os/heap.hpp"
#include "os/stopwatch.hpp"

namespace clgate::memory {
namespace {

using Round = std::function<void(Destructors&)>;

constexpr std::int64_t kLeakPerRound = 8_KiB;
constexpr std::int64_t kCounterNoise = 256_KiB;
constexpr int kStretches = 4;  ///< each twice as long as the one before

void repeat(const Round& round, std::int64_t rounds) {
  add_feature(sequence::kRepeated);
  Destructors destructors;
  for (std::int64_t done = 0; done < rounds; ++done) round(destructors);
  destructors.let_run();
}

/// A recording takes one round for a C program to repeat, if this is the failure that it is for. True if it is one.
bool is_left_to_recording(const Round& round, const char* signature) {
  if (!device::is_recording) return false;
  if (job().inputs.at(protocol::kRecordInput) != signature) return true;
  repeat(round, 1);
  fail(signature, "a round was recorded", device::claim_level_heap([&] { repeat(round, 1); }));
}

/// Warms up, and chooses fewer rounds where they are slow, as a context is on a GPU.
std::int64_t first_stretch(const Round& round, const host::MemoryCounter& best) {
  const double seconds = best.on_device ? 0.15 : 0.6;
  const double most = best.on_device ? 64 : 40;  // a card's counter moves in steps of 2 MiB
  Destructors destructors;
  double quickest = seconds;
  const os::Stopwatch warming;
  for (int done = 0; done < 4 && (done < 2 || warming.seconds() < seconds / 2); ++done) {
    quickest = std::min(quickest, seconds_of([&] { round(destructors); }));
  }
  destructors.let_run();
  return static_cast<std::int64_t>(std::clamp(seconds / quickest, 2.0, most));
}

}  // namespace

void assert_memory_levels_off(const Round& round) {
  constexpr const char* kSignature = "memory keeps growing";
  if (is_left_to_recording(round, kSignature)) return;
  std::vector<Gauge> growing = usage_gauges();
  const bool sees_device = has_device_counter();
  if (!sees_device) {
    leave_out("the device's memory");
    note_fact("leaks", "checked in host memory only, since no counter shows the device's");
  }
  growing.push_back({{"the heap", false, os::heap_in_use}});
  const std::int64_t first = first_stretch(round, growing.front());

  std::int64_t growth_per_round = 0;
  for (int stretch = 0; stretch < kStretches; ++stretch) {
    const std::int64_t rounds = first << stretch;
    const std::int64_t allowed = std::max(rounds * kLeakPerRound, kCounterNoise);
    for (Gauge& gauge : growing) gauge.restart();
    repeat(round, rounds);

    growth_per_round = 0;
    std::erase_if(growing, [&](const Gauge& gauge) {
      const std::int64_t growth = gauge.growth();
      if (growth >= allowed && growth_per_round == 0) growth_per_round = growth / rounds;
      return growth < allowed;
    });
    if (growing.empty()) {
      return remark(fmt::format("{}memory grew by less than {} KiB a round over {} rounds{}",
                                sees_device ? "" : "host ", allowed / rounds >> 10, rounds,
                                sees_device ? "" : "; the device's memory was not checked"));
    }
    // The next stretch would lose twice as much again.
    require_memory(0, 0, 2 * rounds * growth_per_round);
  }
  const std::string detail =
      fmt::format("memory never levels off: by {}, it still grows {} KiB a round after {} rounds", growing.front().name,
                  growth_per_round >> 10, (first << kStretches) - first);
  // A card's counter also sees other processes, so fresh workers must agree.
  if (growing.back().on_device) suspect(kSignature, detail);
  fail(kSignature, detail);
}

bool can_watch_heap() {
  static const bool is_counted = os::heap_is_counted();
  return is_counted;
}

void assert_heap_levels_off(const Round& round, std::int64_t most_rounds) {
  constexpr std::int64_t kLeastLeak = 16;  // half of the smallest block
  constexpr std::int64_t kSmallLeak = 256;
  constexpr std::int64_t kRoundsToFillCaches = 1024;
  constexpr const char* kSignature = "the heap keeps growing";
  constexpr double kMostSeconds = 10;
  require_of_host(can_watch_heap(), "another allocator stands in for the C library's, whose heap is what is watched");
  if (is_left_to_recording(round, kSignature)) return;
  repeat(round, 4);
  const bool is_expected = expects(kSignature);
  if (is_expected) most_rounds = 128;

  const os::Stopwatch stopwatch;
  int growing_stretches = 0;
  for (std::int64_t rounds = 32;; rounds *= 2) {
    const auto before = static_cast<std::int64_t>(os::heap_in_use());
    repeat(round, rounds);
    const std::int64_t growth = static_cast<std::int64_t>(os::heap_in_use()) - before;

    // A heap that shrinks much, as when the driver tidies up after earlier checks, could hide a leak.
    if (std::abs(growth) < rounds * kLeastLeak / 2)
      return remark(fmt::format("the heap was level over {} rounds", rounds));
    growing_stretches = growth >= rounds * kLeastLeak ? growing_stretches + 1 : 0;
    if (rounds < most_rounds && stopwatch.seconds() > kMostSeconds)
      inconclusive("rounds are too slow to tell a leak from a pool that fills");
    // The allocator's caches in the driver's threads fill as slowly as a small leak grows, but only for a while.
    const bool may_be_caches = !is_expected && growth < rounds * kSmallLeak && rounds < kRoundsToFillCaches;
    if (rounds < most_rounds || (may_be_caches && growing_stretches > 0)) continue;
    if (growing_stretches < 3) return remark(fmt::format("the heap did not keep growing over {} rounds", 2 * rounds));
    fail(kSignature, fmt::format("the heap never levels off: it still grows by {} bytes a round after {} rounds",
                                 growth / rounds, 2 * rounds));
  }
}

void use_new_object(ObjectKind kind, std::size_t size, Placement placement, Destructors& destructors) {
  const auto object = make_object(kind, size, placement);
  destructors.watch(object->at({}));
  Read(command_for(kind, Action::read), *object, object->whole()).submit(Sync::finish);
}

}  // namespace clgate::memory
