// Driver bugs that random sequences found, each as the few steps that it shrank to.

#include <thread>
#include <utility>

#include "check/check.hpp"
#include "os/pages.hpp"
#include "os/stopwatch.hpp"
#include "os/watched_page.hpp"
#include "support/calls.hpp"
#include "support/gate.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 256;
constexpr int kFewRounds = 50;  // for a race that a driver loses most of the time

cl::Buffer sub_buffer_of(cl::Buffer parent, Range range) {
  const cl_buffer_region region{range.offset, range.size};
  return parent.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

enum class Side { source, target };
constexpr auto names_of(Side) { return std::array{"Source", "Target"}; }

CLGATE_CONTRACT(Regression, RectCopyTakesSubBuffer, "A rectangular copy works from and into a sub-buffer",
                combine(every<Side>()), .rule = "Reading, Writing and Copying Buffer Objects") {
  const auto [side] = GetParam();
  const Pattern contents = next_pattern();
  const Buffer from = make_buffer(Placement::copy_host, kSize, contents);
  const Buffer to = make_buffer(Placement::copy_host, kSize);
  const cl::Buffer part = sub_buffer_of(side == Side::source ? from : to, {0, kSize});

  queue().enqueueCopyBufferRect(side == Side::source ? part : from, side == Side::source ? to : part, {0, 0, 0},
                                {0, 0, 0}, {kSize / 4, 4, 1}, 0, 0, 0, 0);

  EXPECT_TRUE(holds(read_back(to, to.whole()), contents));
}

enum class RectCall { read, write, copy };
constexpr auto names_of(RectCall) { return std::array{"Read", "Write", "Copy"}; }

CLGATE_CONTRACT(Regression, RectNeedsNoLastPadding, "A rectangle fits a buffer that ends with its last byte",
                combine(every<RectCall>()), .rule = "Reading, Writing and Copying Buffer Objects") {
  const auto [call] = GetParam();
  constexpr std::array<std::size_t, 3> kOrigin{}, kRow{kSize, 1, 1};
  constexpr std::size_t kPitch = 2 * kSize;
  const Pattern contents = next_pattern();
  const Buffer from = make_buffer(Placement::copy_host, kSize, contents);
  const Buffer to = make_buffer(Placement::copy_host, kSize);
  std::vector<std::byte> host(kSize);

  if (call == RectCall::read) {
    queue().enqueueReadBufferRect(from, CL_TRUE, kOrigin, kOrigin, kRow, kPitch, 0, 0, 0, host.data());
  } else if (call == RectCall::write) {
    contents.write(host);
    queue().enqueueWriteBufferRect(to, CL_TRUE, kOrigin, kOrigin, kRow, kPitch, 0, 0, 0, host.data());
  } else {
    queue().enqueueCopyBufferRect(from, to, kOrigin, kOrigin, kRow, kPitch, 0, kPitch, 0);
  }

  EXPECT_TRUE(holds(call == RectCall::read ? host : read_back(to, to.whole()), contents));
}

CLGATE_CONTRACT(Regression, InvalidatingMapFollowsRead,
                "Once an invalidating map is complete, so is a read ahead of it in an in-order queue", combine(),
                .rule = "Execution Model") {
  for (int round = 0; round < kFewRounds; ++round) {
    const Pattern contents = next_pattern();
    const Buffer buffer = make_buffer(Placement::use_host, kSize, contents);
    std::vector<std::byte> host(kSize);
    queue().enqueueReadBuffer(buffer, CL_FALSE, 0, kSize, host.data());
    cl::Event mapped;
    const Mapping view(queue(), buffer, CL_MAP_WRITE_INVALIDATE_REGION, buffer.whole(), CL_FALSE, nullptr, &mapped);

    mapped.wait();

    const bool has_arrived = holds(std::vector(host), contents);
    queue().finish();
    if (!has_arrived) fail("completed early", "the map was complete before the read had delivered its data");
  }
}

// The specification lets a wait list be reused once the call returns, and is silent on this one. So the list stays
// valid, and is only watched.
CLGATE_TRAIT(Regression, MigrationCopiesItsList, "Whether a migration is done with its list once the call returns",
             combine().since("1.1.0")) {
  const Pattern contents = next_pattern();
  const Buffer buffer = make_buffer(Placement::device, kSize, contents);
  os::WatchedPage page;
  const auto* list = new (page.address()) cl_mem(buffer());
  Gate gate;
  Call{.wait = gate.list()}.make("clEnqueueMigrateMemObjects", clEnqueueMigrateMemObjects, 1, list, 0);

  page.watch();
  gate.open();
  queue().finish();

  record({.value = page.was_touched() ? "no" : "yes",
          .evidence = "page faults",
          .meaning =
              page.was_touched()
                  ? "a migration that has to wait reads the caller's list after the call, so the list must outlive it"
                  : "the list of a migration may be reused once the call returns"});
  EXPECT_TRUE(holds(read_back(buffer, buffer.whole()), contents));
}

CLGATE_CONTRACT(Regression, SubBufferMigratesToHost, "A sub-buffer can be migrated to the host and then released",
                combine(), .rule = "Migrating Memory Objects") {
  const Pattern contents = next_pattern();
  const Buffer parent = make_buffer(Placement::device, kSize, contents);
  {
    const cl::Buffer part = sub_buffer_of(parent, parent.whole());
    queue().enqueueMigrateMemObjects({part}, CL_MIGRATE_MEM_OBJECT_HOST);
    queue().finish();
  }

  EXPECT_TRUE(holds(read_back(parent, parent.whole()), contents));
}

enum class Made { before, after };
constexpr auto names_of(Made) { return std::array{"MadeBefore", "MadeAfter"}; }

CLGATE_CONTRACT(Regression, SubBufferFollowsParentToHost,
                "A sub-buffer still aliases a parent that was migrated to the host", combine(every<Made>()),
                .rule = "Migrating Memory Objects") {
  const auto [made] = GetParam();
  const Buffer parent = make_buffer(Placement::copy_host, kSize);
  cl::Buffer part;
  std::vector<std::byte> host(kSize);
  const auto write_and_read = [&](const cl::Buffer& written, const cl::Buffer& read) {
    const Pattern contents = next_pattern();
    contents.write(host);
    queue().enqueueWriteBuffer(written, CL_TRUE, 0, kSize, host.data());
    return holds(read_back(read, parent.whole()), contents);
  };
  if (made == Made::before) {
    part = sub_buffer_of(parent, parent.whole());
    ASSERT_TRUE(write_and_read(part, parent));
  }

  queue().enqueueMigrateMemObjects({parent}, CL_MIGRATE_MEM_OBJECT_HOST);
  queue().finish();

  if (made == Made::after) part = sub_buffer_of(parent, parent.whole());
  ASSERT_TRUE(write_and_read(part, parent));
  ASSERT_TRUE(write_and_read(parent, parent));
  ASSERT_TRUE(write_and_read(part, part));
  ASSERT_TRUE(write_and_read(parent, part));
}

CLGATE_CONTRACT(Regression, MigrationFollowsWrite,
                "A read that waits for a migration sees a write that was ahead of it in an in-order queue", combine(),
                .rule = "Execution Model") {
  const cl::CommandQueue other = session().make_queue(0);
  for (int round = 0; round < kFewRounds; ++round) {
    const cl::Buffer buffer(session().context(), CL_MEM_READ_WRITE, kSize);
    std::vector<std::byte> written(kSize), read(kSize);
    next_pattern().write(written);
    Events migrated(1);
    queue().enqueueWriteBuffer(buffer, CL_FALSE, 0, kSize, written.data());
    ASSERT_EQ(clEnqueueMigrateMemObjects(queue()(), 1, &buffer(), 0, 0, nullptr, &migrated[0]()), CL_SUCCESS);
    queue().flush();

    other.enqueueReadBuffer(buffer, CL_TRUE, 0, kSize, read.data(), &migrated);

    queue().finish();
    if (read != written) fail("completed early", "the read did not see the write");
  }
}

CLGATE_CONTRACT(Regression, MapFollowsPendingUnmap, "A map shows what an unmap ahead of it in the queue delivers",
                combine(), .rule = "Mapping Buffer Objects") {
  const Buffer buffer = make_buffer(Placement::device, kSize, next_pattern());
  const Pattern contents = next_pattern();
  Mapping half(queue(), buffer, CL_MAP_WRITE, {0, kSize / 2});
  contents.write(half.bytes());
  Gate gate;
  half.unmap(gate.list());

  const Mapping whole(queue(), buffer, CL_MAP_READ, buffer.whole(), CL_FALSE);
  gate.open();
  queue().finish();

  EXPECT_TRUE(holds(whole.bytes().first(kSize / 2), contents));
}

CLGATE_CONTRACT(Regression, SiblingOutlivesBusySubBuffer,
                "A sub-buffer can be released after an overlapping one that a kernel was still using", combine(),
                .rule = "Retaining and Releasing Memory Objects") {
  const cl::CommandQueue other = session().make_queue(0);
  for (int round = 0; round < kFewRounds; ++round) {
    const Buffer parent = make_buffer(Placement::use_host, kSize);
    const Buffer outside = make_buffer(Placement::copy_host, kSize);
    cl::Buffer busy = sub_buffer_of(parent, parent.whole());
    other.enqueueCopyBuffer(parent, parent, 0, kSize - 1, 1);
    cl::Buffer sibling = sub_buffer_of(parent, {0, kSize / 2});
    other.finish();
    queue().enqueueCopyBuffer(sibling, outside, 0, 0, kSize / 2);
    queue().finish();
    launch(other, session().kernel_with("sequence", "sequence_stamp", busy, cl_uint{0}, cl_uint{kSize}, cl_uint{1}),
           kSize);

    busy = cl::Buffer();
    other.finish();

    ASSERT_EQ(clReleaseMemObject(std::exchange(sibling(), nullptr)), CL_SUCCESS);
  }
}

CLGATE_CONTRACT(Regression, SubBufferOfUnalignedMemoryIsUsable,
                "A sub-buffer at origin 0 can be filled, however its parent's host pointer is aligned", combine(),
                .rule = "Filling Buffer Objects") {
  // It outlives the buffer, which the driver may destroy late.
  static const os::Pages pages(4_KiB);
  const cl::Buffer parent(session().context(), CL_MEM_USE_HOST_PTR, kSize, pages.bytes().data() + 1);
  const cl::Buffer part = sub_buffer_of(parent, {0, kSize});

  queue().enqueueFillBuffer(part, cl_uchar{0x5a}, 0, kSize);

  EXPECT_TRUE(holds(read_back(parent, {0, kSize}), std::vector(kSize, std::byte{0x5a})));
}

CLGATE_CONTRACT(Regression, UserEventReleasesKernel, "Completing a user event returns, and lets a waiting kernel run",
                combine(), .rule = "Event Objects") {
  const Buffer buffer = make_buffer(Placement::device, kSize);
  const cl::Kernel stamp =
      session().kernel_with("sequence", "sequence_stamp", cl::Buffer(buffer), cl_uint{0}, cl_uint{kSize}, cl_uint{1});
  cl::UserEvent gate(session().context());
  const Events behind_gate{gate};
  cl::Event stamped;
  launch(queue(), stamp, kSize, &behind_gate, &stamped);

  gate.setStatus(CL_COMPLETE);

  stamped.wait();
  EXPECT_EQ(stamped.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
}

CLGATE_CONTRACT(Regression, FinishWaitsAfterFlush, "clFinish waits for commands that clFlush has already submitted",
                combine(), .rule = "Flush and Finish") {
  const Buffer buffer = make_buffer(Placement::copy_host, kSize);
  cl::UserEvent gate(session().context());
  const Events behind_gate{gate};
  cl::Event filled;
  queue().enqueueFillBuffer(buffer, cl_uchar{1}, 0, kSize, &behind_gate, &filled);
  std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    clSetUserEventStatus(gate(), CL_COMPLETE);
  });

  queue().flush();
  queue().finish();

  const bool is_complete = filled.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE;
  filled.wait();
  if (!is_complete) fail("returned early", "clFinish returned while a flushed fill had not completed");
}

