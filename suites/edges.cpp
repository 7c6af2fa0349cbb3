// Numbers that coincide, that are one apart, or that are at a limit. Elsewhere, sizes are chosen never to.

#include "memory/image.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

enum class Number {
  width,
  height,
  depth,
  source_pitch,
  target_pitch,
  source_offset,
  target_offset,
  source_row,
  both_pitches
};
constexpr auto names_of(Number) {
  return std::array{"Width",        "Height",       "Depth",     "SourcePitch", "TargetPitch",
                    "SourceOffset", "TargetOffset", "SourceRow", "BothPitches"};
}

struct Gap {
  const char* name;
  int value;
};
constexpr std::array kGaps{Gap{"Is", 0}, Gap{"IsOneUnder", -1}, Gap{"IsOneOver", 1}};

struct Box {
  Triple region;
  Layout from;
  Layout to;
};

/// A box whose numbers all differ, but for these two. Nothing if no such box is valid.
std::optional<Box> box_where(Number one, const Gap& gap, Number other) {
  constexpr std::size_t kCommon = 16;
  std::array<std::size_t, 8> numbers{7, 5, 3, 29, 37, 2, 4, 6};
  numbers.at(rank_of(one)) = kCommon + gap.value;
  if (other != Number::both_pitches) {
    numbers.at(rank_of(other)) = kCommon;
  } else if (one == Number::source_pitch || one == Number::target_pitch) {
    return std::nullopt;
  } else {
    numbers.at(rank_of(Number::source_pitch)) = numbers.at(rank_of(Number::target_pitch)) = kCommon;
  }
  const auto [width, height, depth, source_pitch, target_pitch, source_offset, target_offset, source_row] = numbers;
  if (width > source_pitch || width > target_pitch) return std::nullopt;
  return Box{{width, height, depth}, {source_offset, source_row, 0, source_pitch}, {target_offset, 1, 0, target_pitch}};
}

CLGATE_CONTRACT(Edge, BoxArrives, "A rectangular transfer is right where two of its numbers are equal, or one apart",
                combine(std::array{Command::read_rect, Command::write_rect, Command::copy_rect}, every<Number>(), kGaps,
                        every<Number>())
                    .where([](Command, Number one, const Gap& gap, Number other) {
                      return one < other && box_where(one, gap, other);
                    })
                    .profiles([](Command command, Number one, const Gap& gap, Number other) {
                      return gap.value == 0 ? Profile::standard : one_in(3, command, one, other);
                    }),
                .rule = rules::kTransfers) {
  const auto [command, one, gap, other] = GetParam();
  const auto [region, from, to] = box_where(one, gap, other).value_or(Box());
  const Buffer source(Placement::copy_host, from.extent(region));
  const Buffer target(Placement::copy_host, to.extent(region));
  HostBlock host =
      command == Command::read_rect ? HostBlock(target, target.whole()) : HostBlock(source, source.whole());
  copy_box(source.expected(), from, target.expected(), to, region);
  std::byte* const pointer = host.lend_to(queue());

  enqueue(command, {{source(), pointer, from}, {target(), pointer, to}, region}, {.blocking = CL_TRUE});

  assert_that(command == Command::read_rect ? holds(host.bytes(), target.expected()) : is_intact(target));
}

struct Place {
  const char* name;
  Range range;
};
constexpr std::size_t kSize = 4_KiB;
constexpr auto kPlaces = std::to_array<Place>({{"FirstByte", {0, 1}},
                                               {"LastByte", {kSize - 1, 1}},
                                               {"AllButFirst", {1, kSize - 1}},
                                               {"AllButLast", {0, kSize - 1}},
                                               {"SecondHalf", {kSize / 2, kSize / 2}},
                                               {"OffsetIsSize", {256, 256}}});

CLGATE_CONTRACT(Edge, RangeArrives, "A range at either end of its buffer, or as long as its offset, arrives",
                combine(round_trips(), kPlaces), .rule = rules::kTransfers) {
  const auto [trip, place] = GetParam();
  const Buffer buffer(Placement::device, kSize);

  assert_that(arrives(buffer, trip, place.range));
}

CLGATE_CONTRACT(Edge, LargestBufferIsValid, "A buffer of exactly the device's limit is not refused for its size",
                combine(), .rule = rules::kCreating, .runs_alone = true) {
  require_spare_memory(session().capabilities().largest_buffer);
  cl_int status = CL_SUCCESS;

  // It is never used, so that it takes no memory on most drivers. Memory may well be short.
  const cl::Buffer largest(clCreateBuffer(session().context()(), CL_MEM_READ_WRITE,
                                          session().capabilities().largest_buffer, nullptr, &status));

  if (status != CL_MEM_OBJECT_ALLOCATION_FAILURE && status != CL_OUT_OF_RESOURCES && status != CL_OUT_OF_HOST_MEMORY)
    succeed("clCreateBuffer", status);
}

