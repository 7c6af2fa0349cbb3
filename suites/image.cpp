// Pixels arrive whole and in the right place, by every route, with origins and pitches.

#include "memory/image.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr std::array kShapes{ImageShape{"2D37x19", ObjectKind::image_2d, {37, 19, 1}},
                             ImageShape{"3D13x9x5", ObjectKind::image_3d, {13, 9, 5}},
                             ImageShape{"Array16x8x4", ObjectKind::image_2d_array, {16, 8, 4}}};
constexpr std::array kLargeShapes{ImageShape{"2D1031x263", ObjectKind::image_2d, {1031, 263, 1}},
                                  ImageShape{"3D128x64x33", ObjectKind::image_3d, {128, 64, 33}}};

constexpr std::array kFormats{kRgba8, PixelFormat{"Rgba32", {CL_RGBA, CL_UNSIGNED_INT32}, "rgba"},
                              PixelFormat{"R8", {CL_R, CL_UNSIGNED_INT8}, "r"}};

constexpr std::array kImagePlacements{Placement::device, Placement::alloc_host, Placement::use_host,
                                      Placement::copy_host};

constexpr std::array kMoreShapes{ImageShape{"1D333", ObjectKind::image_1d, {333, 1, 1}},
                                 ImageShape{"1DArray37x5", ObjectKind::image_1d_array, {37, 1, 5}},
                                 ImageShape{"1DBuffer1031", ObjectKind::image_1d_buffer, {1031, 1, 1}},
                                 ImageShape{"2DBuffer37x19", ObjectKind::image_2d_buffer, {37, 19, 1}}};

Region last_pixel(const Image& image) {
  return {{image.shape[0] - 1, image.shape[1] - 1, image.shape[2] - 1}, {1, 1, 1}};
}

std::vector<ImageShape> small_shapes() {
  std::vector<ImageShape> shapes(kShapes.begin(), kShapes.end());
  shapes.insert(shapes.end(), kMoreShapes.begin(), kMoreShapes.end());
  return shapes;
}

/// In `standard`, every route meets every small shape, format, placement and way to wait, and one large shape.
template <class Route>
auto image_cases() {
  const auto all = [](const auto& shapes, const auto& formats, const auto& placements) {
    return combine(Route::all(Storage::image), shapes, formats, placements, kBlockingOrEvent);
  };
  return all(small_shapes(), kFormats, kImagePlacements)
      .profiles([](const Route& route, const ImageShape& shape, const PixelFormat& format, Placement placement,
                   Sync sync) {
        const std::size_t type = row_of(shape.kind).type;
        return std::max({one_in(3, route, type, placement, format.size() / 3), one_in(2, route, type, placement, sync),
                         placement == Placement::alloc_host ? one_in(3, route, type) : Profile::standard});
      })
      .plus(all(kLargeShapes, std::array{kRgba8}, std::array{Placement::device})
                .profiles([](const Route& route, const ImageShape& shape, const PixelFormat&, Placement, Sync sync) {
                  return std::max(one_in(2, route, row_of(shape.kind).type), one_in(2, route.rank() / 2, sync));
                }));
}

CLGATE_CONTRACT(Image, WriterChangesRegion, "A command that writes an image changes its region and no other pixel",
                image_cases<Writer>(), .rule = rules::kImageTransfers) {
  const auto [writer, shape, format, placement, sync] = GetParam();
  const auto image = make_image(shape, format, {placement});
  const Reader reader = writer.action() == Action::write ? Command::map_image : Command::read_image;
  for (const Region& region : {image->inside(), image->whole(), last_pixel(*image)}) {
    write_by(writer, *image, region, sync, {.misalignment = format.size()});

    assert_that(is_intact(*image, reader), describe(region, true));
  }
}

CLGATE_CONTRACT(Image, ReaderShowsRegion, "A command that reads an image gives the current pixels of its region",
                image_cases<Reader>(), .rule = rules::kImageTransfers) {
  const auto [reader, shape, format, placement, sync] = GetParam();
  const auto image = make_image(shape, format, {placement});
  const HostPlace place{.misalignment = format.size()};
  assert_that(shows(*image, reader, image->whole(), sync, place), "the first contents");
  for (const Region& region : {image->inside(), last_pixel(*image)}) {
    write_by(Command::buffer_to_image, *image, image->whole());

    assert_that(shows(*image, reader, region, sync, place), describe(region, true));
  }
}

CLGATE_CONTRACT(Image, MapUpdatesUserMemory, "For USE_HOST_PTR, a map returns the user's memory, made current",
                combine(small_shapes())
                    // The specification leaves open whether an image inherits the host pointer of its buffer.
                    .where([](const ImageShape& shape) { return !row_of(shape.kind).has_parent; }),
                .rule = "Mapping Image Objects") {
  const auto image = make_image(std::get<0>(GetParam()), kRgba8, {Placement::use_host});
  for (const Region& region : {image->whole(), image->inside()}) {
    write_by(Command::buffer_to_image, *image, image->whole());

    assert_that(maps_user_memory(*image, region), describe(region, true));
  }
}

