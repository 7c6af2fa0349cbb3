// Access flags are enforced, invalid calls give the specified errors, and queries tell the truth.

#include "memory/query.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 4_KiB;
constexpr Range kPart{132, 2000};

CLGATE_CONTRACT(Flags, AccessGovernsWriters, "Only the host's own writes are refused, and only by host access flags",
                combine(kAccessFlags, Writer::all(), kMainPlacements)
                    .where([](Access access, const Writer& writer, Placement) {
                      return writer.command != Command::kernel || kernel_may(access, true);
                    })
                    .one_in(3),
                .rule = rules::kCreating) {
  const auto [access, writer, placement] = GetParam();
  const Buffer buffer(placement, kSize, {.access = flags_of(access)});

  assert_that(obeys(access, writer, buffer, kPart));
}

CLGATE_CONTRACT(Flags, AccessGovernsReaders, "Only the host's own reads are refused, and only by host access flags",
                combine(kAccessFlags, Reader::all(), kMainPlacements)
                    .where([](Access access, const Reader& reader, Placement) {
                      return reader.command != Command::kernel || kernel_may(access, false);
                    })
                    .one_in(3),
                .rule = rules::kCreating) {
  const auto [access, reader, placement] = GetParam();
  const Buffer buffer(placement, kSize, {.access = flags_of(access)});

  assert_that(obeys(access, reader, buffer));
}

enum class Pointer { null, given };

struct BadCreation {
  const char* name;
  cl_mem_flags flags;
  Pointer pointer;
  Invalid invalid;
};

constexpr Invalid kTwoPlacements{"a buffer with conflicting host pointer flags", CL_INVALID_VALUE};
constexpr Invalid kTwoAccesses{"a buffer with conflicting access flags", CL_INVALID_VALUE};
constexpr Invalid kWrongPointer{"a host pointer that does not go with the flags", CL_INVALID_HOST_PTR};

constexpr auto kBadCreations = std::to_array<BadCreation>({
    {"UseAndAlloc", CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, Pointer::given, kTwoPlacements},
    {"UseAndCopy", CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, Pointer::given, kTwoPlacements},
    {"ReadWriteAndReadOnly", CL_MEM_READ_WRITE | CL_MEM_READ_ONLY, Pointer::null, kTwoAccesses},
    {"ReadWriteAndWriteOnly", CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY, Pointer::null, kTwoAccesses},
    {"ReadOnlyAndWriteOnly", CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, Pointer::null, kTwoAccesses},
    {"HostReadAndHostWrite", CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, Pointer::null, kTwoAccesses},
    {"HostReadAndNoAccess", CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, Pointer::null, kTwoAccesses},
    {"HostWriteAndNoAccess", CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS, Pointer::null, kTwoAccesses},
    {"UseWithoutPointer", CL_MEM_USE_HOST_PTR, Pointer::null, kWrongPointer},
    {"CopyWithoutPointer", CL_MEM_COPY_HOST_PTR, Pointer::null, kWrongPointer},
    {"PointerWithoutFlag", CL_MEM_READ_WRITE, Pointer::given, kWrongPointer},
    {"PointerWithAlloc", CL_MEM_ALLOC_HOST_PTR, Pointer::given, kWrongPointer},
});

CLGATE_CONTRACT(Flags, InvalidCreationIsRefused, "Conflicting flags and a wrong host pointer give their errors",
                combine(kBadCreations), .rule = rules::kCreating) {
  const BadCreation bad = std::get<0>(GetParam());
  alignas(kSize) static std::array<std::byte, kSize> memory;  // outlives a buffer that is wrongly made of it

  assert_that(fails_with(bad.invalid, [&] {
    const cl::Buffer refused(session().context(), bad.flags, kSize,
                             bad.pointer == Pointer::given ? memory.data() : nullptr);
  }));
}

enum class BadSize { zero, above_limit };
constexpr auto names_of(BadSize) { return std::array{"Zero", "AboveLimit"}; }

CLGATE_CONTRACT(Flags, InvalidSizeIsRefused, "A buffer of no bytes, or above the device's limit, is refused at once",
                combine(every<BadSize>()), .rule = rules::kCreating) {
  const std::size_t size = std::get<0>(GetParam()) == BadSize::zero ? 0 : session().capabilities().largest_buffer + 1;

  assert_that(fails_with({size == 0 ? "an empty buffer" : "a buffer above the device's limit", CL_INVALID_BUFFER_SIZE},
                         [&] { const cl::Buffer refused(session().context(), CL_MEM_READ_WRITE, size); }));
}

