#include "memory/sweep.hpp"

#include <bit>

#include "memory/ceiling.hpp"
#include "memory/link_witness.hpp"
#include "model/measurement.hpp"

namespace clgate::memory {
namespace {

model::Measurement measure_in_pool(model::Measurement shape, const std::function<Repeat(TimedMemory&)>& timed) {
  TimedMemoryPool pool(shape.bytes);
  const auto steady = steady_cores(shape.bytes);
  shape.unit = unit_for(shape.bytes);
  return measure_transfer(
      shape, [&](int repeat) { return timed(pool.for_repeat(repeat)); }, pool.warm_ups());
}

}  // namespace

std::vector<std::size_t> small_sizes() { return doubling(1_KiB, 512_KiB); }

std::vector<std::size_t> large_sizes() { return doubling(1_MiB, 512_MiB); }

Profile profile_of_size(std::size_t size) {
  return size <= 64_MiB && std::countr_zero(size) % 2 == 0 ? Profile::standard : Profile::deep;
}

Profile profile_of_transfer(HostSide side, std::size_t size, Blocking blocking) {
  const bool is_ordinary = side == HostSide::pinned || side == HostSide::pageable;
  if (blocking == Blocking::no && !is_ordinary) return Profile::deep;
  const bool is_main_series = side == HostSide::pinned && blocking == Blocking::yes;
  return is_main_series && (size <= 64_MiB || size == 256_MiB) ? Profile::standard : profile_of_size(size);
}

TransferCases transfer_cases(const std::vector<std::size_t>& sizes) {
  return combine(every<HostSide>(), sizes, every<Blocking>()).profiles(profile_of_transfer);
}

void record_point(Operation operation, std::size_t size, const std::function<Repeat(TimedMemory&)>& timed) {
  record(measure_in_pool({.bytes = size,
                          .curve = {operation},
                          .series = std::string(name_of(operation)),
                          .host_bound = job().device.unified_memory},
                         timed));
}

void record_short_command(const model::Curve& curve, std::size_t size, const std::function<Timing()>& timed) {
  const bool is_cpu = job().device.type == model::DeviceType::cpu;
  const auto steady = steady_cores(size);
  record(measure({.unit = model::Unit::microseconds, .bytes = size, .curve = curve, .host_bound = is_cpu}, [&](int) {
    return Repeat{timed(), is_cpu ? std::optional(time_on_host([] {})) : std::nullopt};
  }));
}

void record_small_map(Command call, const Buffer& buffer, Range part) {
  const bool is_map = call == Command::map;
  record_short_command({is_map ? Operation::map : Operation::unmap}, part.size, [&] {
    const TimedTransfer one = is_map ? timed_map(buffer, CL_TRUE, {part}) : timed_unmap(buffer, MapMode::write, {part});
    assert_that(one.arrived, kDidNotArrive);
    return one.timing;
  });
}

void record_transfer(Operation operation, const TransferCases::Param& param,
                     Repeat (*timed)(TimedMemory&, HostSide, cl_bool)) {
  const HostSide side = std::get<HostSide>(param);
  const std::size_t size = std::get<std::size_t>(param);
  const cl_bool blocking = std::get<Blocking>(param) == Blocking::yes ? CL_TRUE : CL_FALSE;
  const model::Measurement measured =
      measure_in_pool({.bytes = size,
                       .curve = {operation, side},
                       .blocking = blocking == CL_TRUE,
                       .series = fmt::format("{}, {}{}", name_of(operation), model::lower_case(model::name_of(side)),
                                             blocking == CL_TRUE ? "" : ", non-blocking"),
                       .host_bound = is_host_bound(side)},
                      [&](TimedMemory& memory) { return timed(memory, side, blocking); });

  const double rate = convert(measured.samples.front().value, measured.unit, model::Unit::gigabytes_per_second, size);
  if (const auto& ceiling = job().device.ceiling; ceiling && rate > ceiling->gigabytes_per_second)
    hold_to(*ceiling, {rate});
  record(measured);
}

}  // namespace clgate::memory
