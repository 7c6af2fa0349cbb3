// Driver bugs that random sequences found, each as the few steps that it shrank to.

#include <gtest/gtest.h>

#include <thread>
#include <utility>

#include "memory/suite.hpp"
#include "os/pages.hpp"
#include "os/stopwatch.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 256;
constexpr int kFewRounds = 50;  // for a race that a driver loses most of the time

Launch stamp_on(const cl::Buffer& buffer) {
  return launch_of("sequence", "sequence_stamp", kSize, buffer, cl_uint{0}, cl_uint{kSize}, cl_uint{1});
}

enum class Side { source, target };
constexpr auto names_of(Side) { return std::array{"Source", "Target"}; }

CLGATE_CONTRACT(Regression, RectCopyTakesSubBuffer, "A rectangular copy works from and into a sub-buffer",
                combine(every<Side>()), .rule = rules::kTransfers) {
  const auto [side] = GetParam();
  const Pattern contents = next_pattern();
  const Buffer from(Placement::copy_host, kSize, {contents});
  const Buffer to(Placement::copy_host, kSize);
  const Buffer part = (side == Side::source ? from : to).sub_buffer({0, kSize});

  queue().enqueueCopyBufferRect(side == Side::source ? part : from, side == Side::source ? to : part, {0, 0, 0},
                                {0, 0, 0}, {kSize / 4, 4, 1}, 0, 0, 0, 0);

  assert_that(holds(read_back(to), contents));
}

struct RectCall {
  const char* name;
  Command command;
};
constexpr std::array kRectCalls{RectCall{"Read", Command::read_rect}, RectCall{"Write", Command::write_rect},
                                RectCall{"Copy", Command::copy_rect}};

CLGATE_CONTRACT(Regression, RectNeedsNoLastPadding, "A rectangle fits a buffer that ends with its last byte",
                combine(kRectCalls), .rule = rules::kTransfers) {
  const CommandInfo call = row_of(std::get<0>(GetParam()).command);
  const Pattern contents = next_pattern();
  const Buffer from(Placement::copy_host, kSize, {contents});
  const Buffer to(Placement::copy_host, kSize);
  std::vector<std::byte> host(kSize);
  if (call.source == Storage::host) contents.write(host);
  const auto end_in = [&](Storage storage, const Buffer& buffer) {
    return Operand{buffer(), host.data(), {.row_pitch = storage == Storage::buffer ? 2 * kSize : 0}};
  };

  enqueue(call.value, {end_in(call.source, from), end_in(call.target, to), from.shape}, {.blocking = CL_TRUE});

  assert_that(holds(call.target == Storage::host ? host : read_back(to), contents));
}

CLGATE_CONTRACT(Regression, RectAsHighAsItsPitch,
                "A rectangle with as many rows as its row pitch leaves the gaps alone", combine(kRectCalls),
                .rule = rules::kTransfers) {
  constexpr std::size_t kPitch = 16;
  const CommandInfo call = row_of(std::get<0>(GetParam()).command);
  const Buffer from(Placement::copy_host, kPitch * kPitch);
  const Buffer to(Placement::copy_host, kPitch * kPitch);
  HostBlock host(call.source == Storage::host ? from : to, to.whole());
  for (std::size_t row = 0; row < kPitch; ++row)
    std::ranges::copy(from.expected({row * kPitch, 4}), to.expected({row * kPitch, 4}).begin());
  const auto end_in = [&](const Buffer& buffer) {
    return Operand{buffer(), host.lend_to(queue()), {.row_pitch = kPitch}};
  };

  enqueue(call.value, {end_in(from), end_in(to), {4, kPitch, 1}}, {.blocking = CL_TRUE});

  assert_that(call.target == Storage::host ? holds(host.bytes(), to.expected()) : is_intact(to));
}

CLGATE_CONTRACT(Regression, InvalidatingMapFollowsRead,
                "Once an invalidating map is complete, so is a read ahead of it in an in-order queue", combine(),
                .rule = rules::kInOrder) {
  for (int round = 0; round < kFewRounds; ++round) {
    const Pattern contents = next_pattern();
    const Buffer buffer(Placement::use_host, kSize, {contents});
    std::vector<std::byte> host(kSize);
    queue().enqueueReadBuffer(buffer, CL_FALSE, 0, kSize, host.data());
    cl::Event mapped;
    const Mapping view(buffer, MapMode::invalidate, {}, {.event = &mapped});

    mapped.wait();

    const bool has_arrived = contents.matches(host);
    queue().finish();
    assert_that(holds(host, contents));
    if (!has_arrived) fail("completed early", "the map was complete before the read had delivered its data");
  }
}

