// Access flags are enforced, invalid calls give the specified errors, and queries tell the truth.

#include "support/access.hpp"
#include "support/box.hpp"
#include "support/gate.hpp"
#include "support/queries.hpp"
#include "support/range_commands.hpp"
#include "support/routes.hpp"
#include "support/rules.hpp"
#include "support/subsets.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 4_KiB;
constexpr Range kPart{132, 2000};

CLGATE_CONTRACT(Flags, AccessGovernsWriters, "Only the host's own writes are refused, and only by host access flags",
                combine(kAccessFlags, every<Writer>(), kMainPlacements)
                    .where([](const Access& access, Writer writer, Placement) { return is_defined(access, writer); })
                    .profiles([](const Access& access, auto... rest) { return one_in(3, access.index(), rest...); }),
                .rule = rules::kCreating) {
  const auto [access, writer, placement] = GetParam();
  const Tracked tracked = track(placement, kSize, access.flags);

  ASSERT_TRUE(obeys(access, writer, tracked, kPart));
}

CLGATE_CONTRACT(Flags, AccessGovernsReaders, "Only the host's own reads are refused, and only by host access flags",
                combine(kAccessFlags, every<Reader>(), kMainPlacements)
                    .where([](const Access& access, Reader reader, Placement) { return is_defined(access, reader); })
                    .profiles([](const Access& access, auto... rest) { return one_in(3, access.index(), rest...); }),
                .rule = rules::kCreating) {
  const auto [access, reader, placement] = GetParam();
  const Tracked tracked = track(placement, kSize, access.flags);

  ASSERT_TRUE(obeys(access, reader, tracked));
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

  ASSERT_TRUE(fails_with(bad.invalid, [&] {
    const cl::Buffer refused(session().context(), bad.flags, kSize,
                             bad.pointer == Pointer::given ? memory.data() : nullptr);
  }));
}

enum class BadSize { zero, above_limit };
constexpr auto names_of(BadSize) { return std::array{"Zero", "AboveLimit"}; }

CLGATE_CONTRACT(Flags, InvalidSizeIsRefused, "A buffer of no bytes, or above the device's limit, is refused at once",
                combine(every<BadSize>()), .rule = rules::kCreating) {
  const std::size_t size = std::get<0>(GetParam()) == BadSize::zero ? 0 : session().capabilities().largest_buffer + 1;

  ASSERT_TRUE(fails_with({size == 0 ? "an empty buffer" : "a buffer above the device's limit", CL_INVALID_BUFFER_SIZE},
                         [&] { const cl::Buffer refused(session().context(), CL_MEM_READ_WRITE, size); }));
}

CLGATE_CONTRACT(Flags, RangeBeyondEndIsRefused, "A command that reaches beyond its buffer is refused and does nothing",
                combine(every<RangeCommand>()), .rule = rules::kTransfers) {
  const RangeCommand command = std::get<0>(GetParam());
  // Short of a page, so that a driver which does not even wait with the command stays within its allocation.
  constexpr std::size_t kEnd = kSize - 32;
  const Tracked tracked = track(Placement::device, kEnd);
  for (const Range range : {Range{kEnd - 16, 17}, Range{0, kEnd + 1}, Range{kEnd, 1}, Range{kEnd + 4, 4}}) {
    ASSERT_TRUE(is_refused(kBeyondEnd, command, tracked.buffer, range)) << describe(range);
  }
  ASSERT_TRUE(is_intact(tracked));
}

CLGATE_CONTRACT(Flags, ForeignBufferIsRefused, "A command on a buffer of another context is refused",
                combine(every<RangeCommand>()), .rule = rules::kTransfers) {
  const RangeCommand command = std::get<0>(GetParam());
  const cl::Buffer foreign(cl::Context(session().device()), CL_MEM_READ_WRITE, kSize);

  ASSERT_TRUE(is_refused({"a buffer of another context", CL_INVALID_CONTEXT}, command, foreign, kPart));
}

struct BadCall {
  const char* name;
  Invalid invalid;
  void (*enqueue)(const cl::Buffer&, const Events*);
};

