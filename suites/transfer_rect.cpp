// Rectangular transfers, with default and padded pitches on either side.

#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

/// Which pitches are padded. The others are passed as 0.
enum class Pitches { none, rows, slices, both };
constexpr auto names_of(Pitches) { return std::array{"Tight", "PaddedRows", "PaddedSlices", "Padded"}; }

struct Shape {
  const char* name;
  Triple region;
};

constexpr std::array kSmallShapes{Shape{"13x7x3", {13, 7, 3}}, Shape{"256x16x1", {256, 16, 1}},
                                  Shape{"1x300x2", {1, 300, 2}}};
constexpr std::array kLargeShapes{Shape{"4099x257x1", {4099, 257, 1}}, Shape{"16x66000x1", {16, 66000, 1}},
                                  Shape{"1024x1024x17", {1024, 1024, 17}}};

/// `margin` moves the origin, in each direction that has room. A slice pitch must be a multiple of the row pitch.
Layout layout_of(Pitches pitches, const Triple& region, std::size_t padding, std::size_t margin) {
  const bool rows = pitches == Pitches::rows || pitches == Pitches::both;
  const bool slices = pitches == Pitches::slices || pitches == Pitches::both;
  const std::size_t row_pitch = region[0] + (rows ? padding : 0);
  return {rows ? margin : 0, margin, margin == 0 ? 0U : 1U, rows ? row_pitch : 0,
          slices ? row_pitch * (region[1] + margin + 1) : 0};
}

/// The layouts of the source and the target of one round.
struct Sides {
  Layout from;
  Layout to;
};

std::array<Sides, 2> rounds_of(Pitches source, Pitches target, const Triple& region) {
  return {Sides{layout_of(source, region, 16, 0), layout_of(target, region, 64, 0)},
          Sides{layout_of(source, region, 5, 2), layout_of(target, region, 7, 3)}};
}

auto rect_cases() {
  const auto all = [](const auto& shapes) {
    return combine(shapes, every<Pitches>(), every<Pitches>(), kBlockingOrEvent);
  };
  return all(kSmallShapes)
      .profiles([](const Shape& shape, Pitches source, Pitches target, Sync sync) {
        const bool wanted = shape.region[2] == 3 || source == target;
        return wanted ? one_in(2, source, static_cast<int>(target) / 2, sync) : Profile::deep;
      })
      .plus(all(kLargeShapes).profiles([](const Shape& shape, Pitches source, Pitches target, Sync sync) {
        const bool wanted = source == Pitches::both && target == Pitches::rows;
        return wanted ? one_in(2, shape.region[0], sync) : Profile::deep;
      }));
}

std::string describe(const Sides& sides) { return sides.to.origin() == Triple{} ? "at the origin" : "with origins"; }

void move_box(Command command, const Operand& source, const Operand& target, const Triple& region, Sync sync) {
  submit(sync, [&](const Call& call) { enqueue(command, {source, target, region}, call); });
}

CLGATE_CONTRACT(Transfer, RectWriteArrives, "A rectangular write follows the origins and pitches of both sides",
                rect_cases(), .rule = rules::kTransfers) {
  const auto [shape, source_pitches, target_pitches, sync] = GetParam();
  const Triple region = shape.region;
  for (const Sides& sides : rounds_of(source_pitches, target_pitches, region)) {
    const Buffer target(Placement::device, sides.to.extent(region));
    HostBlock source(sides.from.extent(region), next_pattern());
    copy_box(source.bytes(), sides.from, target.expected(), sides.to, region);

    move_box(Command::write_rect, {nullptr, source.lend_to(queue()), sides.from}, {target(), nullptr, sides.to}, region,
             sync);
    source.reuse();

    assert_that(is_intact(target, Command::map), describe(sides));
  }
}

CLGATE_CONTRACT(Transfer, RectReadArrives,
                "A rectangular read follows the origins and pitches of both sides, and leaves the padding alone",
                rect_cases(), .rule = rules::kTransfers) {
  const auto [shape, source_pitches, target_pitches, sync] = GetParam();
  const Triple region = shape.region;
  for (const Sides& sides : rounds_of(source_pitches, target_pitches, region)) {
    const Buffer source(Placement::device, sides.from.extent(region));
    HostBlock target(sides.to.extent(region), next_pattern());
    std::vector<std::byte> expected(target.bytes().begin(), target.bytes().end());
    copy_box(source.expected(), sides.from, expected, sides.to, region);

    move_box(Command::read_rect, {source(), nullptr, sides.from}, {nullptr, target.lend_to(queue()), sides.to}, region,
             sync);

    assert_that(holds(target.bytes(), expected), describe(sides));
    assert_that(target.guards_hold(), describe(sides));
  }
}

void copy_rect(const Buffer& source, const Buffer& target, const Sides& sides, const Triple& region, Sync sync) {
  copy_box(source.expected(), sides.from, target.expected(), sides.to, region);
  move_box(Command::copy_rect, {source(), nullptr, sides.from}, {target(), nullptr, sides.to}, region, sync);
}

CLGATE_CONTRACT(Transfer, RectCopyArrives, "A rectangular copy follows the origins and pitches of both sides",
                rect_cases(), .rule = rules::kTransfers) {
  const auto [shape, source_pitches, target_pitches, sync] = GetParam();
  for (const Sides& sides : rounds_of(source_pitches, target_pitches, shape.region)) {
    const Buffer source(Placement::device, sides.from.extent(shape.region));
    const Buffer target(Placement::device, sides.to.extent(shape.region));

    copy_rect(source, target, sides, shape.region, sync);

    assert_that(is_intact(target, Command::map), describe(sides));
  }
}

CLGATE_CONTRACT(Transfer, RectCopiesWithinBuffer, "Boxes side by side in one buffer do not overlap, and can be copied",
                combine(kMainPlacements), .rule = rules::kTransfers) {
  const auto [placement] = GetParam();
  const Buffer buffer(placement, 4_KiB);

  copy_rect(buffer, buffer, {{1, 1, 0, 64, 1_KiB}, {32, 2, 0, 64, 1_KiB}}, {29, 11, 3}, Sync::blocking);

  assert_that(is_intact(buffer));
}

}  // namespace
}  // namespace clgate::suites