// The specification lets a wait list be reused once the call returns, and is silent on this one. So the list stays
// valid, and is only watched.
CLGATE_TRAIT(Regression, MigrationCopiesItsList, "Whether a migration is done with its list once the call returns",
             combine()) {
  const Pattern contents = next_pattern();
  const Buffer buffer(Placement::device, kSize, {contents});

  const bool is_late = is_used_late(
      [&](const Call& call) {
        enqueue(Command::migrate, {.migrated = {&buffer(), 1}}, call);
      },
      Argument::list);

  record({.value = is_late ? "no" : "yes",
          .evidence = "page faults",
          .meaning =
              is_late
                  ? "a migration that has to wait reads the caller's list after the call, so the list must outlive it"
                  : "the list of a migration may be reused once the call returns"});
  assert_that(holds(read_back(buffer), contents));
}

CLGATE_CONTRACT(Regression, SubBufferMigratesToHost, "A sub-buffer can be migrated to the host and then released",
                combine(), .rule = rules::kMigrating) {
  const Buffer parent(Placement::device, kSize);
  {
    const Buffer part = parent.sub_buffer(parent.whole());
    queue().enqueueMigrateMemObjects({part}, CL_MIGRATE_MEM_OBJECT_HOST);
    queue().finish();
  }

  assert_that(is_intact(parent));
}

enum class Made { before, after };
constexpr auto names_of(Made) { return std::array{"MadeBefore", "MadeAfter"}; }

CLGATE_CONTRACT(Regression, SubBufferFollowsParentToHost,
                "A sub-buffer still aliases a parent that was migrated to the host", combine(every<Made>()),
                .rule = rules::kMigrating) {
  const auto [made] = GetParam();
  const Buffer parent(Placement::copy_host, kSize);
  Buffer part;
  std::vector<std::byte> host(kSize);
  const auto write_and_read = [&](const Buffer& written, const Buffer& read) {
    const Pattern contents = next_pattern();
    contents.write(host);
    queue().enqueueWriteBuffer(written, CL_TRUE, 0, kSize, host.data());
    return holds(read_back(read), contents);
  };
  if (made == Made::before) {
    part = parent.sub_buffer(parent.whole());
    assert_that(write_and_read(part, parent));
  }

  queue().enqueueMigrateMemObjects({parent}, CL_MIGRATE_MEM_OBJECT_HOST);
  queue().finish();

  if (made == Made::after) part = parent.sub_buffer(parent.whole());
  assert_that(write_and_read(part, parent));
  assert_that(write_and_read(parent, parent));
  assert_that(write_and_read(part, part));
  assert_that(write_and_read(parent, part));
}

CLGATE_CONTRACT(Regression, MigrationFollowsWrite,
                "A read that waits for a migration sees a write that was ahead of it in an in-order queue", combine(),
                .rule = rules::kInOrder) {
  const cl::CommandQueue other = session().make_queue(0);
  for (int round = 0; round < kFewRounds; ++round) {
    const Buffer buffer(Placement::device, kSize, kUnused);
    std::vector<std::byte> written(kSize), read(kSize);
    next_pattern().write(written);
    Events migrated(1);
    queue().enqueueWriteBuffer(buffer, CL_FALSE, 0, kSize, written.data());
    ASSERT_EQ(clEnqueueMigrateMemObjects(queue()(), 1, &buffer(), 0, 0, nullptr, &migrated[0]()), CL_SUCCESS);
    queue().flush();

    other.enqueueReadBuffer(buffer, CL_TRUE, 0, kSize, read.data(), &migrated);

    queue().finish();
    assert_that(named("completed early", "the read did not see the write", holds(read, written)));
  }
}

CLGATE_CONTRACT(Regression, MapFollowsPendingUnmap, "A map shows what an unmap ahead of it in the queue delivers",
                combine(), .rule = rules::kMapping) {
  const Buffer buffer(Placement::device, kSize);
  const Pattern contents = next_pattern();
  Mapping half(buffer, MapMode::write, Range{0, kSize / 2});
  contents.write(half.bytes());
  UserEventBlock block;
  half.unmap({.wait = block.list()});

  const Mapping whole(buffer, MapMode::read, {}, {.blocking = CL_FALSE});
  block.open();
  queue().finish();

  assert_that(holds(whole.bytes().first(kSize / 2), contents));
}