void read_to_null(const cl::Buffer& buffer, const Events* held) {
  queue().enqueueReadBuffer(buffer, CL_FALSE, 0, 4, nullptr, held);
}

void write_from_null(const cl::Buffer& buffer, const Events* held) {
  queue().enqueueWriteBuffer(buffer, CL_FALSE, 0, 4, nullptr, held);
}

template <std::size_t Offset, std::size_t Size, std::size_t Width>
void fill(const cl::Buffer& buffer, const Events* held) {
  enqueue_fill({.wait = held}, buffer, {Offset, Size}, std::vector<std::byte>(Width));
}

// These copies stay within their buffer however they are read, so they need not be held back. NVIDIA's driver looks at
// a pitch only when it submits the command.

template <std::size_t From, std::size_t To>
void copy_64_bytes(const cl::Buffer& buffer, const Events*) {
  queue().enqueueCopyBuffer(buffer, buffer, From, To, 64);
}

template <std::size_t Bytes, std::size_t Rows, std::size_t RowPitch>
void copy_rect_by(const cl::Buffer& buffer, const Events*) {
  queue().enqueueCopyBufferRect(buffer, buffer, Triple{}, Triple{Bytes, Rows, 0}, Triple{16, 4, 1}, RowPitch, 0,
                                RowPitch, 0);
}

constexpr Invalid kNullPointer{"a null host pointer", CL_INVALID_VALUE};
constexpr Invalid kBadPattern{"a fill pattern of an invalid size", CL_INVALID_VALUE};
constexpr Invalid kOddFill{"a fill that is no multiple of its pattern", CL_INVALID_VALUE};
constexpr Invalid kOverlap{"a copy onto its own source", CL_MEM_COPY_OVERLAP};

constexpr auto kBadCalls = std::to_array<BadCall>({
    {"ReadToNull", kNullPointer, read_to_null},
    {"WriteFromNull", kNullPointer, write_from_null},
    {"FillPatternOf3", kBadPattern, fill<0, 48, 3>},
    {"FillPatternOf256", kBadPattern, fill<0, 512, 256>},
    {"FillAtOddOffset", kOddFill, fill<2, 48, 4>},
    {"FillOfOddSize", kOddFill, fill<0, 50, 4>},
    {"RectPitchBelowWidth", {"a row pitch below the width", CL_INVALID_VALUE}, copy_rect_by<0, 100, 15>},
    {"CopyOntoItself", kOverlap, copy_64_bytes<8, 8>},
    {"CopyOverlapsUp", kOverlap, copy_64_bytes<0, 63>},
    {"CopyOverlapsDown", kOverlap, copy_64_bytes<63, 0>},
    {"RectCopyOverlaps", {"a rectangular copy onto its own source", CL_MEM_COPY_OVERLAP}, copy_rect_by<15, 3, 64>},
});

CLGATE_CONTRACT(Flags, InvalidCommandIsRefused, "A null pointer, a bad pattern or pitch, or an overlap gives its error",
                combine(kBadCalls), .rule = rules::kTransfers) {
  const BadCall bad = std::get<0>(GetParam());
  const Tracked tracked = track(Placement::device, kSize);

  ASSERT_TRUE(is_refused_unrun(bad.invalid, [&](const Events* held) { bad.enqueue(tracked.buffer, held); }));

  ASSERT_TRUE(is_intact(tracked));
}

CLGATE_CONTRACT(Flags, QueriesDescribeBuffer, "A buffer reports the size, flags and host pointer that it was made with",
                combine(kPlacements, kAccessFlags).profiles([](Placement placement, const Access& access) {
                  return one_in(3, placement, access.index());
                }),
                .rule = rules::kQueries) {
  const auto [placement, access] = GetParam();
  const cl_mem_flags flags = with_kernel_access(access.flags);

  const Buffer buffer = create_buffer(session(), placement, 4099, next_pattern(), flags);

  insist_on_queries(buffer, {.flags = flags | flags_of(placement)});
}

}  // namespace
}  // namespace clgate::suites
