// The C program of a block, and the blocks themselves. tests/detection tries the program of every fault on a sound
// driver.

#include <csignal>

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

struct Shown {
  const char* fault;
  const char* check;
  const char* words;
};

class Program : public CommandTest, public testing::WithParamInterface<Shown> {};

TEST_P(Program, FailsUnderItsFaultAndPassesWithout) {
  const auto [fault, id, words] = GetParam();
  ASSERT_TRUE(ends(clgate(fmt::format("run --filter {}", id), {fault}), 1, {"reproducer: reproducer-1.c"}));
  ASSERT_TRUE(ends(shell(build_command("clgate-results/reproducer-1.c")), 0));

  const int status = words == std::string("a crash") ? 128 + SIGSEGV : 1;
  EXPECT_TRUE(ends(shell("./program", {fault}), status, {"expected", words}));
  EXPECT_TRUE(ends(shell("./program"), 0, {"PASS"}));
  EXPECT_TRUE(ends(shell("./program 'no such device'"), 2, {"no device matches"}));
}

INSTANTIATE_TEST_SUITE_P(
    Each, Program,
    testing::Values(
        Shown{"lost-unmap", "Mapping.AdjacentWriteMapsAllArrive/Write_Default", "actual"},
        Shown{"image-loses-last-slice", "Image.WriterChangesRegion/Write_3D13x9x5_Rgba8_UseHostPtr_Blocking", "actual"},
        Shown{"read-clobbers-after", "Transfer.ReadsToAnyMemory/Read_Heap_Blocking_60B", "expected 0xa4"},
        Shown{"bad-size-wrong-error", "Flags.InvalidSizeIsRefused/Zero", "the status -61, actual -30"},
        Shown{"unmap-fails", "Image.MapUpdatesUserMemory/2D37x19", "the status 0, actual -30"},
        Shown{"offset-query-zero", "SubBuffer.QueriesDescribeWindow/Default_HostNoAccess", "CL_MEM_OFFSET"},
        Shown{"kernel-holds-arguments", "Lifetime.LastHolderDestroys/BufferThenKernel_Default", "destroyed"},
        Shown{"unmap-leaks-bytes", "Heap.CallsLeaveNothing/Unmap", "a level heap"},
        Shown{"late-wait-list", "Arguments.ArrayIsCopied/Write_WaitList", "a late one"},
        Shown{"crash:on=fill,call=clEnqueueFillBuffer", "Transfer.FirstWriteArrives/Fill_Default", "a crash"}),
    [](const testing::TestParamInfo<Shown>& shown) { return std::to_string(shown.index); });

using Blocks = CommandTest;

TEST_F(Blocks, SayWhyTheyHaveNoProgram) {
  const Finished run =
      clgate("run --filter Threads.ReadsDoNotMix/Image2D_Read_Tiny_OwnQueues", {"threaded-image-read-lost"});

  EXPECT_TRUE(ends(run, 1, {"no C program: "}));
  EXPECT_FALSE(exists(path("clgate-results/reproducer-1.c")));
}

TEST_F(Blocks, HoldOneBugEachAndSayItsCondition) {
  const Finished run = clgate(
      "run --filter "
      "Edge.BoxArrives:Regression.RectAsHighAsItsPitch:Transfer.FillRepeatsPattern:Transfer.ReaderSeesWriter",
      {"square-rect-is-one-block+wide-pattern-cut"});

  ASSERT_TRUE(ends(run, 1, {"only with: rows equal pitch", "clEnqueueFillBuffer"}));
  const model::DeviceResult result = device();
  std::set<std::string> bugs;
  for (const model::CheckResult& one : result.checks) {
    if (!is_red(one.judgement.verdict)) continue;
    bugs.insert(one.judgement.bug);
    EXPECT_THAT(one.cells, testing::ElementsAre(testing::AnyOf("Buffer_Fill", testing::EndsWith("Rect"))))
        << one.info.id;
  }
  EXPECT_THAT(bugs, SizeIs(2));
  EXPECT_GT(result.passes_by_cell.at("Buffer_Read"), 100);
  EXPECT_TRUE(exists(path("clgate-results/reproducer-2.c")));
  EXPECT_FALSE(exists(path("clgate-results/reproducer-3.c")));
  EXPECT_THAT(read("clgate-results/summary.md"),
              testing::AllOf(HasSubstr("For the driver's tracker"), HasSubstr("cc reproducer-1.c")));
}

}  // namespace
}  // namespace clgate::test
