// A sub-buffer is a window on its parent's storage, with its parent's flags.

#include "memory/query.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 3001;

std::size_t alignment() { return session().capabilities().sub_buffer_alignment; }

/// At an odd multiple of the alignment, with bytes of the parent on both sides.
Range window(std::size_t size = kSize) { return {3 * alignment(), size}; }

Buffer make_parent(Placement placement, cl_mem_flags access = CL_MEM_READ_WRITE, std::size_t size = kSize) {
  return {placement, window(size).end() + 2 * alignment() + 5, {.access = access}};
}

auto alias_cases(const auto& commands) {
  return combine(commands, kMainPlacements, std::array{kSize, 1_MiB})
      .profiles([](const auto& command, Placement placement, std::size_t size) {
        if (command.command == Command::copy_rect && placement != Placement::device) return Profile::deep;
        return size == kSize ? Profile::standard : one_in(3, command, placement);
      });
}

CLGATE_CONTRACT(SubBuffer, WritesReachParent, "A write to a sub-buffer changes those bytes of its parent and no others",
                alias_cases(Writer::all()), .rule = rules::kCreating) {
  const auto [writer, placement, size] = GetParam();
  const Buffer parent = make_parent(placement, CL_MEM_READ_WRITE, size);
  for (const Range place : {window(size), Range{0, size}, Range{5 * alignment(), size + 5}}) {
    const Buffer sub = parent.sub_buffer(place);
    for (const Range range : {sub.whole(), Range{132, size / 2}}) {
      write_by(writer, sub, range);

      assert_that(is_intact(parent, Command::read, Range{place.offset + range.offset, range.size}),
                  fmt::format("{} of a sub-buffer at {}", describe(range), place.offset));
    }
  }
}

CLGATE_CONTRACT(SubBuffer, ReadsShowParent, "A sub-buffer shows what was written to its parent, before or after",
                alias_cases(Reader::all()), .rule = rules::kCreating) {
  const auto [reader, placement, size] = GetParam();
  const Buffer parent = make_parent(placement, CL_MEM_READ_WRITE, size);
  const Buffer sub = parent.sub_buffer(window(size));
  assert_that(is_intact(sub, reader), "the first contents");
  for (const Writer& writer : Writers{Command::kernel, Command::write, Command::unmap}) {
    write_by(writer, parent, parent.whole());

    assert_that(shows(sub, reader, {133, size / 2}, Sync::event), fmt::format("after {}", writer.name));
  }
}

CLGATE_CONTRACT(SubBuffer, SiblingsShareBytes, "Overlapping sub-buffers, used in turn, see each other's writes",
                combine(round_trips(), kMainPlacements).profiles([](const RoundTrip& route, Placement placement) {
                  const bool rectangular =
                      route.writer.command == Command::copy_rect || route.reader.command == Command::copy_rect;
                  return rectangular ? Profile::deep : one_in(3, route.writer, placement);
                }),
                .rule = rules::kCreating) {
  const auto [route, placement] = GetParam();
  const Buffer parent(placement, 8 * alignment());
  const std::array subs{parent.sub_buffer({alignment(), 4 * alignment()}),
                        parent.sub_buffer({3 * alignment(), 4 * alignment()})};
  for (const std::size_t turn : {0, 1, 0}) {
    write_by(route.writer, subs.at(turn), subs.at(turn).whole());

    assert_that(is_intact(subs.at(1 - turn), route.reader), fmt::format("written through sub-buffer {}", turn + 1));
  }
  assert_that(is_intact(parent), "the parent");
}

CLGATE_CONTRACT(SubBuffer, CopiesBetweenSiblings, "A copy between sub-buffers of one parent follows both origins",
                combine(kMainPlacements), .rule = rules::kTransfers) {
  const auto [placement] = GetParam();
  const Buffer parent(placement, 6 * alignment());
  const Buffer source = parent.sub_buffer({alignment(), 2 * alignment()});
  const Buffer target = parent.sub_buffer({3 * alignment(), 2 * alignment()});
  std::ranges::copy(source.expected({1, alignment()}), target.expected().begin() + 2);

  queue().enqueueCopyBuffer(source, target, 1, 2, alignment());

  assert_that(is_intact(parent));
}

CLGATE_CONTRACT(SubBuffer, OverlappingCopyIsRefused, "A copy between the same bytes of two sub-buffers is refused",
                combine(), .rule = rules::kTransfers) {
  const Buffer parent(Placement::device, 4 * alignment());
  const Buffer source = parent.sub_buffer({0, 2 * alignment()});
  const Buffer target = parent.sub_buffer({alignment(), 2 * alignment()});

  assert_that(fails_with({"a copy between the same bytes of two sub-buffers", CL_MEM_COPY_OVERLAP},
                         [&] { queue().enqueueCopyBuffer(source, target, alignment(), 0, 16); }));
}

