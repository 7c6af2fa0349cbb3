// What a map shows and an unmap delivers, for each flag and for several maps at once.

#include <deque>

#include "support/gate.hpp"
#include "support/routes.hpp"
#include "support/rules.hpp"
#include "support/scratch.hpp"
#include "support/subsets.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 12_KiB;

enum class MapFlag { read, write, read_write, invalidate };
constexpr auto names_of(MapFlag) { return std::array{"Read", "Write", "ReadWrite", "Invalidate"}; }

cl_map_flags bits_of(MapFlag flag) {
  constexpr std::array<cl_map_flags, 4> kBits{CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE,
                                              CL_MAP_WRITE_INVALIDATE_REGION};
  return kBits.at(static_cast<std::size_t>(flag));
}

void renew(const Tracked& tracked) { Write(Writer::kernel, tracked, tracked.whole()).submit(Sync::blocking); }

/// Writes new data to `part` of a buffer whose range from `start` is mapped.
void write_through(const Mapping& view, std::size_t start, const Tracked& tracked, Range part) {
  const Pattern pattern = next_pattern();
  pattern.write(view.bytes().subspan(part.offset - start, part.size), part.offset);
  pattern.write(tracked.expected_in(part), part.offset);
}

CLGATE_CONTRACT(Mapping, KeepsWhatHostLeaves,
                "A map shows the current data unless it invalidates, and only bytes that the host writes change",
                combine(every<MapFlag>(), kMainPlacements, kMainSyncs, std::array{kSize, 1_MiB})
                    .profiles([](MapFlag flag, Placement placement, Sync sync, std::size_t size) {
                      return size == kSize ? Profile::standard : one_in(3, flag, placement, sync);
                    }),
                .rule = rules::kMapping) {
  const auto [flag, placement, sync, size] = GetParam();
  const Tracked tracked = track(placement, size);
  const cl_map_flags bits = bits_of(flag);
  for (const Range range : {Range{1021, size / 2 + 3}, tracked.whole(), Range{4_KiB, 4_KiB}, Range{size - 3, 3}}) {
    renew(tracked);
    std::optional<Mapping> view;
    submit(sync, [&](const Call& call) {
      view.emplace(queue(), tracked.buffer, bits, range, call.blocking, nullptr, call.event);
    });
    const bool invalidates = flag == MapFlag::invalidate;
    if (!invalidates) insist(tracked.matches(view->bytes(), range), "the map of " + describe(range));
    const Range part = invalidates ? range : Range{range.offset + range.size / 3, range.size / 3};
    if (flag != MapFlag::read) write_through(*view, range.offset, tracked, part);

    submit(sync, [&](const Call& call) { view->unmap(nullptr, call.event); });

    ASSERT_TRUE(is_intact(tracked, Reader::kernel, range)) << "after the unmap of " << describe(range);
  }
}

struct TwoRanges {
  const char* name;
  Range first;
  Range second;
};

constexpr std::array kOverlaps{
    TwoRanges{"Same", {128, 5000}, {128, 5000}}, TwoRanges{"Inner", {0, kSize}, {1021, 3000}},
    TwoRanges{"Outer", {1021, 3000}, {0, kSize}}, TwoRanges{"Straddling", {100, 5000}, {4099, 6000}}};

CLGATE_CONTRACT(Mapping, ReadMapsMayOverlap, "Overlapping read maps all show the data, each until its own unmap",
                combine(kOverlaps, kMainPlacements), .rule = rules::kMappedRegions) {
  const auto [ranges, placement] = GetParam();
  const Tracked tracked = track(placement, kSize);
  for (const bool first_goes_first : {true, false}) {
    renew(tracked);
    Mapping first(queue(), tracked.buffer, CL_MAP_READ, ranges.first);
    Mapping second(queue(), tracked.buffer, CL_MAP_READ, ranges.second);
    ASSERT_TRUE(tracked.matches(second.bytes(), ranges.second)) << "the second map";
    ASSERT_TRUE(tracked.matches(first.bytes(), ranges.first)) << "the first map";

    (first_goes_first ? first : second).unmap();
    queue().finish();

    Mapping& left = first_goes_first ? second : first;
    ASSERT_TRUE(tracked.matches(left.bytes(), first_goes_first ? ranges.second : ranges.first)) << "after one unmap";
    left.unmap();
  }
}

CLGATE_CONTRACT(Mapping, AdjacentWriteMapsAllArrive, "Write maps that touch but do not overlap each deliver their data",
                combine(std::array{MapFlag::write, MapFlag::read_write, MapFlag::invalidate}, kMainPlacements),
                .rule = rules::kUnmapping) {
  const auto [flag, placement] = GetParam();
  const Tracked tracked = track(placement, kSize);
  std::deque<Mapping> views;
  for (const Range range : {Range{1001, 3095}, Range{4_KiB, 7}, Range{3, 998}, Range{4_KiB + 7, 5000}}) {
    write_through(views.emplace_back(queue(), tracked.buffer, bits_of(flag), range), range.offset, tracked, range);
  }

  for (const std::size_t index : {1, 0, 3, 2}) views[index].unmap();

  ASSERT_TRUE(is_intact(tracked, Reader::kernel));
}