CLGATE_CONTRACT(Regression, MigrationToHostKeepsContents,
                "In a context of two devices, a buffer keeps its contents when it migrates to the host", combine(),
                .rule = "Migrating Memory Objects", .needs_peer = true) {
  const Session& pair = pair_session();
  constexpr int kRounds = 100;
  std::vector<std::byte> bytes(kSize);
  for (int round = 0; round < kRounds; ++round) {
    const cl::Buffer buffer(pair.context(), CL_MEM_READ_WRITE, kSize);
    const Pattern written = next_pattern();
    written.write(bytes);
    pair.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, kSize, bytes.data());
    next_pattern().write(bytes);

    pair.queue().enqueueMigrateMemObjects({buffer}, CL_MIGRATE_MEM_OBJECT_HOST);

    pair.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, kSize, bytes.data());
    const bool delivered = written.matches(bytes);
    pair.queue().finish();
    if (!delivered) fail("contents lost", "after the migration, a blocking read did not give what was written");
  }
}

CLGATE_CONTRACT(Regression, ParentOutlivesBusySubBuffer,
                "A parent can be read after the release of a sub-buffer that a command still uses", combine(),
                .rule = "Retaining and Releasing Memory Objects") {
  constexpr int kRounds = 2000;
  for (int round = 0; round < kRounds; ++round) {
    const cl::Buffer parent(session().context(), CL_MEM_READ_WRITE, kSize);
    const auto value = static_cast<cl_uchar>(round);
    queue().enqueueFillBuffer(sub_buffer_of(parent, {0, kSize}), value, 0, kSize);
    // The read must meet the moment at which the fill ends and the sub-buffer is destroyed.
    for (const os::Stopwatch pause; pause.seconds() < 1e-7 * (round % 200);) {
    }

    ASSERT_TRUE(holds(read_back(parent, {0, kSize}), std::vector(kSize, std::byte{value}))) << "round " << round;
  }
}

}  // namespace
}  // namespace clgate::suites
