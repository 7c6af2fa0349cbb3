// What a map and an unmap cost: a rate where they move the bytes, and a latency where they move nothing.

#include <map>

#include "support/ceiling.hpp"
#include "support/simulator.hpp"
#include "support/sweep.hpp"

namespace clgate::suites {
namespace {

/// Small enough to be checked in no time, and so to leave the caches as they were.
constexpr std::size_t kEdge = 256;

enum class Verified { all, edges };

std::vector<Range> ranges_of(const Buffer& buffer, Verified verified) {
  if (verified == Verified::all) return {buffer.whole()};
  return {{0, kEdge}, {buffer.size - kEdge, kEdge}};
}

Timing timed_map(const Buffer& buffer, Verified verified) {
  const Pattern written = next_pattern();
  for (const Range range : ranges_of(buffer, verified))
    pattern_writer(session(), buffer, range, written).enqueue(queue());
  queue().finish();
  std::optional<Mapping> view;

  const Timing timing = time_command(
      [&](cl::Event* event) { view.emplace(queue(), buffer, CL_MAP_READ, buffer.whole(), CL_TRUE, nullptr, event); });

  for (const Range range : ranges_of(buffer, verified)) {
    insist(holds(view->bytes().subspan(range.offset, range.size), written, range.offset), "the data did not arrive");
  }
  return timing;
}

Timing timed_unmap(const Buffer& buffer, Verified verified) {
  const Pattern written = next_pattern();
  Mapping view = map(buffer, CL_MAP_WRITE);
  for (const Range range : ranges_of(buffer, verified))
    written.write(view.bytes().subspan(range.offset, range.size), range.offset);
  queue().finish();

  const Timing timing = time_command([&](cl::Event* event) { view.unmap(nullptr, event); });

  for (const Range range : ranges_of(buffer, verified)) {
    if (!kernel_sees(session(), buffer, range, written))
      fail("data did not arrive", "the data did not arrive: a kernel does not see it");
  }
  return timing;
}

using Timed = Timing (*)(const Buffer&, Verified);

/// Whether the call, on a large buffer, is slow enough to have moved it.
bool moves_bytes(Timed timed, Placement placement) {
  constexpr std::size_t kSize = 16_MiB;
  static std::map<std::pair<Timed, Placement>, bool> known;
  const auto [entry, is_new] = known.try_emplace({timed, placement}, true);
  if (!is_new) return entry->second;
  const Buffer buffer = make_buffer(placement, kSize);
  for (int attempt = 0; attempt < 8 && entry->second; ++attempt) {
    entry->second = kSize / timed(buffer, Verified::edges).wall < 1e9 * fastest_real_move(kSize);
  }
  return entry->second;
}

void record_cost(Operation operation, Timed timed, Placement placement, std::size_t size) {
  require_hardware_speed();
  const bool moves = moves_bytes(timed, placement);
  const Buffer buffer = make_buffer(placement, size);
  // What moves nothing is no point of a curve of rates, and is bound only by the host's wake-ups.
  const model::Measurement shape{
      .unit = moves ? unit_for(size) : model::Unit::microseconds,
      .bytes = size,
      .curve = {operation},
      .series = std::string(moves && placement == Placement::device ? name_of(operation) : ""),
      .host_bound = !moves && job().device.type == model::DeviceType::cpu};
  const auto steady = steady_cores(moves ? size : 0);
  std::optional<Rigs> rigs;
  if (moves) rigs.emplace(size);
  const auto one_repeat = [&](int repeat) {
    const Timing timing = timed(buffer, moves || repeat == 0 ? Verified::all : Verified::edges);
    if (moves) {
      Rig& rig = rigs->for_repeat(repeat);
      return Repeat{timing, time_host_copy(rig.pinned(), rig.spare(rig.pinned()))};
    }
    return Repeat{timing, shape.host_bound ? std::optional(time_on_host([] {})) : std::nullopt};
  };
  record(measure(shape, one_repeat, moves ? rigs->warm_ups() : 1));
}

auto cost_cases() {
  const std::array placements{Placement::device, Placement::alloc_host, Placement::use_host};
  return combine(placements, doubling(1_KiB, 512_MiB)).profiles([](Placement placement, std::size_t size) {
    return placement == Placement::device || size == 4_MiB ? profile_of_size(size) : Profile::deep;
  });
}

CLGATE_RATE(MapCost, MapHolds, "A map for reading takes no longer than it did", cost_cases()) {
  const auto [placement, size] = GetParam();
  record_cost(Operation::map, timed_map, placement, size);
}

CLGATE_RATE(MapCost, UnmapHolds, "An unmap after writing takes no longer than it did", cost_cases()) {
  const auto [placement, size] = GetParam();
  record_cost(Operation::unmap, timed_unmap, placement, size);
}

}  // namespace
}  // namespace clgate::suites