/// A buffer or a sub-buffer, and an image over it.
struct Alias {
  Alias(const ImageShape& shape, ObjectKind under_kind, Placement placement)
      : under(make_object(under_kind, Image::size_under(shape, kRgba8), placement)),
        image(dynamic_cast<const Buffer&>(*under), shape, kRgba8) {}

  std::shared_ptr<Object> under;
  Image image;
};

template <class Route>
auto alias_cases() {
  return combine(Route::all(Storage::image), std::array{kMoreShapes[2], kMoreShapes[3]}, kinds_in({Storage::buffer}),
                 kMainPlacements)
      .where([](const Route&, const ImageShape& shape, ObjectKind under, Placement placement) {
        // The host memory of a sub-buffer need not have the alignment that the rows of an image do.
        return under == ObjectKind::buffer || !row_of(shape.kind).has_rows || placement != Placement::use_host;
      })
      .profiles([](const Route& route, const ImageShape& shape, ObjectKind under, Placement placement) {
        return one_in(under == ObjectKind::buffer ? 3 : 6, route, shape.kind, placement);
      });
}

CLGATE_CONTRACT(Image, WritesReachBuffer, "What a command writes to an image shows in the buffer that it is made over",
                alias_cases<Writer>(), .rule = rules::kCreatingImages) {
  const auto [writer, shape, under, placement] = GetParam();
  const Alias alias(shape, under, placement);
  for (const Command reader : {Command::read, Command::kernel}) {
    write_by(writer, alias.image, alias.image.inside(), Sync::finish);

    assert_that(is_intact(*alias.under, reader));
  }
}

CLGATE_CONTRACT(Image, ReadsShowBuffer, "A command that reads an image gives what its buffer was last given",
                alias_cases<Reader>(), .rule = rules::kCreatingImages) {
  const auto [reader, shape, under, placement] = GetParam();
  const Alias alias(shape, under, placement);
  for (const Command writer : {Command::write, Command::kernel, Command::unmap}) {
    write_by(writer, *alias.under, alias.under->whole(), Sync::finish);

    assert_that(shows(alias.image, reader, alias.image.inside(), Sync::event), Writer(writer).name);
  }
}

CLGATE_CONTRACT(Image, CopyCrossesTypes, "A copy works between images of any two types, and within one image",
                combine(small_shapes(), small_shapes()).profiles([](const ImageShape& from, const ImageShape& to) {
                  return from.kind == to.kind ? Profile::standard : one_in(2, from.kind, to.kind, 1);
                }),
                .rule = rules::kImageTransfers) {
  const auto [from, to] = GetParam();
  const auto source = make_image(from, kRgba8);
  const auto target = from.kind == to.kind ? source : make_image(to, kRgba8);
  const Triple box{5, row_of(from.kind).has_rows && row_of(to.kind).has_rows ? 3U : 1U, 1};
  const Region taken{source->inside().origin, box};
  const Region given{{target->shape[0] - box[0], target->shape[1] - box[1], target->shape[2] - 1}, box};
  std::vector<std::byte> pixels(volume(source->in_bytes(box)));
  source->copy_expected(taken, pixels);
  for (std::size_t row = 0; row < box[1]; ++row) {
    target->expect_filled({{given.origin[0], given.origin[1] + row, given.origin[2]}, {box[0], 1, 1}},
                          std::span(pixels).subspan(row * box[0] * kRgba8.size(), box[0] * kRgba8.size()));
  }

  enqueue(Command::copy_image, {source->at(taken.origin), target->at(given.origin), box});

  assert_that(is_intact(*target));
}

CLGATE_CONTRACT(Image, RegionBeyondEndIsRefused, "A region that reaches beyond its image on any axis is refused",
                combine(RangeUse::all(Storage::image), small_shapes(), numbered("Axis", {0, 1, 2}))
                    .where([](const RangeUse&, const ImageShape& shape, const Numbered& axis) {
                      return shape.size.at(axis.value) > 1;
                    })
                    .profiles([](const RangeUse& use, const ImageShape& shape, const Numbered& axis) {
                      return one_in(shape.kind == ObjectKind::image_3d ? 1 : 4, use.command, use.writes, shape.kind,
                                    axis.value);
                    }),
                .rule = rules::kImageTransfers) {
  const auto [use, shape, axis] = GetParam();
  const auto image = make_image(shape, kRgba8);
  Region region = last_pixel(*image);
  region.size.at(axis.value) = 2;
  const auto other = make_image(shape, kRgba8);
  const Buffer buffer(Placement::copy_host, 4_KiB);
  std::vector<std::byte> host(4_KiB);
  const CommandInfo row = row_of(use.command);
  const Storage far = use.writes ? row.source : row.target;
  Operands operands{image->at(region.origin), far == Storage::image ? other->at({}) : Operand{buffer(), host.data()},
                    region.size, std::span(host).first(sizeof(cl_uint4)), CL_MAP_READ};
  if (use.writes) std::swap(operands.source, operands.target);
  drain(queue());

  assert_that(is_refused_unrun({"a region beyond the end of its image", CL_INVALID_VALUE},
                               [&](const Call& held) { enqueue(row.value, operands, held); }));
}

}  // namespace
}  // namespace clgate::suites
