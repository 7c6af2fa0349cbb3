// No transfer that moves bytes is faster than the link or the memory allows.

#include "memory/ceiling.hpp"
#include "memory/suite.hpp"
#include "memory/timed_object.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kMapSize = 16_MiB;
constexpr std::array kMapCalls{Command::map, Command::unmap};

Buffer settled_buffer(Placement placement, std::size_t size) {
  require_hardware_speed();
  Buffer buffer(placement, size);
  queue().finish();
  return buffer;
}

Speed speed_of(Command call, const Buffer& buffer) {
  return best_speed(buffer.size, [&] {
    TimedTransfer one = call == Command::map ? timed_map(buffer, CL_FALSE, {buffer.whole()})
                                             : timed_unmap(buffer, MapMode::invalidate, {buffer.whole()});
    // A driver may make the copy inside the call. Its event is then short, and honestly so.
    if (one.timing.event) *one.timing.event += one.timing.call;
    return one;
  });
}

void hold_to_ceiling(HostSide side, std::size_t size, TimedTransfer (*transfer)(const Buffer&, Bytes host)) {
  const model::Ceiling ceiling = ceiling_at(size);
  const Buffer buffer = settled_buffer(Placement::device, size);
  TimedMemory memory(size);
  const Bytes host = memory.host(side);
  hold_to(ceiling, best_speed(size, [&] { return transfer(buffer, host); }));
}

auto limit_cases() {
  return combine(std::array{HostSide::pinned, HostSide::pageable}, std::array{4_MiB, 16_MiB}).all_in(Profile::quick);
}

CLGATE_LIMIT(BusLimit, Read, "No read is faster than the link or the memory allows", limit_cases()) {
  const auto [side, size] = GetParam();
  hold_to_ceiling(side, size, [](const Buffer& buffer, Bytes target) {
    const Pattern written = write_by_kernel(buffer);
    queue().finish();
    return TimedTransfer{time_read(buffer, buffer.whole(), target, CL_TRUE), holds(target, written)};
  });
}

CLGATE_LIMIT(BusLimit, Write, "No write is faster than the link or the memory allows", limit_cases()) {
  const auto [side, size] = GetParam();
  hold_to_ceiling(side, size, [](const Buffer& buffer, Bytes source) {
    const Pattern sent = next_pattern();
    sent.write(source);
    return TimedTransfer{time_write(buffer, source, CL_TRUE), kernel_sees(buffer, buffer.whole(), sent)};
  });
}

CLGATE_LIMIT(BusLimit, MapAndUnmap, "No map or unmap that moves bytes is faster than the link or the memory allows",
             combine(kMapCalls, kMainPlacements).all_in(Profile::quick)) {
  const auto [call, placement] = GetParam();
  const model::Ceiling ceiling = ceiling_at(kMapSize);
  const Buffer buffer = settled_buffer(placement, kMapSize);

  const Speed speed = speed_of(call, buffer);

  if (maps_in_place(buffer, 64_KiB)) return excuse(ceiling, speed, "the host and kernels use the same memory");
  if (speed.wall > fastest_real_move(kMapSize)) return excuse(ceiling, speed, "the data was right without a transfer");
  hold_to(ceiling, speed);
}

CLGATE_LIMIT(BusLimit, ObjectTransfer,
             "No read or write of an image, SVM or USM is faster than the link or the memory allows",
             combine(timed_transfers_of_objects())
                 .where([](const Cell& cell) {
                   // What the host writes to memory that it shares may stay on the host until a kernel needs it.
                   const bool is_shared = is_pointer(storage_of(cell.kind)) && cell.kind != ObjectKind::usm_device;
                   return !is_shared || row_of(cell.what).action == Action::read;
                 })
                 .profiles([](const Cell& cell) { return is_usual(cell.kind) ? Profile::standard : Profile::deep; })) {
  const auto& [cell] = GetParam();
  const model::Ceiling ceiling = ceiling_at(4_MiB);
  TimedObject timed(cell.kind, 4_MiB);

  const Speed speed =
      best_speed(timed.size(), [&] { return timed.time(row_of(std::get<Cell>(GetParam()).what).action); });

  if (job().device.link && maps_in_place(timed.object(), 256))
    return excuse(ceiling, speed, "the host and kernels use the same memory");
  hold_to(ceiling, speed);
}

Speed speed_for_trait(Command call, Placement placement) {
  require_of_host(job().device.link || job().device.unified_memory, "the speed of the way to the device is unknown");
  return speed_of(call, settled_buffer(placement, kMapSize));
}

CLGATE_TRAIT(BusLimit, NothingHasToMove, "Whether a map or an unmap is over too soon to have moved its bytes",
             combine(kMapCalls, std::array{Placement::device, Placement::alloc_host}).all_in(Profile::quick),
             .per_host = true) {
  const auto [call, placement] = GetParam();
  const Speed speed = speed_for_trait(call, placement);

  record_timed_trait(speed.wall / fastest_real_move(kMapSize), 1,
                     "nothing had to move: the call is over sooner than any transfer could be",
                     "the call takes long enough to move its bytes");
}

CLGATE_TRAIT(BusLimit, CopiesInCall, "Whether a map or an unmap that does not block makes its copy before it returns",
             combine(kMapCalls), .per_host = true) {
  const Speed speed = speed_for_trait(std::get<0>(GetParam()), Placement::device);

  record_timed_trait(fastest_real_move(kMapSize) / speed.call, 1,
                     "the call itself lasts long enough to make the copy, so its event may be short",
                     "the call returns sooner than any copy could be made");
}

}  // namespace
}  // namespace clgate::suites
