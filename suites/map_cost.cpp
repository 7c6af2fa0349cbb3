// What a map and an unmap cost: a rate where they move the bytes, and a latency where they move nothing.

#include <map>

#include "memory/ceiling.hpp"
#include "memory/link_witness.hpp"
#include "memory/suite.hpp"
#include "memory/sweep.hpp"

namespace clgate::suites {
namespace {

/// Small enough to be checked in no time, and so to leave the caches as they were.
constexpr std::size_t kEdge = 256;

enum class Verified { all, edges };

Timing timed(Operation operation, const Buffer& buffer, Verified verified) {
  const std::vector<Range> edges{{0, kEdge}, {buffer.size - kEdge, kEdge}};
  const std::vector<Range> ranges = verified == Verified::all ? std::vector{buffer.whole()} : edges;
  const TimedTransfer one =
      operation == Operation::map ? timed_map(buffer, CL_TRUE, ranges) : timed_unmap(buffer, MapMode::write, ranges);
  assert_that(one.arrived, kDidNotArrive);
  return one.timing;
}

/// Whether the call, on a large buffer, is slow enough to have moved it.
bool moves_bytes(Operation operation, Placement placement) {
  constexpr std::size_t kSize = 16_MiB;
  static std::map<std::pair<Operation, Placement>, bool> known;
  const auto [entry, is_new] = known.try_emplace({operation, placement}, true);
  if (!is_new) return entry->second;
  const Buffer buffer(placement, kSize);
  for (int attempt = 0; attempt < 8 && entry->second; ++attempt) {
    entry->second = kSize / timed(operation, buffer, Verified::edges).wall < 1e9 * fastest_real_move(kSize);
  }
  return entry->second;
}

void record_cost(Operation operation, Placement placement, std::size_t size) {
  require_hardware_speed();
  const bool moves = moves_bytes(operation, placement);
  const Buffer buffer(placement, size);
  // What moves nothing is no point of a curve of rates, and is bound only by the host's wake-ups.
  const model::Measurement shape{
      .unit = moves ? unit_for(size) : model::Unit::microseconds,
      .bytes = size,
      .curve = {operation},
      .series = std::string(moves && placement == Placement::device ? name_of(operation) : ""),
      .host_bound = !moves && job().device.type == model::DeviceType::cpu};
  const auto steady = steady_cores(moves ? size : 0);
  std::optional<TimedMemoryPool> pool;
  if (moves) pool.emplace(size);
  const auto one_repeat = [&](int repeat) {
    const Timing timing = timed(operation, buffer, moves || repeat == 0 ? Verified::all : Verified::edges);
    if (moves) {
      TimedMemory& memory = pool->for_repeat(repeat);
      return Repeat{timing, time_host_copy(memory.pinned(), memory.spare(memory.pinned()))};
    }
    return Repeat{timing, shape.host_bound ? std::optional(time_on_host([] {})) : std::nullopt};
  };
  record(moves ? measure_transfer(shape, one_repeat, pool->warm_ups()) : measure(shape, one_repeat));
}

auto cost_cases() {
  return combine(kMainPlacements, doubling(1_KiB, 512_MiB)).profiles([](Placement placement, std::size_t size) {
    return placement == Placement::device || size == 4_MiB ? profile_of_size(size) : Profile::deep;
  });
}

CLGATE_RATE(MapCost, MapHolds, "A map for reading takes no longer than it did", cost_cases()) {
  const auto [placement, size] = GetParam();
  record_cost(Operation::map, placement, size);
}

CLGATE_RATE(MapCost, UnmapHolds, "An unmap after writing takes no longer than it did", cost_cases()) {
  const auto [placement, size] = GetParam();
  record_cost(Operation::unmap, placement, size);
}

CLGATE_RATE(MapCost, SmallPartHolds, "A map or an unmap of 4 KiB of a large buffer takes no longer than it did",
            combine(std::array{Command::map, Command::unmap}, kMainPlacements, std::array{1_MiB, 16_MiB, 256_MiB})
                .profiles([](Command, Placement, std::size_t size) {
                  return size == 16_MiB ? Profile::standard : Profile::deep;
                })) {
  const auto [call, placement, size] = GetParam();
  require_hardware_speed();
  record_small_map(call, Buffer(placement, size), {size / 2, 4_KiB});
}

}  // namespace
}  // namespace clgate::suites
