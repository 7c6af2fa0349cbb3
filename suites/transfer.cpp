// Bytes arrive whole and in the right place, by every route, at every size and alignment.

#include <bit>
#include <deque>

#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

CLGATE_CONTRACT(Transfer, ReaderSeesWriter, "What any command writes, any other reads, and no other byte changes",
                combine(Writer::all(), Reader::all(), every<Placement>(), every<Sync>()).one_in(4),
                .rule = rules::kTransfers) {
  const auto [writer, reader, placement, sync] = GetParam();
  const Buffer buffer(placement, 12_KiB);
  for (const Range range : {buffer.whole(), Range{1021, 5003}, Range{4_KiB, 4_KiB}, Range{0, 130},
                            Range{12_KiB - 36, 36}, buffer.whole()}) {
    assert_that(arrives(buffer, {writer, reader}, range, sync), describe(range));
  }
}

CLGATE_CONTRACT(Transfer, ShortRangesArrive, "Short ranges of any length arrive at any offset",
                combine(round_trips(), numbered("At", {0, 1, 2, 4, 8, 48, 4095})), .rule = rules::kTransfers) {
  const auto [route, offset] = GetParam();
  const Buffer buffer(Placement::device, 5003);
  for (const std::size_t size : {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 24, 100, 384, 771}) {
    const Range range{offset.value, size};
    assert_that(arrives(buffer, route, range), describe(range));
  }
}

/// Each route and size once. Any three neighbouring sizes bring every placement and every way to wait.
Profile spread_over_sizes(const RoundTrip& route, Placement placement, Sync sync, std::size_t size) {
  const int power = std::countr_zero(size);
  const bool said_by_others =
      (route.writer.variant == Variant::invalidating || route.writer.command == Command::kernel) && size > 4_MiB;
  if (said_by_others) return Profile::deep;
  return std::max(one_in(3, route.writer, placement, power), one_in(3, route.reader, sync, power, power / 9));
}

CLGATE_CONTRACT(Transfer, SizesAroundPowerArrive, "A power of two bytes arrives, and so do one fewer and one more",
                combine(round_trips(), kMainPlacements, kMainSyncs, doubling(16, 64_MiB)).profiles(spread_over_sizes),
                .rule = rules::kTransfers) {
  const auto [route, placement, sync, size] = GetParam();
  const Buffer buffer(placement, size + 128);
  for (const Range range : {Range{0, size}, Range{64, size - 1}, Range{3, size + 1}}) {
    const HostPlace place{.misalignment = range.offset % 2};
    assert_that(arrives(buffer, route, range, sync, place), describe(range));
  }
}

CLGATE_CONTRACT(Transfer, FarOffsetsArrive, "A short range arrives far into a buffer, across each power of two",
                combine(kMainPlacements, round_trips(), std::array{1_MiB, 32_MiB})
                    .profiles([](Placement placement, const RoundTrip& route, std::size_t size) {
                      return size > 1_MiB ? Profile::deep : one_in(3, placement, route.writer);
                    }),
                .rule = rules::kTransfers) {
  const auto [placement, route, size] = GetParam();
  const Buffer buffer(placement, size + 4_KiB);
  for (const std::size_t power : doubling(32_KiB, size)) {
    for (const Range range : {Range{power - 5, 11}, Range{power + 128, 256}}) {
      write_by(route.writer, buffer, range);
      assert_that(shows(buffer, route.reader, range), describe(range));
    }
  }
  assert_that(is_intact(buffer));
}

