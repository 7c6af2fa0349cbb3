// What a map shows and an unmap delivers, for each flag and for several maps at once.

#include <deque>

#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 12_KiB;

void renew(const Buffer& buffer) {
  write_by(Command::kernel, buffer, buffer.whole());
  buffer.expected();  // now, so that nothing delays the look at a map
}

/// Writes new data to `part` of a buffer whose range from `start` is mapped.
void write_through(const Mapping& view, std::size_t start, const Buffer& buffer, Range part) {
  const Pattern pattern = next_pattern();
  pattern.write(view.bytes().subspan(part.offset - start, part.size), part.offset);
  buffer.expect(part, pattern);
}

CLGATE_CONTRACT(Mapping, KeepsWhatHostLeaves,
                "A map shows the current data unless it invalidates, and only bytes that the host writes change",
                combine(every<MapMode>(), kMainPlacements, kMainSyncs, std::array{kSize, 1_MiB})
                    .profiles([](MapMode flag, Placement placement, Sync sync, std::size_t size) {
                      return size == kSize ? Profile::standard : one_in(3, flag, placement, sync);
                    }),
                .rule = rules::kMapping) {
  const auto [flag, placement, sync, size] = GetParam();
  const Buffer buffer(placement, size);
  for (const Range range : {Range{1021, size / 2 + 3}, buffer.whole(), Range{4_KiB, 4_KiB}, Range{size - 3, 3}}) {
    renew(buffer);
    std::optional<Mapping> view;
    submit(sync, [&, mode = flag](const Call& call) { view.emplace(buffer, mode, range, call); });
    const bool invalidates = flag == MapMode::invalidate;
    if (!invalidates) assert_that(buffer.matches(view->bytes(), range), "the map of " + describe(range));
    const Range part = invalidates ? range : Range{range.offset + range.size / 3, range.size / 3};
    if (flag != MapMode::read) write_through(*view, range.offset, buffer, part);

    submit(sync, [&](const Call& call) { view->unmap(call); });

    assert_that(is_intact(buffer, Command::kernel, range), fmt::format("after the unmap of {}", describe(range)));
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
  const Buffer buffer(placement, kSize);
  for (const bool first_goes_first : {true, false}) {
    renew(buffer);
    Mapping first(buffer, MapMode::read, ranges.first);
    Mapping second(buffer, MapMode::read, ranges.second);
    assert_that(buffer.matches(second.bytes(), ranges.second), "the second map");
    assert_that(buffer.matches(first.bytes(), ranges.first), "the first map");

    (first_goes_first ? first : second).unmap();
    queue().finish();

    Mapping& left = first_goes_first ? second : first;
    assert_that(buffer.matches(left.bytes(), first_goes_first ? ranges.second : ranges.first), "after one unmap");
    left.unmap();
  }
}

CLGATE_CONTRACT(Mapping, AdjacentWriteMapsAllArrive, "Write maps that touch but do not overlap each deliver their data",
                combine(std::array{MapMode::write, MapMode::read_write, MapMode::invalidate}, kMainPlacements),
                .rule = rules::kUnmapping) {
  const auto [flag, placement] = GetParam();
  const Buffer buffer(placement, kSize);
  std::deque<Mapping> views;
  for (const Range range : {Range{1001, 3095}, Range{4_KiB, 7}, Range{3, 998}, Range{4_KiB + 7, 5000}}) {
    write_through(views.emplace_back(buffer, flag, range), range.offset, buffer, range);
  }

  for (const std::size_t index : {1, 0, 3, 2}) views[index].unmap();

  assert_that(is_intact(buffer, Command::kernel));
}

CLGATE_CONTRACT(Mapping, OverlappingWriteMapIsRefused, "A write map that overlaps another is refused",
                combine(kOverlaps), .rule = rules::kMappedRegions) {
  const auto [ranges] = GetParam();
  const Buffer buffer(Placement::device, kSize);
  const Mapping first(buffer, MapMode::write, ranges.first);

  assert_that(fails_with({"overlapping write maps", CL_INVALID_OPERATION},
                         [&, second = ranges.second] { const Mapping refused(buffer, MapMode::write, second); }));
}

CLGATE_CONTRACT(Mapping, ReadMappedBufferIsReadable, "Commands may read a buffer that is mapped for reading",
                combine(Reader::all(), kMainPlacements).one_in(3), .rule = rules::kMappedRegions) {
  const auto [reader, placement] = GetParam();
  const Buffer buffer(placement, kSize);
  renew(buffer);
  const Range range{1021, 5003};
  const Mapping view(buffer, MapMode::read, range);

  assert_that(is_intact(buffer, reader));

  assert_that(buffer.matches(view.bytes(), range), "the map");
}

CLGATE_CONTRACT(Mapping, UserMemoryMayBeUnaligned,
                "USE_HOST_PTR memory at any alignment is made current by a map, and no byte beside it changes",
                combine(numbered("PagePlus", {1, 4, 16, 64, 4095}), std::array{std::size_t{251}, 256_KiB + 2}),
                .rule = rules::kMapping) {
  const auto [misalignment, size] = GetParam();
  const Pattern contents = next_pattern();
  const auto block = std::make_shared<HostBlock>(size, contents, HostPlace{.misalignment = misalignment.value});
  Buffer buffer(Placement::use_host, size, {.contents = contents, .access = 0, .host = block->bytes()});
  keep_until_destroyed(buffer, block);
  assert_that(is_intact(buffer, Command::copy), "the first contents");

  // No kernel takes part: its pointers must be aligned.
  for (const Writer& writer : Writers{Command::write, Command::fill, Command::copy, Command::unmap}) {
    const Range range = writer.action() == Action::fill ? Range{3, size - 8} : buffer.whole();
    assert_that(arrives(buffer, {writer, Command::copy}, range), writer.name);

    assert_that(maps_user_memory(buffer, range), writer.name);
    assert_that(block->guards_hold(), writer.name);
  }
}

CLGATE_CONTRACT(Mapping, ReadUpdatesUserMemory, "A read into a buffer's own USE_HOST_PTR memory does the work of a map",
                combine(std::array{kSize, 1_MiB}), .rule = rules::kTransfers) {
  const auto [size] = GetParam();
  const Buffer buffer(Placement::use_host, size);
  for (const Range range : {buffer.whole(), Range{1021, size / 2}}) {
    const Bytes users = buffer.host.subspan(range.offset, range.size);
    renew(buffer);
    queue().finish();

    queue().enqueueReadBuffer(buffer, CL_TRUE, range.offset, range.size, users.data());

    assert_that(buffer.matches(users, range), describe(range));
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
  const Buffer buffer(Placement::device, kSize);

  const Invalid invalid{bad.range.size == 0 ? "an empty map" : "a map with conflicting flags", CL_INVALID_VALUE};
  assert_that(fails_with(invalid, [&] {
    void* const taken = queue().enqueueMapBuffer(buffer, CL_TRUE, bad.flags, bad.range.offset, bad.range.size);
    clEnqueueUnmapMemObject(queue()(), buffer(), taken, 0, nullptr, nullptr);  // its error would pass for a refusal
  }));
}

CLGATE_CONTRACT(Mapping, ForeignUnmapIsRefused, "Unmapping a pointer that another buffer's map returned is refused",
                combine(kMainPlacements), .rule = rules::kUnmapping) {
  const auto [placement] = GetParam();
  const Buffer buffer(placement, kSize);
  const Mapping own(buffer, MapMode::read);
  const Mapping foreign(Buffer(placement, kSize), MapMode::read);

  assert_that(is_refused_unrun({"an unmap of another buffer's pointer", CL_INVALID_VALUE}, [&](const Call& held) {
    enqueue(Command::unmap, {.source = {.pointer = foreign.bytes().data()}, .target = buffer.at({})}, held);
  }));
}

}  // namespace
}  // namespace clgate::suites
