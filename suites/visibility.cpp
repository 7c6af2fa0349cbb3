// When the host sees what a kernel wrote, and a kernel what the host wrote.

#include "check/check.hpp"
#include "os/pages.hpp"

namespace clgate::suites {
namespace {

constexpr int kRounds = 3;
constexpr const char* kMappingRule = "Mapping Buffer Objects";

enum class Part { whole, middle };
constexpr auto names_of(Part) { return std::array{"Whole", "Partial"}; }

/// A partial range starts and ends at odd offsets, and moves from round to round.
Range range_of(Part part, const Buffer& buffer, int round) {
  if (part == Part::whole) return buffer.whole();
  return {(buffer.size / (4 + round)) | 1, (buffer.size / 2) & ~std::size_t{1}};
}

auto cases_for(const auto& placements) {
  return combine(placements, every<Part>(), std::array{std::size_t{251}, 64_KiB, 1_MiB + 13}).all_in(Profile::quick);
}

CLGATE_CONTRACT(Visibility, MapShowsKernelWrites, "After a blocking map, the host sees what a kernel wrote",
                cases_for(kPlacements), .rule = kMappingRule) {
  const auto [placement, part, size] = GetParam();
  const Buffer buffer = make_buffer(placement, size);
  for (int round = 1; round <= kRounds; ++round) {
    const Range range = range_of(part, buffer, round);
    const Pattern written = write_by_kernel(buffer);

    const Mapping view(queue(), buffer, CL_MAP_READ, range);

    ASSERT_TRUE(holds(view.bytes(), written, range.offset)) << "round " << round;
  }
}

CLGATE_CONTRACT(Visibility, MapEventShowsKernelWrites,
                "After a non-blocking map and its event, the host sees what a kernel wrote", cases_for(kPlacements),
                .rule = kMappingRule) {
  const auto [placement, part, size] = GetParam();
  const Buffer buffer = make_buffer(placement, size);
  for (int round = 1; round <= kRounds; ++round) {
    const Range range = range_of(part, buffer, round);
    const Pattern written = write_by_kernel(buffer);

    cl::Event mapped;
    const Mapping view(queue(), buffer, CL_MAP_READ, range, CL_FALSE, nullptr, &mapped);
    mapped.wait();

    ASSERT_TRUE(holds(view.bytes(), written, range.offset)) << "round " << round;
  }
}

CLGATE_CONTRACT(Visibility, UnmapShowsHostWrites, "After an unmap, a kernel sees what the host wrote",
                cases_for(kPlacements), .rule = "Unmapping Mapped Memory Objects") {
  const auto [placement, part, size] = GetParam();
  const Pattern initial = next_pattern();
  const Buffer buffer = make_buffer(placement, size, initial);
  std::vector<std::byte> expected(size);
  initial.write(expected);
  for (int round = 1; round <= kRounds; ++round) {
    const Range range = range_of(part, buffer, round);
    const Pattern written = next_pattern();
    written.write(Bytes(expected).subspan(range.offset, range.size), range.offset);

    Mapping view(queue(), buffer, CL_MAP_WRITE, range);
    written.write(view.bytes(), range.offset);
    view.unmap();

    ASSERT_TRUE(holds(read_by_kernel(buffer, buffer.whole()), expected, range)) << "round " << round;
  }
}

CLGATE_CONTRACT(Visibility, KernelSeesKernelWrites,
                "A kernel sees what the kernel before it wrote, with no map between", cases_for(kPlacements),
                .rule = "Out-of-Order Execution of Kernels and Memory Object Commands") {
  const auto [placement, part, size] = GetParam();
  const Buffer buffer = make_buffer(placement, size);
  for (int round = 1; round <= kRounds; ++round) {
    const Range range = range_of(part, buffer, round);

    const Pattern written = write_by_kernel(buffer, range);

    ASSERT_TRUE(holds(read_by_kernel(buffer, range), written, range.offset)) << "round " << round;
  }
}

CLGATE_CONTRACT(Visibility, MapUpdatesUserMemory, "For USE_HOST_PTR, a map returns the user's memory, made current",
                cases_for(std::array{Placement::use_host}), .rule = kMappingRule) {
  const auto [placement, part, size] = GetParam();
  const Buffer buffer = make_buffer(placement, size);
  for (int round = 1; round <= kRounds; ++round) {
    const Range range = range_of(part, buffer, round);
    const Bytes users = buffer.host.subspan(range.offset, range.size);
    const Pattern written = write_by_kernel(buffer);

    const Mapping view(queue(), buffer, CL_MAP_READ, range);

    if (view.bytes().data() != users.data()) fail("another pointer", "the map did not return host_ptr plus the offset");
    ASSERT_TRUE(holds(users, written, range.offset)) << "round " << round;
  }
}

CLGATE_TRAIT(Visibility, WritesShowBeforeMap, "Whether a kernel's writes show in USE_HOST_PTR memory before any map",
             combine(std::array{64_KiB, 4_MiB}).all_in(Profile::quick)) {
  const auto [size] = GetParam();
  const Buffer buffer = make_buffer(Placement::use_host, size);
  const Pattern written = write_by_kernel(buffer);
  queue().finish();

  const bool shown = written.matches(buffer.host);

  record({.value = shown ? "visible" : "not visible",
          .evidence = "data",
          .meaning =
              fmt::format("a kernel's writes {} in USE_HOST_PTR memory before a map", shown ? "show" : "do not show")});
}

CLGATE_TRAIT(Visibility, MapCopies, "Whether a map copies the data, or hands out the memory that kernels use",
             combine(kPlacements).all_in(Profile::quick)) {
  const auto [placement] = GetParam();
  const Buffer buffer = make_buffer(placement, 4_MiB);
  // A pointer must not be used after its unmap, so Linux is asked what lies at the address, which cannot fault.
  const std::byte* const address = map(buffer, CL_MAP_READ).bytes().data();
  const Pattern written = write_by_kernel(buffer);
  queue().finish();
  std::vector<std::byte> there(buffer.size);

  const bool in_place = os::peek(address, there) && written.matches(there);

  record({.value = in_place ? "zero-copy" : "copies",
          .evidence = "data",
          .meaning = in_place ? "a map hands out the memory that kernels use" : "a map copies the data"});
}

}  // namespace
}  // namespace clgate::suites