CLGATE_CONTRACT(Flags, RangeBeyondEndIsRefused, "A command that reaches beyond its buffer is refused and does nothing",
                combine(RangeUse::all()), .rule = rules::kTransfers) {
  const RangeUse command = std::get<0>(GetParam());
  // Short of a page, so that a driver which does not even wait with the command stays within its allocation.
  constexpr std::size_t kEnd = kSize - 32;
  const Buffer buffer(Placement::device, kEnd);
  for (const Range range : {Range{kEnd - 16, 17}, Range{0, kEnd + 1}, Range{kEnd, 1}, Range{kEnd + 4, 4}}) {
    assert_that(is_refused(kBeyondEnd, command, buffer, range), describe(range));
  }
  assert_that(is_intact(buffer));
}

CLGATE_CONTRACT(Flags, ForeignBufferIsRefused, "A command on a buffer of another context is refused",
                combine(RangeUse::all()), .rule = rules::kTransfers) {
  const RangeUse command = std::get<0>(GetParam());
  const cl::Buffer foreign(cl::Context(session().device()), CL_MEM_READ_WRITE, kSize);

  assert_that(is_refused({"a buffer of another context", CL_INVALID_CONTEXT}, command, foreign, kPart));
}

/// A command whose objects are all one buffer, and whose host pointer is null.
struct BadCommand {
  const char* name;
  Invalid invalid;
  Command command;
  Triple size;
  Layout from = {};
  Layout to = {};
  std::size_t pattern_size = 0;
};

constexpr Invalid kNullPointer{"a null host pointer", CL_INVALID_VALUE};
constexpr Invalid kBadPattern{"a fill pattern of an invalid size", CL_INVALID_VALUE};
constexpr Invalid kOddFill{"a fill that is no multiple of its pattern", CL_INVALID_VALUE};
constexpr Invalid kOverlap{"a copy onto its own source", CL_MEM_COPY_OVERLAP};
constexpr Invalid kRectOverlap{"a rectangular copy onto its own source", CL_MEM_COPY_OVERLAP};
constexpr Invalid kNarrowPitch{"a row pitch below the width", CL_INVALID_VALUE};

constexpr auto kBadCommands = std::to_array<BadCommand>({
    {"ReadToNull", kNullPointer, Command::read, {4}},
    {"WriteFromNull", kNullPointer, Command::write, {4}},
    {"FillPatternOf3", kBadPattern, Command::fill, {48}, {}, {}, 3},
    {"FillPatternOf256", kBadPattern, Command::fill, {512}, {}, {}, 256},
    {"FillAtOddOffset", kOddFill, Command::fill, {48}, {}, {2}, 4},
    {"FillOfOddSize", kOddFill, Command::fill, {50}, {}, {}, 4},
    {"RectPitchBelowWidth", kNarrowPitch, Command::copy_rect, {16, 4, 1}, {0, 0, 0, 15}, {0, 100, 0, 15}},
    {"CopyOntoItself", kOverlap, Command::copy, {64}, {8}, {8}},
    {"CopyOverlapsUp", kOverlap, Command::copy, {64}, {0}, {63}},
    {"CopyOverlapsDown", kOverlap, Command::copy, {64}, {63}, {0}},
    {"RectCopyOverlaps", kRectOverlap, Command::copy_rect, {16, 4, 1}, {0, 0, 0, 64}, {15, 3, 0, 64}},
});

CLGATE_CONTRACT(Flags, InvalidCommandIsRefused, "A null pointer, a bad pattern or pitch, or an overlap gives its error",
                combine(kBadCommands), .rule = rules::kTransfers) {
  const BadCommand bad = std::get<0>(GetParam());
  const Buffer buffer(Placement::device, kSize);
  alignas(256) static constexpr std::array<std::byte, 256> kZeros{};
  const Operands operands{
      {buffer(), nullptr, bad.from}, {buffer(), nullptr, bad.to}, bad.size, std::span(kZeros).first(bad.pattern_size)};
  // These copies stay within their buffer however they are read, so they need not be held back. NVIDIA's driver looks
  // at a pitch only when it submits the command.
  const bool is_harmless = row_of(bad.command).action == Action::copy;

  assert_that(is_refused_unrun(bad.invalid,
                               [&](const Call& held) { enqueue(bad.command, operands, is_harmless ? Call{} : held); }));

  assert_that(is_intact(buffer));
}

CLGATE_CONTRACT(Flags, QueriesDescribeBuffer, "A buffer reports the size, flags and host pointer that it was made with",
                combine(every<Placement>(), kAccessFlags).one_in(3), .rule = rules::kQueries) {
  const auto [placement, access] = GetParam();
  const cl_mem_flags flags = with_kernel_access(access);

  const Buffer buffer(placement, 4099, {.access = flags, .unused = true});

  assert_queries(buffer, flags | flags_of(placement));
}

}  // namespace
}  // namespace clgate::suites
