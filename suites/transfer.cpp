// Bytes arrive whole and in the right place, by every route, at every size and alignment.

#include <bit>
#include <deque>

#include "support/box.hpp"
#include "support/routes.hpp"
#include "support/rules.hpp"
#include "support/scratch.hpp"
#include "support/subsets.hpp"

namespace clgate::suites {
namespace {

CLGATE_CONTRACT(Transfer, ReaderSeesWriter, "What any command writes, any other reads, and no other byte changes",
                combine(every<Writer>(), every<Reader>(), kPlacements, every<Sync>()).profiles([](auto... values) {
                  return one_in(4, values...);
                }),
                .rule = rules::kTransfers) {
  const auto [writer, reader, placement, sync] = GetParam();
  const Tracked tracked = track(placement, 12_KiB);
  for (const Range range : {tracked.whole(), Range{1021, 5003}, Range{4_KiB, 4_KiB}, Range{0, 130},
                            Range{12_KiB - 36, 36}, tracked.whole()}) {
    ASSERT_TRUE(round_trip(tracked, writer, reader, range, sync)) << describe(range);
  }
}

CLGATE_CONTRACT(Transfer, ShortRangesArrive, "Short ranges of any length arrive at any offset",
                combine(kRoutes, numbered("At", {0, 1, 2, 4, 8, 48, 4095})), .rule = rules::kTransfers) {
  const auto [route, offset] = GetParam();
  const Tracked tracked = track(Placement::device, 5003);
  for (const std::size_t size : {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 24, 100, 384, 771}) {
    const Range range{offset.value, size};
    ASSERT_TRUE(round_trip(tracked, route.writer, route.reader, range)) << describe(range);
  }
}

/// Each route and size once. Any three neighbouring sizes bring every placement and every way to wait.
Profile spread_over_sizes(const Route& route, Placement placement, Sync sync, std::size_t size) {
  const int power = std::countr_zero(size);
  const bool said_by_others = route.writer >= Writer::map_invalidate && size > 4_MiB;
  if (said_by_others) return Profile::deep;
  return std::max(one_in(3, route.writer, placement, power), one_in(3, route.reader, sync, power, power / 9));
}

CLGATE_CONTRACT(Transfer, SizesAroundPowerArrive, "A power of two bytes arrives, and so do one fewer and one more",
                combine(kRoutes, kMainPlacements, kMainSyncs, doubling(16, 64_MiB)).profiles(spread_over_sizes),
                .rule = rules::kTransfers) {
  const auto [route, placement, sync, size] = GetParam();
  const Tracked tracked = track(placement, size + 128);
  for (const Range range : {Range{0, size}, Range{64, size - 1}, Range{3, size + 1}}) {
    const HostPlace place{.misalignment = range.offset % 2};
    ASSERT_TRUE(round_trip(tracked, route.writer, route.reader, range, sync, place)) << describe(range);
  }
}

CLGATE_CONTRACT(Transfer, FarOffsetsArrive, "A short range arrives far into a buffer, across each power of two",
                combine(kMainPlacements, kRoutes, std::array{1_MiB, 32_MiB})
                    .profiles([](Placement placement, const Route& route, std::size_t size) {
                      return size > 1_MiB ? Profile::deep : one_in(3, placement, route.writer);
                    }),
                .rule = rules::kTransfers) {
  const auto [placement, route, size] = GetParam();
  const Tracked tracked = track(placement, size + 4_KiB);
  for (const std::size_t power : doubling(32_KiB, size)) {
    for (const Range range : {Range{power - 5, 11}, Range{power + 128, 256}}) {
      Write(route.writer, tracked, range).submit(Sync::blocking);
      Read read(route.reader, tracked, range);
      read.submit(Sync::blocking);
      ASSERT_TRUE(read.is_right()) << describe(range);
    }
  }
  ASSERT_TRUE(is_intact(tracked));
}

auto host_cases(const auto& commands, HostKind special) {
  return combine(commands, std::array{HostKind::heap, HostKind::stack, HostKind::mapped, special},
                 std::array{Sync::blocking, Sync::event}, std::array{std::size_t{60}, 4_KiB, 128_KiB, 4_MiB})
      .where([](auto, HostKind kind, Sync, std::size_t size) { return kind != HostKind::stack || size <= 128_KiB; })
      .profiles([first = commands.front()](auto command, HostKind kind, Sync sync, std::size_t size) {
        if (command == first) return size < 4_MiB ? Profile::standard : one_in(2, kind, sync);
        return size == 4_KiB ? one_in(2, kind, sync) : Profile::deep;
      });
}

/// Misalignments of host memory, each with the bytes to add to the size. Large blocks take the first three.
std::span<const Range> host_variations(std::size_t size) {
  static constexpr std::array<Range, 9> kAll{
      {{0, 0}, {1, 2}, {16, 13}, {0, 1}, {2, 0}, {3, 1}, {4, 0}, {8, 4}, {4095, 3}}};
  return std::span(kAll).first(size > 1_MiB ? 3 : kAll.size());
}

CLGATE_CONTRACT(Transfer, WritesFromAnyMemory, "A write takes its data from any kind of host memory, at any alignment",
                host_cases(std::array{Writer::write, Writer::write_rect}, HostKind::read_only),
                .rule = rules::kTransfers) {
  const auto [writer, kind, sync, size] = GetParam();
  const Tracked tracked = track(Placement::device, size + 128);
  StackSpace stack;
  for (const auto [misalignment, extra] : host_variations(size)) {
    const Range range{64, size + extra};

    Write(writer, tracked, range, {kind, misalignment, stack}).submit(sync);

    ASSERT_TRUE(is_intact(tracked, Reader::map, range)) << range.size << " bytes from a page plus " << misalignment;
  }
}

CLGATE_CONTRACT(Transfer, ReadsToAnyMemory,
                "A read fills any kind of host memory, at any alignment, and no byte beside it",
                host_cases(std::array{Reader::read, Reader::read_rect}, HostKind::untouched),
                .rule = rules::kTransfers) {
  const auto [reader, kind, sync, size] = GetParam();
  const Tracked tracked = track(Placement::device, size + 128);
  StackSpace stack;
  for (const auto [misalignment, extra] : host_variations(size)) {
    Write(Writer::kernel, tracked, tracked.whole()).submit(Sync::blocking);
    Read read(reader, tracked, {64, size + extra}, {kind, misalignment, stack});

    read.submit(sync);

    ASSERT_TRUE(read.is_right()) << size + extra << " bytes to a page plus " << misalignment;
  }
}

CLGATE_CONTRACT(Transfer, CreationCopiesAtOnce, "COPY_HOST_PTR takes its data during the call, from any host memory",
                combine(std::array{Placement::copy_host, Placement::alloc_copy_host}, every<Reader>(),
                        std::array{HostKind::heap, HostKind::mapped, HostKind::read_only},
                        std::array{std::size_t{3}, 4_KiB, 64_KiB + 1, 4_MiB + 13})
                    .pairwise(),
                .rule = rules::kCreating) {
  const auto [placement, reader, kind, size] = GetParam();
  for (const std::size_t misalignment : {0, 1}) {
    const Pattern contents = next_pattern();
    Tracked tracked = track({{}, size}, contents);
    const HostBlock source(tracked.expected, {kind, misalignment});

    tracked.buffer = {{session().context(), flags_of(placement), size, source.bytes().data()}, size};
    source.reuse();

    ASSERT_TRUE(is_intact(tracked, reader)) << "from a page plus " << misalignment;
  }
}

CLGATE_CONTRACT(Transfer, FirstWriteArrives, "The first command on a new buffer arrives, and so does a partial one",
                combine(every<Writer>(), kPlacements), .rule = rules::kTransfers) {
  const auto [writer, placement] = GetParam();
  for (const Range range : {Range{0, 8_KiB}, Range{129, 4001}}) {
    const Pattern contents = next_pattern();
    const Tracked tracked = track(create_buffer(session(), placement, 8_KiB, contents), contents);

    Write(writer, tracked, range).submit(Sync::blocking);

    Read read(Reader::kernel, tracked, takes_host_data(placement) ? tracked.whole() : range);
    read.submit(Sync::blocking);
    ASSERT_TRUE(read.is_right(range)) << describe(range);
  }
}

/// Drivers turn a pattern of equal bytes into a memset, and may decide so too soon.
std::array<std::vector<std::byte>, 3> fill_patterns(std::size_t width) {
  std::vector<std::byte> varied(width);
  next_pattern().write(varied);
  std::vector<std::byte> nearly_even(width, next_pattern().at(0));
  nearly_even.back() = next_pattern().at(0);
  return {varied, std::vector<std::byte>(width), nearly_even};
}

CLGATE_CONTRACT(Transfer, FillRepeatsPattern, "A fill repeats a pattern of any size, which may be reused at once",
                combine(numbered("Pattern", {1, 2, 4, 8, 16, 32, 64, 128}), kMainPlacements,
                        std::array{std::size_t{128}, 64_KiB, 4_MiB})
                    .profiles([](const Numbered& width, Placement placement, std::size_t size) {
                      return one_in(3, std::countr_zero(width.value), placement, std::countr_zero(size) / 8);
                    }),
                .rule = rules::kFilling) {
  const auto [width, placement, size] = GetParam();
  const Tracked tracked = track(placement, size + 1_KiB);
  for (const Range range : {Range{3 * width.value, size + width.value}, Range{width.value, width.value}}) {
    for (const std::vector<std::byte>& pattern : fill_patterns(width.value)) {
      tile(tracked.expected_in(range), pattern);

      enqueue_fill({}, tracked.buffer, range, pattern);

      ASSERT_TRUE(is_intact(tracked, Reader::map, range)) << describe(range);
    }
  }
}

CLGATE_CONTRACT(Transfer, CopiesWithinBuffer, "A copy between adjacent ranges of one buffer works in both directions",
                combine(kMainPlacements, std::array{std::size_t{7}, 4_KiB, 1_MiB + 13}), .rule = rules::kTransfers) {
  const auto [placement, size] = GetParam();
  const Tracked tracked = track(placement, 2 * size + 32);
  const Range low{16, size};
  const Range high{low.end(), size};
  for (const auto& [from, to] : {std::pair{low, high}, std::pair{high, low}}) {
    Write(Writer::kernel, tracked, tracked.whole()).submit(Sync::blocking);
    std::ranges::copy(tracked.expected_in(from), tracked.expected_in(to).begin());

    queue().enqueueCopyBuffer(tracked.buffer, tracked.buffer, from.offset, to.offset, size);

    ASSERT_TRUE(is_intact(tracked, Reader::read, to)) << describe(to);
  }
}

CLGATE_CONTRACT(Transfer, CopiesBetweenPlacements, "A copy works between any two placements, at unlike alignments",
                combine(kMainPlacements, kMainPlacements, std::array{4_KiB, 1_MiB}), .rule = rules::kTransfers) {
  const auto [from, to, size] = GetParam();
  const Tracked source = track(from, size + 64);
  const Tracked target = track(to, size + 64);
  for (const auto& [offset, range] : {std::pair{std::size_t{0}, Range{1, size}},
                                      {1, {0, size}},
                                      {4, {16, size + 4}},
                                      {7, {2, size + 3}},
                                      {0, target.whole()}}) {
    std::ranges::copy(source.expected_in({offset, range.size}), target.expected_in(range).begin());

    queue().enqueueCopyBuffer(source.buffer, target.buffer, offset, range.offset, range.size);

    ASSERT_TRUE(is_intact(target, Reader::read, range)) << describe(range) << ", from " << offset;
  }
  ASSERT_TRUE(is_intact(source)) << "the source";
}

CLGATE_CONTRACT(Transfer, NoCommandOfManyIsLost, "Each of a long run of commands on one buffer arrives",
                combine(kRoutes, std::array{Sync::blocking, Sync::finish}, numbered("Times", {260, 4100}))
                    .profiles([](const Route&, Sync, const Numbered& count) {
                      return count.value < 1000 ? Profile::standard : Profile::deep;
                    }),
                .rule = rules::kTransfers) {
  const auto [route, sync, count] = GetParam();
  constexpr std::size_t kSlot = 20;
  const Tracked tracked = track(Placement::device, count.value * kSlot);
  const Call call{.blocking = sync == Sync::blocking};
  std::deque<Write> writes;
  std::deque<Read> reads;

  for (std::size_t slot = 0; slot < count.value; ++slot) {
    writes.emplace_back(route.writer, tracked, Range{slot * kSlot, kSlot}).enqueue(call);
  }
  for (std::size_t slot = 0; slot < count.value; ++slot) {
    reads.emplace_back(route.reader, tracked, Range{slot * kSlot, kSlot}).enqueue(call);
  }
  if (sync == Sync::finish) queue().finish();

  for (std::size_t slot = 0; slot < count.value; ++slot) ASSERT_TRUE(reads[slot].is_right()) << "command " << slot + 1;
}

}  // namespace
}  // namespace clgate::suites