CLGATE_CONTRACT(SubBuffer, RangeBeyondEndIsRefused, "A command cannot reach the parent's bytes beyond a sub-buffer",
                combine(RangeUse::all()), .rule = rules::kTransfers) {
  const RangeUse command = std::get<0>(GetParam());
  const Buffer parent = make_parent(Placement::device);
  const Buffer sub = parent.sub_buffer(window());

  assert_that(is_refused(kBeyondEnd, command, sub, {kSize - 16, 17}));

  assert_that(is_intact(parent));
}

enum class Flagged { parent, sub_buffer };
constexpr auto names_of(Flagged) { return std::array{"Inherited", "Own"}; }

CLGATE_CONTRACT(SubBuffer, HostAccessIsEnforced, "A sub-buffer obeys its own host access flag, or else its parent's",
                combine(every<Flagged>(), kHostAccessFlags), .rule = rules::kCreating) {
  const auto [flagged, access] = GetParam();
  const bool inherited = flagged == Flagged::parent;
  const Buffer parent = make_parent(Placement::device, inherited ? flags_of(access) : CL_MEM_READ_WRITE);

  const Buffer sub = parent.sub_buffer(window(), inherited ? 0 : flags_of(access));

  for (const Reader& reader : Readers{Command::read, Command::read_rect, Command::map, Command::copy}) {
    assert_that(obeys(access, reader, sub), reader.name);
  }
  for (const Writer& writer :
       Writers{Command::write, Command::write_rect, Command::unmap, Command::fill, Command::copy}) {
    assert_that(obeys(access, writer, sub, {4, 100}), writer.name);
  }
}

struct BadFlags {
  const char* name;
  cl_mem_flags parent;
  cl_mem_flags sub_buffer;
};

constexpr auto kBadFlags = std::to_array<BadFlags>({
    {"UseHostPtr", CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR},
    {"AllocHostPtr", CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR},
    {"CopyHostPtr", CL_MEM_READ_WRITE, CL_MEM_COPY_HOST_PTR},
    {"ReadWriteOfReadOnly", CL_MEM_READ_ONLY, CL_MEM_READ_WRITE},
    {"WriteOnlyOfReadOnly", CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY},
    {"ReadWriteOfWriteOnly", CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE},
    {"ReadOnlyOfWriteOnly", CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY},
    {"HostReadOfHostWrite", CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY},
    {"HostWriteOfHostRead", CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY},
    {"HostReadOfNoAccess", CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY},
    {"HostWriteOfNoAccess", CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_WRITE_ONLY},
});

CLGATE_CONTRACT(SubBuffer, InvalidFlagsAreRefused, "A sub-buffer cannot have a placement, or access its parent lacks",
                combine(kBadFlags), .rule = rules::kCreating) {
  const BadFlags bad = std::get<0>(GetParam());
  const Buffer parent = make_parent(Placement::device, bad.parent);

  const char* what = bad.parent == CL_MEM_READ_WRITE ? "a sub-buffer with a host pointer flag"
                                                     : "a sub-buffer with access that its parent lacks";
  assert_that(fails_with({what, CL_INVALID_VALUE}, [&] { parent.sub_buffer(window(), bad.sub_buffer); }));
}

enum class BadRegion { empty, beyond_end, misaligned, nested };
constexpr auto names_of(BadRegion) { return std::array{"Empty", "BeyondEnd", "Misaligned", "OfSubBuffer"}; }

CLGATE_CONTRACT(SubBuffer, InvalidRegionIsRefused, "An empty, overlong, misaligned or nested region gives its error",
                combine(every<BadRegion>()), .rule = rules::kCreating) {
  const auto [bad] = GetParam();
  const Buffer parent(Placement::device, 4 * alignment());
  const Buffer from = bad == BadRegion::nested ? parent.sub_buffer({0, 2 * alignment()}) : parent;
  // An empty region is an invalid value too, and where two errors apply, either may be returned.
  const std::array<std::pair<Range, Invalid>, 4> table{
      {{{alignment(), 0}, {"an empty sub-buffer", CL_INVALID_BUFFER_SIZE, CL_INVALID_VALUE}},
       {{alignment(), 3 * alignment() + 1}, {"a sub-buffer beyond its parent", CL_INVALID_VALUE}},
       {{alignment() / 2, alignment()}, {"a misaligned sub-buffer", CL_MISALIGNED_SUB_BUFFER_OFFSET}},
       {{0, alignment()}, {"a sub-buffer of a sub-buffer", CL_INVALID_MEM_OBJECT}}}};
  const auto& row = table.at(static_cast<std::size_t>(bad));

  assert_that(fails_with(row.second, [&] { from.sub_buffer(row.first); }));
}

CLGATE_CONTRACT(SubBuffer, QueriesDescribeWindow,
                "A sub-buffer reports its parent, origin, size, host pointer and inherited flags",
                combine(every<Placement>(), kAccessFlags).one_in(3), .rule = rules::kQueries) {
  const auto [placement, access] = GetParam();
  const cl_mem_flags flags = with_kernel_access(access);
  const Buffer parent = make_parent(placement, flags);

  const Buffer sub = parent.sub_buffer(window());

  assert_queries(sub, flags | flags_of(placement), parent(), window().offset);
}

}  // namespace
}  // namespace clgate::suites
