// When the host sees what a kernel wrote, and a kernel what the host wrote.

#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr int kRounds = 3;

enum class Extent { whole, middle };
constexpr auto names_of(Extent) { return std::array{"Whole", "Partial"}; }

/// A partial range starts and ends at odd offsets, and moves from round to round.
Range range_of(Extent part, const Buffer& buffer, int round) {
  if (part == Extent::whole) return buffer.whole();
  return {(buffer.size / (4 + round)) | 1, (buffer.size / 2) & ~std::size_t{1}};
}

auto cases_for(const auto& placements) {
  return combine(placements, every<Extent>(), std::array{std::size_t{251}, 64_KiB, 1_MiB + 13}).all_in(Profile::quick);
}

CLGATE_CONTRACT(Visibility, MapShowsKernelWrites, "After a blocking map, the host sees what a kernel wrote",
                cases_for(every<Placement>()), .rule = rules::kMapping) {
  const auto [placement, part, size] = GetParam();
  const Buffer buffer(placement, size);
  for (int round = 1; round <= kRounds; ++round) {
    const Range range = range_of(part, buffer, round);
    const Pattern written = write_by_kernel(buffer);

    const Mapping view(buffer, MapMode::read, range);

    assert_that(holds(view.bytes(), written, range.offset), fmt::format("round {}", round));
  }
}

CLGATE_CONTRACT(Visibility, MapEventShowsKernelWrites,
                "After a non-blocking map and its event, the host sees what a kernel wrote",
                cases_for(every<Placement>()), .rule = rules::kMapping) {
  const auto [placement, part, size] = GetParam();
  const Buffer buffer(placement, size);
  for (int round = 1; round <= kRounds; ++round) {
    const Range range = range_of(part, buffer, round);
    const Pattern written = write_by_kernel(buffer);

    cl::Event mapped;
    const Mapping view(buffer, MapMode::read, range, {.event = &mapped});
    mapped.wait();

    assert_that(holds(view.bytes(), written, range.offset), fmt::format("round {}", round));
  }
}

CLGATE_CONTRACT(Visibility, UnmapShowsHostWrites, "After an unmap, a kernel sees what the host wrote",
                cases_for(every<Placement>()), .rule = rules::kUnmapping) {
  const auto [placement, part, size] = GetParam();
  const Buffer buffer(placement, size);
  for (int round = 1; round <= kRounds; ++round) {
    const Range range = range_of(part, buffer, round);

    Write write(Command::unmap, buffer, range);
    write.enqueue({});

    assert_that(is_intact(buffer, Command::kernel, range), fmt::format("round {}", round));
  }
}

CLGATE_CONTRACT(Visibility, KernelSeesKernelWrites,
                "A kernel sees what the kernel before it wrote, with no map between", cases_for(every<Placement>()),
                .rule = rules::kOutOfOrder) {
  const auto [placement, part, size] = GetParam();
  const Buffer buffer(placement, size);
  for (int round = 1; round <= kRounds; ++round) {
    const Range range = range_of(part, buffer, round);

    write_by_kernel(buffer, range);

    assert_that(shows(buffer, Command::kernel, range), fmt::format("round {}", round));
  }
}

CLGATE_CONTRACT(Visibility, MapUpdatesUserMemory, "For USE_HOST_PTR, a map returns the user's memory, made current",
                cases_for(std::array{Placement::use_host}), .rule = rules::kMapping) {
  const auto [placement, part, size] = GetParam();
  const Buffer buffer(placement, size);
  for (int round = 1; round <= kRounds; ++round) {
    const Range range = range_of(part, buffer, round);
    write_by_kernel(buffer);

    assert_that(maps_user_memory(buffer, range), fmt::format("round {}", round));
  }
}

CLGATE_TRAIT(Visibility, WritesShowBeforeMap, "Whether a kernel's writes show in USE_HOST_PTR memory before any map",
             combine(std::array{64_KiB, 4_MiB}).all_in(Profile::quick)) {
  const auto [size] = GetParam();
  const Buffer buffer(Placement::use_host, size);
  const Pattern written = write_by_kernel(buffer);
  queue().finish();

  const bool shown = written.matches(buffer.host);

  record({.value = shown ? "visible" : "not visible",
          .evidence = "data",
          .meaning =
              fmt::format("a kernel's writes {} in USE_HOST_PTR memory before a map", shown ? "show" : "do not show")});
}

CLGATE_TRAIT(Visibility, MapCopies, "Whether a map copies the data, or hands out the memory that kernels use",
             combine(every<Placement>()).all_in(Profile::quick)) {
  const auto [placement] = GetParam();
  const Buffer buffer(placement, 4_MiB);

  const bool in_place = maps_in_place(buffer, buffer.size);

  record({.value = in_place ? "zero-copy" : "copies",
          .evidence = "data",
          .meaning = in_place ? "a map hands out the memory that kernels use" : "a map copies the data"});
}

CLGATE_TRAIT(Visibility, HostSeesObjectUnasked,
             "Whether a kernel's writes to an image, SVM or USM show at its host address with no map or read",
             combine(kinds_in({Storage::image, Storage::svm, Storage::usm}),
                     std::array{Placement::device, Placement::use_host})
                 .where([](ObjectKind kind, Placement placement) {
                   // The Svm and Usm suites demand it of the kinds that need no map.
                   return has_placement(kind, placement) && (needs_map(kind) || kind == ObjectKind::usm_device);
                 })) {
  const auto [kind, placement] = GetParam();
  const auto object = make_object(kind, 64_KiB, placement);

  const bool in_place = maps_in_place(*object, 256);

  record({.value = in_place ? "zero-copy" : "copies",
          .evidence = "data",
          .meaning =
              in_place ? "the host is given the memory that kernels use" : "the host sees only a copy of the data"});
}

}  // namespace
}  // namespace clgate::suites
