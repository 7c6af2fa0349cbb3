// Access flags are enforced, invalid calls give the specified errors, and queries tell the truth.

#include "support/access.hpp"
#include "support/box.hpp"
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
  cl_int error;
};

constexpr auto kBadCreations = std::to_array<BadCreation>({
    {"UseAndAlloc", CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, Pointer::given, CL_INVALID_VALUE},
    {"UseAndCopy", CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, Pointer::given, CL_INVALID_VALUE},
    {"ReadWriteAndReadOnly", CL_MEM_READ_WRITE | CL_MEM_READ_ONLY, Pointer::null, CL_INVALID_VALUE},
    {"ReadWriteAndWriteOnly", CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY, Pointer::null, CL_INVALID_VALUE},
    {"ReadOnlyAndWriteOnly", CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, Pointer::null, CL_INVALID_VALUE},
    {"HostReadAndHostWrite", CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, Pointer::null, CL_INVALID_VALUE},
    {"HostReadAndNoAccess", CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, Pointer::null, CL_INVALID_VALUE},
    {"HostWriteAndNoAccess", CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS, Pointer::null, CL_INVALID_VALUE},
    {"UseWithoutPointer", CL_MEM_USE_HOST_PTR, Pointer::null, CL_INVALID_HOST_PTR},
    {"CopyWithoutPointer", CL_MEM_COPY_HOST_PTR, Pointer::null, CL_INVALID_HOST_PTR},
    {"PointerWithoutFlag", CL_MEM_READ_WRITE, Pointer::given, CL_INVALID_HOST_PTR},
    {"PointerWithAlloc", CL_MEM_ALLOC_HOST_PTR, Pointer::given, CL_INVALID_HOST_PTR},
});

CLGATE_CONTRACT(Flags, InvalidCreationIsRefused, "Conflicting flags and a wrong host pointer give their errors",
                combine(kBadCreations), .rule = rules::kCreating) {
  const BadCreation bad = std::get<0>(GetParam());
  alignas(kSize) static std::array<std::byte, kSize> memory;  // outlives a buffer that is wrongly made of it

  ASSERT_TRUE(fails_with(bad.error, [&] {
    const cl::Buffer refused(session().context(), bad.flags, kSize,
                             bad.pointer == Pointer::given ? memory.data() : nullptr);
  }));
}

enum class BadSize { zero, above_limit };
constexpr auto names_of(BadSize) { return std::array{"Zero", "AboveLimit"}; }

CLGATE_CONTRACT(Flags, InvalidSizeIsRefused, "A buffer of no bytes, or above the device's limit, is refused at once",
                combine(every<BadSize>()), .rule = rules::kCreating) {
  const std::size_t size = std::get<0>(GetParam()) == BadSize::zero ? 0 : session().capabilities().largest_buffer + 1;

  ASSERT_TRUE(fails_with(CL_INVALID_BUFFER_SIZE,
                         [&] { const cl::Buffer refused(session().context(), CL_MEM_READ_WRITE, size); }));
}

CLGATE_CONTRACT(Flags, RangeBeyondEndIsRefused, "A command that reaches beyond its buffer is refused and does nothing",
                combine(every<RangeCommand>()), .rule = rules::kTransfers) {
  const RangeCommand command = std::get<0>(GetParam());
  const Tracked tracked = track(Placement::device, kSize);
  for (const Range range : {Range{kSize - 16, 17}, Range{0, kSize + 1}, Range{kSize, 1}, Range{kSize + 4, 4}}) {
    ASSERT_TRUE(fails_with(CL_INVALID_VALUE, [&] { run_on(command, tracked.buffer, range); })) << describe(range);
  }
  ASSERT_TRUE(is_intact(tracked));
}

CLGATE_CONTRACT(Flags, ForeignBufferIsRefused, "A command on a buffer of another context is refused",
                combine(every<RangeCommand>()), .rule = rules::kTransfers) {
  const RangeCommand command = std::get<0>(GetParam());
  const cl::Buffer foreign(cl::Context(session().device()), CL_MEM_READ_WRITE, kSize);

  ASSERT_TRUE(fails_with(CL_INVALID_CONTEXT, [&] { run_on(command, foreign, kPart); }));
}

struct BadCall {
  const char* name;
  cl_int error;
  void (*call)(const cl::Buffer&);
};

void fill_with(const cl::Buffer& buffer, Range range, std::size_t width) {
  enqueue_fill({}, buffer, range, std::vector<std::byte>(width));
}

void copy_rect_by(const cl::Buffer& buffer, const Triple& shift, std::size_t row_pitch) {
  queue().enqueueCopyBufferRect(buffer, buffer, Triple{}, shift, Triple{16, 4, 1}, row_pitch, 0, row_pitch, 0);
}

constexpr auto kBadCalls = std::to_array<BadCall>({
    {"ReadToNull", CL_INVALID_VALUE, [](const cl::Buffer& b) { queue().enqueueReadBuffer(b, CL_TRUE, 0, 4, nullptr); }},
    {"WriteFromNull", CL_INVALID_VALUE,
     [](const cl::Buffer& b) { queue().enqueueWriteBuffer(b, CL_TRUE, 0, 4, nullptr); }},
    {"FillPatternOf3", CL_INVALID_VALUE,
     [](const cl::Buffer& b) {
       fill_with(b, Range{0, 48}, 3);
     }},
    {"FillPatternOf256", CL_INVALID_VALUE,
     [](const cl::Buffer& b) {
       fill_with(b, Range{0, 512}, 256);
     }},
    {"FillAtOddOffset", CL_INVALID_VALUE,
     [](const cl::Buffer& b) {
       fill_with(b, Range{2, 48}, 4);
     }},
    {"FillOfOddSize", CL_INVALID_VALUE,
     [](const cl::Buffer& b) {
       fill_with(b, Range{0, 50}, 4);
     }},
    {"RectPitchBelowWidth", CL_INVALID_VALUE,
     [](const cl::Buffer& b) {
       copy_rect_by(b, Triple{0, 100, 0}, 15);
     }},
    {"CopyOntoItself", CL_MEM_COPY_OVERLAP, [](const cl::Buffer& b) { queue().enqueueCopyBuffer(b, b, 8, 8, 64); }},
    {"CopyOverlapsUp", CL_MEM_COPY_OVERLAP, [](const cl::Buffer& b) { queue().enqueueCopyBuffer(b, b, 0, 63, 64); }},
    {"CopyOverlapsDown", CL_MEM_COPY_OVERLAP, [](const cl::Buffer& b) { queue().enqueueCopyBuffer(b, b, 63, 0, 64); }},
    {"RectCopyOverlaps", CL_MEM_COPY_OVERLAP,
     [](const cl::Buffer& b) {
       copy_rect_by(b, Triple{15, 3, 0}, 64);
     }},
});

CLGATE_CONTRACT(Flags, InvalidCommandIsRefused, "A null pointer, a bad pattern or pitch, or an overlap gives its error",
                combine(kBadCalls), .rule = rules::kTransfers) {
  const BadCall bad = std::get<0>(GetParam());
  const Tracked tracked = track(Placement::device, kSize);

  ASSERT_TRUE(fails_with(bad.error, [&] { bad.call(tracked.buffer); }));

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
