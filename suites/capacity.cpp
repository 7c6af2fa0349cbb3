// Very large buffers, and what happens when memory runs out.

#include <algorithm>

#include "check/check.hpp"
#include "device/errors.hpp"
#include "os/system.hpp"
#include "support/simulator.hpp"

namespace clgate::suites {
namespace {

constexpr const char* kTransferRule = "Reading, Writing and Copying Buffer Objects";
constexpr std::array kBoundaries{2_GiB, 4_GiB};

/// Only the pages that a check writes are ever touched.
Buffer buffer_reaching_past(std::size_t boundary) {
  const std::size_t size = boundary + 1_MiB;
  require_memory(size, size, job().device.unified_memory ? 0 : size);  // a map may shadow all of it
  return create_buffer(session(), Placement::device, size, {});
}

enum class FarAccess { write, read, copy_to, copy_from, fill, map };
constexpr auto names_of(FarAccess) { return std::array{"Write", "Read", "CopyTo", "CopyFrom", "Fill", "Map"}; }

/// What a kernel finds in the range, brought to the host without naming a large offset in any other command.
std::vector<std::byte> gathered(const Buffer& buffer, Range range) {
  const Buffer copy = make_buffer(Placement::device, range.size);
  launch(queue(), session().kernel_with("access", "gather", buffer, cl_ulong{range.offset}, cl_ulong{range.size}, copy),
         range.size);
  return read_back(copy, copy.whole());
}

/// Moves new data to or from the range. A kernel stands on the other side, so that two wrong offsets cannot cancel.
testing::AssertionResult reaches(FarAccess access, const Buffer& buffer, Range range) {
  const Pattern old = write_by_kernel(buffer, range);
  const Pattern fresh = next_pattern();
  const Buffer small = make_buffer(Placement::device, range.size, fresh);
  std::vector<std::byte> bytes(range.size);
  fresh.write(bytes);
  switch (access) {
    case FarAccess::read: return holds(read_back(buffer, range), old, range.offset);
    case FarAccess::map: return holds(Mapping(queue(), buffer, CL_MAP_READ, range).bytes(), old, range.offset);
    case FarAccess::copy_from:
      queue().enqueueCopyBuffer(buffer, small, range.offset, 0, range.size);
      return holds(read_back(small, small.whole()), old, range.offset);
    case FarAccess::write: queue().enqueueWriteBuffer(buffer, CL_TRUE, range.offset, range.size, bytes.data()); break;
    case FarAccess::copy_to: queue().enqueueCopyBuffer(small, buffer, 0, range.offset, range.size); break;
    case FarAccess::fill:
      std::ranges::fill(bytes, fresh.at(0));
      queue().enqueueFillBuffer(buffer, fresh.at(0), range.offset, range.size);
  }
  return holds(gathered(buffer, range), bytes);
}

CLGATE_CONTRACT(Capacity, FarOffsets, "Commands reach the right bytes across and beyond 2 GiB and 4 GiB",
                combine(every<FarAccess>(), kBoundaries).all_in(Profile::deep), .rule = kTransferRule) {
  const auto [access, boundary] = GetParam();
  const Buffer buffer = buffer_reaching_past(boundary);
  const Range start{0, 256_KiB};  // where an offset that wraps would land
  const Pattern at_start = write_by_kernel(buffer, start);

  ASSERT_TRUE(reaches(access, buffer, {boundary - 32_KiB, 64_KiB})) << "across the boundary";
  ASSERT_TRUE(reaches(access, buffer, {boundary + 64_KiB, 64_KiB})) << "beyond the boundary";

  EXPECT_TRUE(holds(read_back(buffer, start), at_start)) << "the start of the buffer";
}

CLGATE_CONTRACT(Capacity, HugeFill, "A fill of more than 2 GiB or 4 GiB reaches its end",
                combine(kBoundaries).all_in(Profile::deep), .rule = "Filling Buffer Objects") {
  const auto [boundary] = GetParam();
  require_hardware_speed();
  const Buffer buffer = buffer_reaching_past(boundary);
  const std::array<Range, 4> samples{
      {{0, 64_KiB}, {boundary / 2 - 32_KiB, 64_KiB}, {boundary - 32_KiB, 64_KiB}, {buffer.size - 64_KiB, 64_KiB}}};
  for (const Range sample : samples) write_by_kernel(buffer, sample);
  const std::vector<std::byte> expected(64_KiB, std::byte{0x5a});

  queue().enqueueFillBuffer(buffer, cl_ulong{0x5a5a5a5a5a5a5a5a}, 0, buffer.size);

  for (const Range sample : samples) ASSERT_TRUE(holds(gathered(buffer, sample), expected)) << "from " << sample.offset;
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
  const Capabilities& limits = own.capabilities();
  const std::size_t size = std::min(limits.largest_buffer, limits.global_memory / 32) / 1_MiB * 1_MiB;
  const std::uint64_t keep_free = std::max<std::uint64_t>(os::available_memory() / 2, 512_MiB);
  std::vector<std::pair<cl::Buffer, Pattern>> buffers;
  Exhaustion result;
  try {
    for (; result.held <= limits.global_memory + limits.global_memory / 8; result.held += size) {
      if (os::available_memory() < keep_free + 2 * size) {
        hindered(fmt::format(
            "no limit reached: too little free host memory to go on\n{} MiB of the device's {} MiB were in use",
            result.held >> 20, limits.global_memory >> 20));
      }
      const auto& [buffer, pattern] =
          buffers.emplace_back(cl::Buffer(own.context(), CL_MEM_READ_WRITE, size), next_pattern());
      cl::Event written;
      pattern_writer(own, buffer, {0, size}, pattern).enqueue(own.queue(), nullptr, &written);
      written.wait();
    }
    if (!kernel_sees(own, buffers.front().first, {0, size}, buffers.front().second)) {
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
