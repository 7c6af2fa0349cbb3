// Pixels arrive whole and in the right place, by every route, with origins and pitches.

#include "memory/image.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr const char* kImageRule = "Reading, Writing and Copying Image Objects";

constexpr std::array kShapes{ImageShape{"2D37x19", CL_MEM_OBJECT_IMAGE2D, {37, 19, 1}},
                             ImageShape{"3D13x9x5", CL_MEM_OBJECT_IMAGE3D, {13, 9, 5}},
                             ImageShape{"Array16x8x4", CL_MEM_OBJECT_IMAGE2D_ARRAY, {16, 8, 4}}};
constexpr std::array kLargeShapes{ImageShape{"2D1031x263", CL_MEM_OBJECT_IMAGE2D, {1031, 263, 1}},
                                  ImageShape{"3D128x64x33", CL_MEM_OBJECT_IMAGE3D, {128, 64, 33}}};

constexpr std::array kFormats{kRgba8, PixelFormat{"Rgba32", {CL_RGBA, CL_UNSIGNED_INT32}, 4, 4},
                              PixelFormat{"R8", {CL_R, CL_UNSIGNED_INT8}, 1, 1}};

constexpr std::array kImagePlacements{Placement::device, Placement::alloc_host, Placement::use_host,
                                      Placement::copy_host};

/// A region that touches no edge.
Region inside(const ImageShape& shape) {
  const auto [width, height, depth] = shape.size;
  return {{3, 2, depth > 1 ? 1U : 0U}, {width - 6, height - 3, depth > 1 ? depth - 2 : 1}};
}

Region last_pixel(const ImageShape& shape) {
  return {{shape.size[0] - 1, shape.size[1] - 1, shape.size[2] - 1}, {1, 1, 1}};
}

/// In `standard`, every route meets every small shape, format, placement and way to wait, and one large shape.
template <class Route>
auto image_cases() {
  const auto all = [](const auto& shapes, const auto& formats, const auto& placements) {
    return combine(Route::all(Storage::image), shapes, formats, placements, kBlockingOrEvent)
        .where([](const Route& route, const ImageShape& shape, const auto&...) {
          return route.action() != Action::kernel || shape.type == CL_MEM_OBJECT_IMAGE2D;
        });
  };
  return all(kShapes, kFormats, kImagePlacements)
      .profiles(
          [](const Route& route, const ImageShape& shape, const PixelFormat& format, Placement placement, Sync sync) {
            return std::max({one_in(3, route, shape.type, placement, format.size() / 3),
                             one_in(2, route, shape.type, placement, sync),
                             placement == Placement::alloc_host ? one_in(3, route, shape.type) : Profile::standard});
          })
      .plus(all(kLargeShapes, std::array{kRgba8}, std::array{Placement::device})
                .profiles([](const Route& route, const ImageShape& shape, const PixelFormat&, Placement, Sync sync) {
                  return std::max(one_in(2, route, shape.type), one_in(2, route.rank() / 2, sync));
                }));
}

CLGATE_CONTRACT(Image, WriterChangesRegion, "A command that writes an image changes its region and no other pixel",
                image_cases<Writer>(), .rule = kImageRule) {
  const auto [writer, shape, format, placement, sync] = GetParam();
  const Image image(shape, format, placement);
  const Reader reader = writer.action() == Action::write ? Command::map_image : Command::read_image;
  for (const Region& region : {inside(shape), image.whole(), last_pixel(shape)}) {
    write_by(writer, image, region, sync, {.misalignment = format.size()});

    assert_that(is_intact(image, reader), describe(region));
  }
}

CLGATE_CONTRACT(Image, ReaderShowsRegion, "A command that reads an image gives the current pixels of its region",
                image_cases<Reader>(), .rule = kImageRule) {
  const auto [reader, shape, format, placement, sync] = GetParam();
  const Image image(shape, format, placement);
  const HostPlace place{.misalignment = format.size()};
  assert_that(shows(image, reader, image.whole(), sync, place), "the first contents");
  for (const Region& region : {inside(shape), last_pixel(shape)}) {
    write_by(Command::buffer_to_image, image, image.whole());

    assert_that(shows(image, reader, region, sync, place), describe(region));
  }
}

CLGATE_CONTRACT(Image, MapUpdatesUserMemory, "For USE_HOST_PTR, a map returns the user's memory, made current",
                combine(kShapes), .rule = "Mapping Image Objects") {
  const auto [shape] = GetParam();
  const Image image(shape, kRgba8, Placement::use_host);
  for (const Region& region : {image.whole(), inside(shape)}) {
    write_by(Command::buffer_to_image, image, image.whole());

    assert_that(maps_user_memory(image, region), describe(region));
  }
}

}  // namespace
}  // namespace clgate::suites
