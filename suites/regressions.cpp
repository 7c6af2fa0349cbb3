// Driver bugs that random sequences found, each as the few steps that it shrank to.

#include <thread>

#include "check/check.hpp"
#include "os/pages.hpp"
#include "os/stopwatch.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 256;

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
