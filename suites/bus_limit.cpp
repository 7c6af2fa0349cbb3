// No transfer that moves bytes is faster than the link or the memory allows.

#include "check/check.hpp"
#include "os/pages.hpp"
#include "support/ceiling.hpp"
#include "support/simulator.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kMapSize = 16_MiB;
constexpr std::array kMappedPlacements{Placement::device, Placement::alloc_host, Placement::use_host};

enum class Staging { pinned, pageable };
constexpr auto names_of(Staging) { return std::array{"Pinned", "Pageable"}; }

enum class MapCall { map, unmap };
constexpr auto names_of(MapCall) { return std::array{"Map", "Unmap"}; }

/// The host's end of a read or a write.
class HostEnd {
 public:
  HostEnd(Staging staging, std::size_t size) {
    bytes = staging == Staging::pinned ? pinned_.emplace(pinned_memory(session(), size)).bytes()
                                       : pageable_.emplace(size).bytes();
  }

  Bytes bytes;

 private:
  std::optional<Mapping> pinned_;
  std::optional<os::Pages> pageable_;
};

Buffer settled_buffer(Placement placement, std::size_t size) {
  require_hardware_speed();
  Buffer buffer = make_buffer(placement, size);
  queue().finish();
  return buffer;
}

/// Only a kernel's data is surely on the device, with no copy left on the host.
Pattern put_on_device(const Buffer& buffer) {
  const Pattern written = write_by_kernel(buffer);
  queue().finish();
  return written;
}

testing::AssertionResult reached_device(const Buffer& buffer, Pattern sent) {
  if (kernel_sees(session(), buffer, buffer.whole(), sent)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "a kernel does not see what the host wrote";
}

/// A driver may make the copy of a map or an unmap inside the call. Its event is then short, and honestly so.
Timing with_call_in_event(Timing timing) {
  if (timing.event) *timing.event += timing.call;
  return timing;
}

Crossing timed_map(const Buffer& buffer) {
  const Pattern written = put_on_device(buffer);
  std::optional<Mapping> view;
  const Timing timing = time_command(
      [&](cl::Event* event) { view.emplace(queue(), buffer, CL_MAP_READ, buffer.whole(), CL_FALSE, nullptr, event); });
  return {with_call_in_event(timing), holds(view->bytes(), written)};
}

Crossing timed_unmap(const Buffer& buffer) {
  Mapping view = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION);
  const Pattern sent = next_pattern();
  sent.write(view.bytes());
  const Timing timing = time_command([&](cl::Event* event) { view.unmap(nullptr, event); });
  return {with_call_in_event(timing), reached_device(buffer, sent)};
}

Speed speed_of(MapCall call, const Buffer& buffer) {
  return best_speed(buffer.size, [&] { return call == MapCall::map ? timed_map(buffer) : timed_unmap(buffer); });
}

/// Whether a kernel's writes show where the last map was, with no new map.
bool maps_in_place(const Buffer& buffer) {
  const std::byte* const address = map(buffer, CL_MAP_READ).bytes().data();
  std::vector<std::byte> there(64_KiB);
  const Pattern written = write_by_kernel(buffer, {0, there.size()});
  queue().finish();
  return os::peek(address, there) && written.matches(there);
}

auto transfer_cases() { return combine(every<Staging>(), std::array{4_MiB, 16_MiB}).all_in(Profile::quick); }

CLGATE_LIMIT(BusLimit, Read, "No read is faster than the link or the memory allows", transfer_cases()) {
  const auto [staging, size] = GetParam();
  const model::Ceiling ceiling = ceiling_at(size);
  const Buffer buffer = settled_buffer(Placement::device, size);
  const HostEnd target(staging, size);

  const Speed speed = best_speed(size, [&]() -> Crossing {
    const Pattern written = put_on_device(buffer);
    const Timing timing = time_command([&](cl::Event* event) {
      queue().enqueueReadBuffer(buffer, CL_TRUE, 0, buffer.size, target.bytes.data(), nullptr, event);
    });
    return {timing, holds(target.bytes, written)};
  });

  hold_to(ceiling, speed);
}

CLGATE_LIMIT(BusLimit, Write, "No write is faster than the link or the memory allows", transfer_cases()) {
  const auto [staging, size] = GetParam();
  const model::Ceiling ceiling = ceiling_at(size);
  const Buffer buffer = settled_buffer(Placement::device, size);
  const HostEnd source(staging, size);

  const Speed speed = best_speed(size, [&]() -> Crossing {
    const Pattern sent = next_pattern();
    sent.write(source.bytes);
    const Timing timing = time_command([&](cl::Event* event) {
      queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, buffer.size, source.bytes.data(), nullptr, event);
      queue().finish();
    });
    return {timing, reached_device(buffer, sent)};
  });

  hold_to(ceiling, speed);
}

CLGATE_LIMIT(BusLimit, MapAndUnmap, "No map or unmap that moves bytes is faster than the link or the memory allows",
             combine(every<MapCall>(), kMappedPlacements).all_in(Profile::quick).since("1.1.0")) {
  const auto [call, placement] = GetParam();
  const model::Ceiling ceiling = ceiling_at(kMapSize);
  const Buffer buffer = settled_buffer(placement, kMapSize);

  const Speed speed = speed_of(call, buffer);

  if (maps_in_place(buffer)) return excuse(ceiling, speed, "the host and kernels use the same memory");
  if (speed.wall > fastest_real_move(kMapSize)) return excuse(ceiling, speed, "the data was right without a transfer");
  hold_to(ceiling, speed);
}

Speed speed_for_trait(MapCall call, Placement placement) {
  require_of_host(job().device.link || job().device.unified_memory, "the speed of the way to the device is unknown");
  return speed_of(call, settled_buffer(placement, kMapSize));
}

CLGATE_TRAIT(BusLimit, NothingHasToMove, "Whether a map or an unmap is over too soon to have moved its bytes",
             combine(every<MapCall>(), std::array{Placement::device, Placement::alloc_host}).all_in(Profile::quick),
             .timed = true) {
  const auto [call, placement] = GetParam();
  const Speed speed = speed_for_trait(call, placement);

  record_timed_trait(speed.wall / fastest_real_move(kMapSize), 1,
                     "nothing had to move: the call is over sooner than any transfer could be",
                     "the call takes long enough to move its bytes");
}

CLGATE_TRAIT(BusLimit, CopiesInCall, "Whether a map or an unmap that does not block makes its copy before it returns",
             combine(every<MapCall>()).since("1.1.0"), .timed = true) {
  const Speed speed = speed_for_trait(std::get<0>(GetParam()), Placement::device);

  record_timed_trait(fastest_real_move(kMapSize) / speed.call, 1,
                     "the call itself lasts long enough to make the copy, so its event may be short",
                     "the call returns sooner than any copy could be made");
}

}  // namespace
}  // namespace clgate::suites