enum class Extent { one_pixel, cube, widest, highest, deepest };
constexpr auto names_of(Extent) { return std::array{"OnePixel", "Cube", "Widest", "Highest", "Deepest"}; }

bool has_extent(ObjectKind kind, Extent extent) {
  const model::ObjectKindInfo info = row_of(kind);
  return !info.has_parent && (extent != Extent::highest || info.has_rows) &&
         (extent != Extent::deepest || info.has_slices);
}

Triple size_of(ObjectKind kind, Extent extent) {
  require_kind(kind);
  const bool is_3d = kind == ObjectKind::image_3d;
  const auto most = [](cl_device_info name) {
    // A simulator may give a limit that no memory could hold.
    return std::min<std::size_t>(query<std::size_t>(session().device(), name).value_or(1), 64_KiB);
  };
  const std::size_t side = extent == Extent::cube ? 16 : extent == Extent::one_pixel ? 1 : 2;
  Triple size{side, row_of(kind).has_rows ? side : 1,
              row_of(kind).has_slices ? std::max<std::size_t>(side, is_3d ? 2 : 1) : 1};
  if (extent == Extent::widest) size[0] = most(is_3d ? CL_DEVICE_IMAGE3D_MAX_WIDTH : CL_DEVICE_IMAGE2D_MAX_WIDTH);
  if (extent == Extent::highest) size[1] = most(is_3d ? CL_DEVICE_IMAGE3D_MAX_HEIGHT : CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  if (extent == Extent::deepest) size[2] = most(is_3d ? CL_DEVICE_IMAGE3D_MAX_DEPTH : CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
  return size;
}

CLGATE_CONTRACT(Edge, ImageHoldsItsPixels,
                "An image of one pixel, with equal sides, or at a limit of the device holds its pixels",
                combine(kinds_in({Storage::image}), every<Extent>()).where(has_extent),
                .rule = rules::kImageTransfers) {
  const auto [kind, extent] = GetParam();
  const Image image({"", kind, size_of(kind, extent)}, kRgba8);
  const Region last{{image.shape[0] - 1, image.shape[1] - 1, image.shape[2] - 1}, {1, 1, 1}};

  write_by(Command::fill_image, image, last);

  assert_that(is_intact(image));
  assert_that(shows(image, Command::map_image, last));
}

CLGATE_CONTRACT(Edge, EveryFormatHoldsItsBytes,
                "Each format that the device lists can be made, written, copied and read",
                combine(kinds_in({Storage::image})).where([](ObjectKind kind) { return !row_of(kind).has_parent; }),
                .rule = rules::kImageTransfers) {
  const auto [kind] = GetParam();
  const ImageShape shape{"", kind, size_of(kind, Extent::cube)};
  std::vector<cl::ImageFormat> formats;
  session().context().getSupportedImageFormats(CL_MEM_READ_WRITE, row_of(kind).type, &formats);

  // The device gives the list, so its formats cannot be cases.
  for (const cl::ImageFormat& format : formats) {
    // Vendors' formats have planes, blocks and rules of their own.
    if (format.image_channel_order > CL_ABGR || format.image_channel_order == CL_DEPTH_STENCIL ||
        format.image_channel_data_type > CL_UNORM_INT_101010_2)
      continue;
    const std::string name =
        fmt::format("channel order {:#x} and type {:#x}", format.image_channel_order, format.image_channel_data_type);
    note_in_case_of_crash("format", name);
    const cl::Memory first(create_image(shape, {"", format}, CL_MEM_READ_WRITE, nullptr), false);
    const cl::Memory second(create_image(shape, {"", format}, CL_MEM_READ_WRITE, nullptr), false);
    std::size_t pixel = 0;
    succeed("clGetImageInfo", clGetImageInfo(first(), CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, nullptr));
    const Triple box{3, std::min<std::size_t>(shape.size[1], 2), std::min<std::size_t>(shape.size[2], 2)};
    // Bytes from 0x10 to 0x2f make no code that a format may change: no NaN, denormal or padding bit, and no -128.
    std::vector<std::byte> written(volume(box) * pixel);
    next_pattern().write(written);
    for (std::byte& byte : written) byte = static_cast<std::byte>(0x10 + std::to_integer<int>(byte) % 0x20);
    HostBlock read(written.size());
    const Operand in_first{first(), nullptr, {1}, kind};
    const Operand in_second{second(), nullptr, {5}, kind};

    enqueue(Command::write_image, {{.pointer = written.data()}, in_first, box}, {.blocking = CL_TRUE});
    enqueue(Command::copy_image, {in_first, in_second, box});
    enqueue(Command::read_image, {in_second, {.pointer = read.lend_to(queue())}, box}, {.blocking = CL_TRUE});

    assert_that(holds(read.bytes(), written), name);
    assert_that(read.guards_hold(), name);
  }
  remark(fmt::format("the device lists {} formats", formats.size()));
}

}  // namespace
}  // namespace clgate::suites