CLGATE_CONTRACT(Regression, SiblingOutlivesBusySubBuffer,
                "A sub-buffer can be released after an overlapping one that a kernel was still using", combine(),
                .rule = rules::kReleasing) {
  const cl::CommandQueue other = session().make_queue(0);
  for (int round = 0; round < kFewRounds; ++round) {
    const Buffer parent(Placement::use_host, kSize);
    const Buffer outside(Placement::copy_host, kSize);
    cl::Buffer busy = parent.sub_buffer(parent.whole());
    other.enqueueCopyBuffer(parent, parent, 0, kSize - 1, 1);
    cl::Buffer sibling = parent.sub_buffer({0, kSize / 2});
    other.finish();
    queue().enqueueCopyBuffer(sibling, outside, 0, 0, kSize / 2);
    queue().finish();
    stamp_on(busy).enqueue(other);

    busy = cl::Buffer();
    other.finish();

    ASSERT_EQ(clReleaseMemObject(std::exchange(sibling(), nullptr)), CL_SUCCESS);
  }
}

CLGATE_CONTRACT(Regression, SubBufferOfUnalignedMemoryIsUsable,
                "A sub-buffer at origin 0 can be filled, however its parent's host pointer is aligned", combine(),
                .rule = rules::kFilling) {
  // It outlives the buffer, which the driver may destroy late.
  static const os::Pages pages(4_KiB);
  const Buffer parent(Placement::use_host, kSize, {.access = 0, .host = pages.bytes().subspan(1, kSize)});
  const Buffer part = parent.sub_buffer({0, kSize});

  queue().enqueueFillBuffer(part, cl_uchar{0x5a}, 0, kSize);

  assert_that(holds(read_back(parent), std::vector(kSize, std::byte{0x5a})));
}

CLGATE_CONTRACT(Regression, UserEventReleasesKernel, "Completing a user event returns, and lets a waiting kernel run",
                combine(), .rule = rules::kEvents) {
  const Buffer buffer(Placement::device, kSize);
  const Launch stamp = stamp_on(buffer);
  cl::UserEvent block(session().context());
  const Events held{block};
  cl::Event stamped;
  stamp.enqueue(queue(), &held, &stamped);

  block.setStatus(CL_COMPLETE);

  stamped.wait();
  EXPECT_EQ(stamped.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
}

CLGATE_CONTRACT(Regression, FinishWaitsAfterFlush, "clFinish waits for commands that clFlush has already submitted",
                combine(), .rule = rules::kFinishing) {
  const Buffer buffer(Placement::copy_host, kSize);
  cl::UserEvent block(session().context());
  const Events held{block};
  cl::Event filled;
  queue().enqueueFillBuffer(buffer, cl_uchar{1}, 0, kSize, &held, &filled);
  std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    clSetUserEventStatus(block(), CL_COMPLETE);
  });

  queue().flush();
  queue().finish();

  const bool is_complete = filled.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE;
  filled.wait();
  if (!is_complete) fail("returned early", "clFinish returned while a flushed fill had not completed");
}

CLGATE_CONTRACT(Regression, MigrationToHostKeepsContents,
                "In a context of two devices, a buffer keeps its contents when it migrates to the host", combine(),
                .rule = rules::kMigrating, .needs_peer = true) {
  const Using both(pair_session());
  constexpr int kRounds = 100;
  std::vector<std::byte> bytes(kSize);
  for (int round = 0; round < kRounds; ++round) {
    const Buffer buffer(Placement::device, kSize, kUnused);
    const Pattern written = next_pattern();
    written.write(bytes);
    queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, kSize, bytes.data());
    next_pattern().write(bytes);

    queue().enqueueMigrateMemObjects({buffer}, CL_MIGRATE_MEM_OBJECT_HOST);

    queue().enqueueReadBuffer(buffer, CL_TRUE, 0, kSize, bytes.data());
    const Assertion delivered = holds(bytes, written);
    queue().finish();
    assert_that(
        named("contents lost", "after the migration, a blocking read did not give what was written", delivered));
  }
}

CLGATE_CONTRACT(Regression, ParentOutlivesBusySubBuffer,
                "A parent can be read after the release of a sub-buffer that a command still uses", combine(),
                .rule = rules::kReleasing) {
  constexpr int kRounds = 2000;
  for (int round = 0; round < kRounds; ++round) {
    const Buffer parent(Placement::device, kSize, kUnused);
    const auto value = static_cast<cl_uchar>(round);
    queue().enqueueFillBuffer(parent.sub_buffer({0, kSize}), value, 0, kSize);
    // The read must meet the moment at which the fill ends and the sub-buffer is destroyed.
    for (const os::Stopwatch pause; pause.seconds() < 1e-7 * (round % 200);) {
    }

    assert_that(holds(read_back(parent), std::vector(kSize, std::byte{value})), fmt::format("round {}", round));
  }
}

}  // namespace
}  // namespace clgate::suites