CLGATE_CONTRACT(Mapping, OverlappingWriteMapIsRefused, "A write map that overlaps another is refused",
                combine(kOverlaps), .rule = rules::kMappedRegions) {
  const auto [ranges] = GetParam();
  const Buffer buffer = make_buffer(Placement::device, kSize);
  const Mapping first(queue(), buffer, CL_MAP_WRITE, ranges.first);

  ASSERT_TRUE(fails_with({"overlapping write maps", CL_INVALID_OPERATION}, [&, second = ranges.second] {
    const Mapping refused(queue(), buffer, CL_MAP_WRITE, second);
  }));
}

CLGATE_CONTRACT(Mapping, ReadMappedBufferIsReadable, "Commands may read a buffer that is mapped for reading",
                combine(every<Reader>(), kMainPlacements).profiles([](auto... values) { return one_in(3, values...); }),
                .rule = rules::kMappedRegions) {
  const auto [reader, placement] = GetParam();
  const Tracked tracked = track(placement, kSize);
  renew(tracked);
  const Range range{1021, 5003};
  const Mapping view(queue(), tracked.buffer, CL_MAP_READ, range);

  ASSERT_TRUE(is_intact(tracked, reader));

  ASSERT_TRUE(tracked.matches(view.bytes(), range)) << "the map";
}

CLGATE_CONTRACT(Mapping, UserMemoryMayBeUnaligned,
                "USE_HOST_PTR memory at any alignment is made current by a map, and no byte beside it changes",
                combine(numbered("PagePlus", {1, 4, 16, 64, 4095}), std::array{std::size_t{251}, 256_KiB + 2}),
                .rule = rules::kMapping) {
  const auto [misalignment, size] = GetParam();
  Tracked tracked = track({{}, size}, next_pattern());
  const auto block = std::make_shared<HostBlock>(tracked.expected, HostPlace{.misalignment = misalignment.value});
  tracked.buffer = {{session().context(), CL_MEM_USE_HOST_PTR, size, block->bytes().data()}, size};
  keep_until_destroyed(tracked.buffer, block);
  ASSERT_TRUE(is_intact(tracked, Reader::copy)) << "the first contents";

  // No kernel takes part: its pointers must be aligned.
  for (const Writer writer : {Writer::write, Writer::fill, Writer::copy, Writer::map}) {
    const Range range = writer == Writer::fill ? Range{3, size - 8} : tracked.whole();
    ASSERT_TRUE(round_trip(tracked, writer, Reader::copy, range)) << word_for(writer);

    const Mapping view(queue(), tracked.buffer, CL_MAP_READ, range);
    const Bytes users = block->bytes().subspan(range.offset, range.size);
    if (view.bytes().data() != users.data()) fail("another pointer", "the map did not return host_ptr plus the offset");
    ASSERT_TRUE(tracked.matches(users, range)) << word_for(writer);
    ASSERT_TRUE(block->guards_hold()) << word_for(writer);
  }
}

CLGATE_CONTRACT(Mapping, ReadUpdatesUserMemory, "A read into a buffer's own USE_HOST_PTR memory does the work of a map",
                combine(std::array{kSize, 1_MiB}), .rule = rules::kTransfers) {
  const auto [size] = GetParam();
  const Tracked tracked = track(Placement::use_host, size);
  for (const Range range : {tracked.whole(), Range{1021, size / 2}}) {
    const Bytes users = tracked.buffer.host.subspan(range.offset, range.size);
    renew(tracked);
    queue().finish();

    queue().enqueueReadBuffer(tracked.buffer, CL_TRUE, range.offset, range.size, users.data());

    ASSERT_TRUE(tracked.matches(users, range)) << describe(range);
  }
}

struct BadMap {
  const char* name;
  cl_map_flags flags;
  Range range;
};

constexpr std::array kBadMaps{BadMap{"InvalidateAndRead", CL_MAP_WRITE_INVALIDATE_REGION | CL_MAP_READ, {0, kSize}},
                              BadMap{"InvalidateAndWrite", CL_MAP_WRITE_INVALIDATE_REGION | CL_MAP_WRITE, {0, kSize}},
                              BadMap{"Empty", CL_MAP_READ, {0, 0}}};

CLGATE_CONTRACT(Mapping, InvalidMapIsRefused, "A map with conflicting flags, or of no bytes, is refused",
                combine(kBadMaps), .rule = rules::kMapping) {
  const BadMap bad = std::get<0>(GetParam());
  const Buffer buffer = make_buffer(Placement::device, kSize);

  const Invalid invalid{bad.range.size == 0 ? "an empty map" : "a map with conflicting flags", CL_INVALID_VALUE};
  ASSERT_TRUE(fails_with(invalid, [&] { const Mapping refused(queue(), buffer, bad.flags, bad.range); }));
}

CLGATE_CONTRACT(Mapping, ForeignUnmapIsRefused, "Unmapping a pointer that another buffer's map returned is refused",
                combine(kMainPlacements), .rule = rules::kUnmapping) {
  const auto [placement] = GetParam();
  const Buffer buffer = make_buffer(placement, kSize);
  const Mapping own = map(buffer, CL_MAP_READ);
  const Mapping foreign = map(make_buffer(placement, kSize), CL_MAP_READ);

  ASSERT_TRUE(is_refused_unrun({"an unmap of another buffer's pointer", CL_INVALID_VALUE}, [&](const Events* held) {
    queue().enqueueUnmapMemObject(buffer, foreign.bytes().data(), held);
  }));
}

}  // namespace
}  // namespace clgate::suites
