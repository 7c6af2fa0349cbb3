// Very large buffers, and what happens when memory runs out.

#include "device/errors.hpp"
#include "memory/suite.hpp"

#include "os/system.hpp"

namespace clgate::suites {
namespace {

constexpr std::array kBoundaries{2_GiB, 4_GiB};

/// Only the pages that a check writes are ever touched.
Buffer buffer_reaching_past(std::size_t boundary, bool is_mapped) {
  const std::size_t size = boundary + 1_MiB;
  require_spare_memory(size);
  if (is_mapped && !job().device.unified_memory) require_memory(size, size, size);  // a map may shadow all of it
  return {Placement::device, size, kUnused};
}

/// What a kernel finds in the range, brought to the host without naming a large offset in any other command.
std::vector<std::byte> gathered(const Buffer& buffer, Range range) {
  const Buffer copy(Placement::device, range.size);
  launch_of("access", "gather", range.size, buffer, cl_ulong{range.offset}, cl_ulong{range.size}, copy).enqueue();
  return read_back(copy);
}

/// Moves new data to or from the range. A kernel stands on the other side, so that two wrong offsets cannot cancel.
Assertion reaches(const RangeUse& use, const Buffer& buffer, Range range) {
  const Pattern old = write_by_kernel(buffer, range);
  if (use.command == Command::map) return holds(Mapping(buffer, MapMode::read, range).bytes(), old, range.offset);
  const Buffer small(Placement::device, range.size);
  HostBlock host(small, small.whole());
  if (use.command == Command::fill) model::tile(host.bytes(), 1);
  host.lend_to(queue());

  use.enqueue(buffer, range, small, host.bytes(), {.blocking = CL_TRUE});

  if (use.writes) return holds(gathered(buffer, range), host.bytes());
  return row_of(use.command).action == Action::copy ? holds(read_back(small), old, range.offset)
                                                    : holds(host.bytes(), old, range.offset);
}

CLGATE_CONTRACT(Capacity, FarOffsets, "Commands reach the right bytes across and beyond 2 GiB and 4 GiB",
                combine(RangeUse::all(), kBoundaries).profiles([](const RangeUse& use, std::size_t boundary) {
                  return boundary == 4_GiB && use.command != Command::map && !row_of(use.command).rectangular
                             ? Profile::standard
                             : Profile::deep;
                }),
                .rule = rules::kTransfers, .runs_alone = true) {
  const auto [use, boundary] = GetParam();
  const Buffer buffer = buffer_reaching_past(boundary, use.command == Command::map);
  const Range start{0, 256_KiB};  // where an offset that wraps would land
  const Pattern at_start = write_by_kernel(buffer, start);

  assert_that(reaches(use, buffer, {boundary - 32_KiB, 64_KiB}), "across the boundary");
  assert_that(reaches(use, buffer, {boundary + 64_KiB, 64_KiB}), "beyond the boundary");

  assert_that(holds(read_back(buffer, start), at_start), "the start of the buffer");
}

CLGATE_CONTRACT(Capacity, HugeFill, "A fill of more than 2 GiB or 4 GiB reaches its end",
                combine(kBoundaries).all_in(Profile::deep), .rule = rules::kFilling) {
  const auto [boundary] = GetParam();
  require_hardware_speed();
  const Buffer buffer = buffer_reaching_past(boundary, false);
  const std::array<Range, 4> samples{
      {{0, 64_KiB}, {boundary / 2 - 32_KiB, 64_KiB}, {boundary - 32_KiB, 64_KiB}, {buffer.size - 64_KiB, 64_KiB}}};
  for (const Range sample : samples) write_by_kernel(buffer, sample);
  const std::vector<std::byte> expected(64_KiB, std::byte{0x5a});

  queue().enqueueFillBuffer(buffer, cl_ulong{0x5a5a5a5a5a5a5a5a}, 0, buffer.size);

  for (const Range sample : samples)
    assert_that(holds(gathered(buffer, sample), expected), fmt::format("from {}", sample.offset));
}

struct Exhaustion {
  std::uint64_t held = 0;
  std::string refused_by;  ///< empty if the driver gave more than the device has
  cl_int error = CL_SUCCESS;
};

bool means_out_of_memory(cl_int error) {
  return error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_RESOURCES || error == CL_OUT_OF_HOST_MEMORY ||
         error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || error == CL_INVALID_COMMAND_QUEUE;
}

/// Uses one buffer after another until the driver refuses, or holds an eighth more than the device has. It may put any
/// of them in host memory, of which half of what is free stays free.
Exhaustion exhaust_memory() {
  require_hardware_speed();
  Session own({session().device()});  // a context may be of no use once it has run out
  const Using in_own(own);
  const Capabilities& limits = own.capabilities();
  const std::size_t size = std::min(limits.largest_buffer, limits.global_memory / 32) / 1_MiB * 1_MiB;
  const std::uint64_t keep_free = std::max<std::uint64_t>(os::available_memory() / 2, 512_MiB);
  std::vector<std::pair<Buffer, Pattern>> buffers;
  Exhaustion result;
  try {
    for (; result.held <= limits.global_memory + limits.global_memory / 8; result.held += size) {
      if (os::available_memory() < keep_free + 2 * size) {
        hindered(fmt::format(
            "no limit reached: too little free host memory to go on\n{} MiB of the device's {} MiB were in use",
            result.held >> 20, limits.global_memory >> 20));
      }
      const auto& [buffer, pattern] = buffers.emplace_back(Buffer(Placement::device, size, kUnused), next_pattern());
      cl::Event written;
      pattern_writer(buffer, {0, size}, pattern).enqueue(queue(), nullptr, &written);
      written.wait();
    }
    if (!kernel_sees(buffers.front().first, {0, size}, buffers.front().second)) {
      fail("wrong data", "the first buffer lost its data when more were used than fit");
    }
  } catch (const cl::Error& error) {
    if (!means_out_of_memory(error.err())) throw;
    result.refused_by = error.what();
    result.error = error.err();
  }
  return result;
}

const Exhaustion& exhaustion() {
  static const Exhaustion once = exhaust_memory();
  remark(fmt::format("{} MiB were in use at the end", once.held >> 20));
  return once;
}

CLGATE_TRAIT(Capacity, ReportsExhaustion, "Which call reports that memory has run out", combine(),
             .exhausts_memory = true) {
  const Exhaustion& result = exhaustion();
  if (result.refused_by.empty()) {
    return record({"no limit reached", "error codes", "no call failed with more in use than the device has"});
  }
  record({.value = result.refused_by,
          .evidence = "error codes",
          .meaning = fmt::format("when memory runs out, {} returns {}", result.refused_by, error_name(result.error))});
}

CLGATE_TRAIT(Capacity, Oversubscription, "Whether more buffers can be in use than fit in the device", combine(),
             .exhausts_memory = true) {
  const bool swapped = exhaustion().held > session().capabilities().global_memory;
  record({.value = swapped ? "swapped" : "refused",
          .evidence = "data",
          .meaning = swapped ? "more buffers than fit can be in use, and keep their data"
                             : "buffers that do not fit are refused"});
}

}  // namespace
}  // namespace clgate::suites