auto host_cases(const auto& commands, HostMemory special) {
  return combine(commands, std::array{HostMemory::heap, HostMemory::stack, HostMemory::pinned, special},
                 kBlockingOrEvent, std::array{std::size_t{60}, 4_KiB, 128_KiB, 4_MiB})
      .where([](const auto&, HostMemory kind, Sync, std::size_t size) {
        return kind != HostMemory::stack || size <= 128_KiB;
      })
      .profiles([first = commands.front()](const auto& command, HostMemory kind, Sync sync, std::size_t size) {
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
                host_cases(Writers{Command::write, Command::write_rect}, HostMemory::read_only),
                .rule = rules::kTransfers) {
  const auto [writer, kind, sync, size] = GetParam();
  const Buffer buffer(Placement::device, size + 128);
  StackSpace stack;
  for (const auto [misalignment, extra] : host_variations(size)) {
    const Range range{64, size + extra};

    write_by(writer, buffer, range, sync, {kind, misalignment, stack});

    assert_that(is_intact(buffer, Command::map, range),
                fmt::format("{} bytes from a page plus {}", range.size, misalignment));
  }
}

CLGATE_CONTRACT(Transfer, ReadsToAnyMemory,
                "A read fills any kind of host memory, at any alignment, and no byte beside it",
                host_cases(Readers{Command::read, Command::read_rect}, HostMemory::untouched),
                .rule = rules::kTransfers) {
  const auto [reader, kind, sync, size] = GetParam();
  const Buffer buffer(Placement::device, size + 128);
  StackSpace stack;
  for (const auto [misalignment, extra] : host_variations(size)) {
    write_by(Command::kernel, buffer, buffer.whole());

    assert_that(shows(buffer, reader, {64, size + extra}, sync, {kind, misalignment, stack}),
                fmt::format("{} bytes to a page plus {}", size + extra, misalignment));
  }
}

CLGATE_CONTRACT(Transfer, CreationCopiesAtOnce, "COPY_HOST_PTR takes its data during the call, from any host memory",
                combine(std::array{Placement::copy_host, Placement::alloc_copy_host}, Reader::all(),
                        std::array{HostMemory::heap, HostMemory::pinned, HostMemory::read_only},
                        std::array{std::size_t{3}, 4_KiB, 64_KiB + 1, 4_MiB + 13})
                    .pairwise(),
                .rule = rules::kCreating) {
  const auto [placement, reader, kind, size] = GetParam();
  for (const std::size_t misalignment : {0, 1}) {
    const Pattern contents = next_pattern();
    const HostBlock source(size, contents, {kind, misalignment});

    const Buffer buffer(placement, size, {.contents = contents, .access = 0, .unused = true, .host = source.bytes()});
    source.reuse();

    assert_that(is_intact(buffer, reader), fmt::format("from a page plus {}", misalignment));
  }
}

CLGATE_CONTRACT(Transfer, FirstWriteArrives, "The first command on a new buffer arrives, and so does a partial one",
                combine(Writer::all(), every<Placement>()), .rule = rules::kTransfers) {
  const auto [writer, placement] = GetParam();
  for (const Range range : {Range{0, 8_KiB}, Range{129, 4001}}) {
    const Buffer buffer(placement, 8_KiB, kUnused);

    write_by(writer, buffer, range);

    const Range defined = takes_host_data(placement) ? buffer.whole() : range;
    assert_that(shows(buffer, Command::kernel, defined, Sync::blocking, {}, range), describe(range));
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
  const Buffer buffer(placement, size + 1_KiB);
  for (const Range range : {Range{3 * width.value, size + width.value}, Range{width.value, width.value}}) {
    for (const std::vector<std::byte>& pattern : fill_patterns(width.value)) {
      Write(buffer, range, pattern).enqueue({});

      assert_that(is_intact(buffer, Command::map, range), describe(range));
    }
  }
}

CLGATE_CONTRACT(Transfer, CopiesWithinBuffer, "A copy between adjacent ranges of one buffer works in both directions",
                combine(kMainPlacements, std::array{std::size_t{7}, 4_KiB, 1_MiB + 13}), .rule = rules::kTransfers) {
  const auto [placement, size] = GetParam();
  const Buffer buffer(placement, 2 * size + 32);
  const Range low{16, size};
  const Range high{low.end(), size};
  for (const auto& [from, to] : {std::pair{low, high}, std::pair{high, low}}) {
    write_by(Command::kernel, buffer, buffer.whole());
    std::ranges::copy(buffer.expected(from), buffer.expected(to).begin());

    queue().enqueueCopyBuffer(buffer, buffer, from.offset, to.offset, size);

    assert_that(is_intact(buffer, Command::read, to), describe(to));
  }
}

CLGATE_CONTRACT(Transfer, CopiesBetweenPlacements, "A copy works between any two placements, at unlike alignments",
                combine(kMainPlacements, kMainPlacements, std::array{4_KiB, 1_MiB}), .rule = rules::kTransfers) {
  const auto [from, to, size] = GetParam();
  const Buffer source(from, size + 64);
  const Buffer target(to, size + 64);
  for (const auto& [offset, range] : {std::pair{std::size_t{0}, Range{1, size}},
                                      {1, {0, size}},
                                      {4, {16, size + 4}},
                                      {7, {2, size + 3}},
                                      {0, target.whole()}}) {
    std::ranges::copy(source.expected({offset, range.size}), target.expected(range).begin());

    queue().enqueueCopyBuffer(source, target, offset, range.offset, range.size);

    assert_that(is_intact(target, Command::read, range), fmt::format("{}, from {}", describe(range), offset));
  }
  assert_that(is_intact(source), "the source");
}

CLGATE_CONTRACT(Transfer, NoCommandOfManyIsLost, "Each of a long run of commands on one buffer arrives",
                combine(round_trips(), std::array{Sync::blocking, Sync::finish}, numbered("Times", {260, 4100}))
                    .profiles([](const RoundTrip&, Sync, const Numbered& count) {
                      return count.value < 1000 ? Profile::standard : Profile::deep;
                    }),
                .rule = rules::kTransfers) {
  const auto [route, sync, count] = GetParam();
  constexpr std::size_t kSlot = 20;
  const Buffer buffer(Placement::device, count.value * kSlot);
  require_memory(0, count.value * buffer.size, 0);  // each copy has a second buffer
  const Call call{.blocking = sync == Sync::blocking};
  std::deque<Write> writes;
  std::deque<Read> reads;

  for (std::size_t slot = 0; slot < count.value; ++slot) {
    writes.emplace_back(route.writer, buffer, Range{slot * kSlot, kSlot}).enqueue(call);
  }
  for (std::size_t slot = 0; slot < count.value; ++slot) {
    reads.emplace_back(route.reader, buffer, Range{slot * kSlot, kSlot}).enqueue(call);
  }
  if (sync == Sync::finish) queue().finish();

  for (std::size_t slot = 0; slot < count.value; ++slot)
    assert_that(reads[slot].is_right(), fmt::format("command {}", slot + 1));
}

}  // namespace
}  // namespace clgate::suites
