#include <gmock/gmock.h>

#include <cstdlib>

#include "model/text.hpp"
#include "os/files.hpp"
#include "sequence/describe.hpp"
#include "sequence/generator.hpp"
#include "sequence/rules.hpp"
#include "sequence/text.hpp"

namespace clgate::sequence {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Rules, RefuseWhatIsInvalidOrUndefined) {
  const std::string start = "queue; create id=1 size=512; sub-buffer id=2 buffer=1 size=128; ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"read id=3 buffer=2 size=1 offset=128", "out of bounds"},
      {"release id=3 buffer=2; read id=4 buffer=2 size=1", "no such buffer"},
      {"sub-buffer id=3 buffer=1 size=1 offset=64", "misaligned"},
      {"sub-buffer id=3 buffer=2 size=1", "cannot have sub-buffers"},
      {"map id=3 buffer=1 size=1 offset=500 mode=for-writing; read id=4 buffer=2 size=1", "is mapped"},
      {"map id=3 buffer=2 size=1; fill id=4 buffer=1 size=1 offset=500", "is mapped"},
      {"map id=3 buffer=1 size=8; release id=4 buffer=1", "is mapped"},
      {"map id=3 buffer=1 size=8; map id=4 buffer=1 size=8 offset=7 mode=for-both", "overlaps a mapping"},
      {"map id=3 buffer=1 size=8; unmap id=4 buffer=3 size=1", "mode decides"},
      {"copy id=3 buffer=1 source=1 size=8 offset=7", "overlap"},
      {"copy id=3 buffer=1 source=2 size=8 offset=256", "share storage"},
      {"fill id=3 buffer=1 size=8 offset=2 period=4", "does not suit"},
      {"read-rect id=3 buffer=1 size=8 rows=2 slice-pitch=20", "pitch"},
      {"create id=3 size=8 access=read-only; stamp-kernel id=4 buffer=3 size=8", "forbid"},
      {"create id=3 size=8 access=host-write-only; map id=4 buffer=3 size=8 mode=for-both", "forbid"},
      {"read id=3 buffer=1 size=8 gated=1", "means nothing"},
      {"read id=3 buffer=1 size=8 host=protected-memory", "protected"},
      {"read id=3 buffer=1 size=18446744073709551615 offset=2", "too large"}};
  for (const auto& [text, objection] : cases) {
    EXPECT_THAT(objection_to(from_text(start + text), {}), HasSubstr(objection)) << text;
  }
  EXPECT_EQ(objection_to(from_text(start + "map id=3 buffer=1 size=8; read id=4 buffer=2 size=8"), {}), "");
}

TEST(Model, ExpectsOnlyDefinedBytes) {
  const Sequence sequence = from_text(
      "queue; create id=1 size=64; fill id=2 buffer=1 size=8 offset=8 period=4; "
      "increment-kernel id=3 buffer=1 source=1 size=4 offset=32 other-offset=14; read id=4 buffer=1 size=60 offset=4");
  std::map<Size, sequence::Run> expected;
  for (const Step& step : plan_of(sequence, {}).steps) {
    if (const auto* bytes = std::get_if<ExpectBytes>(&step)) expected[bytes->offset] = bytes->run;
  }
  EXPECT_EQ(expected, (std::map<Size, sequence::Run>{{4, {8, 2, 0, 4, 0}}, {28, {2, 2, 2, 4, 1}}}));
}

TEST(Model, WaitsOnlyWhereCommandsCouldRace) {
  const Sequence sequence = from_text(
      "queue; queue; create id=1 size=8; write id=2 buffer=1 size=8 non-blocking=1 event=1 gated=1; "
      "read id=3 buffer=1 size=8 queue=1 non-blocking=1 ordering=wait-list; read id=4 buffer=1 size=1 non-blocking=1; "
      "fill id=5 buffer=1 size=8");
  EXPECT_THAT(
      steps_of(sequence, {}),
      ElementsAre(
          "1. create buffer 1 of 8 bytes",
          "2. write 8 bytes at offset 0 of buffer 1 (queue 0, non-blocking, with an event, behind a user event)",
          "   flush queue 0", "3. read 8 bytes at offset 0 of buffer 1 (queue 1, non-blocking, waits for 2)",
          "4. read 1 byte at offset 0 of buffer 1 (queue 0, non-blocking)", "   flush queue 0",
          "   complete the user event of 2", "   finish queue 1",
          "5. fill 8 bytes at offset 0 of buffer 1 with a pattern of 1 byte (queue 0)", "   finish queue 0",
          "   finish queue 1"));
}

TEST(Model, PutsAMarkerBeforeFinishOnlyWhereAsked) {
  const auto markers = [](const Capabilities& capabilities) {
    return std::ranges::count_if(plan_of(from_text("queue; queue; create id=1 size=8"), capabilities).steps,
                                 [](const Step& step) {
                                   const auto* sync = std::get_if<SyncStep>(&step);
                                   return sync != nullptr && sync->kind == SyncStep::Kind::mark;
                                 });
  };
  EXPECT_EQ(markers({}), 0);
  EXPECT_EQ(markers({.left_out = {"finish-after-flush"}}), 2);
}

TEST(Model, WaitsForAnUnmapBeforeAMapOnlyWhereAsked) {
  const Sequence sequence = from_text(
      "queue; create id=1 size=8; sub-buffer id=2 buffer=1 size=8; map id=3 buffer=2 size=8; "
      "unmap id=4 buffer=3 event=1; map id=5 buffer=1 size=8 ordering=host-wait");
  const auto waits = [&](const Capabilities& capabilities) {
    return std::ranges::count_if(plan_of(sequence, capabilities).steps, [](const Step& step) {
      const auto* sync = std::get_if<SyncStep>(&step);
      return sync != nullptr && sync->kind == SyncStep::Kind::wait && sync->id == 4;
    });
  };
  EXPECT_EQ(waits({}), 0);
  EXPECT_EQ(waits({.left_out = {"map-behind-unmap"}}), 1);
}

TEST(Model, FinishesAQueuedFreeBeforeItAllocatesSvmOnlyWhereAsked) {
  const auto finishes_first = [](const std::string& kind, const std::set<std::string>& left_out) {
    const Sequence sequence = from_text(
        "create id=1 size=8 kind=coarse-svm; queued-free id=2 buffer=1 gated; create id=3 size=8 kind=" + kind);
    for (const Step& step : plan_of(sequence, {.kinds = any_device().kinds, .left_out = left_out}).steps) {
      if (const auto* sync = std::get_if<SyncStep>(&step); sync != nullptr && sync->kind == SyncStep::Kind::finish)
        return true;
      if (const auto* call = std::get_if<PlannedCall>(&step); call != nullptr && call->command.id == 3) break;
    }
    return false;
  };
  EXPECT_FALSE(finishes_first("coarse-svm", {}));
  EXPECT_TRUE(finishes_first("coarse-svm", {"svm-behind-free"}));
  EXPECT_FALSE(finishes_first("buffer", {"svm-behind-free"}));
}

TEST(Rules, LeaveOutOnlyRectanglesWhosePaddingDoesNotFit) {
  const auto objection = [](const std::string& box) {
    return objection_to(from_text("queue; create id=1 size=12; read-rect id=2 buffer=1 size=4 " + box),
                        {.left_out = {"padding-past-end"}});
  };
  EXPECT_EQ(objection("rows=2 row-pitch=6"), "");
  EXPECT_THAT(objection("rows=2 row-pitch=8"), HasSubstr("left out"));
  EXPECT_THAT(objection("row=1 row-pitch=8"), HasSubstr("left out"));
  EXPECT_THAT(objection("slice-pitch=16"), HasSubstr("left out"));
}

TEST(Failures, AreAlikeOnlyIfEachShrunkCommandHasAMatch) {
  const Sequence shrunk =
      from_text("queue; create id=1 size=8; fill id=2 buffer=1 size=8 event=1; read id=3 buffer=1 size=8");
  EXPECT_TRUE(has_parts_of(from_text("queue; create id=1 size=8; fill id=2 buffer=1 size=4 event=1 gated=1"), shrunk));
  EXPECT_FALSE(has_parts_of(from_text("queue; create id=1 size=8; fill id=2 buffer=1 size=8"), shrunk));
}

TEST(Pattern, DifferenceGivesFirstByteAndCount) {
  const sequence::Run run{10000, 7, 3};
  std::vector<std::uint8_t> bytes(run.size);
  store(run, bytes.data());
  EXPECT_FALSE(compare(part_of(run, 5, 9000), bytes.data() + 5));
  bytes[9999] ^= 1;
  bytes[17] ^= 1;
  const Difference difference = compare(run, bytes.data()).value_or(Difference{});
  EXPECT_EQ(difference.count, 2);
  EXPECT_EQ(difference.first, 17);
  EXPECT_EQ(difference.expected ^ difference.actual, 1);
}

TEST(Rules, KnowWhatEachKindOfObjectTakes) {
  const std::string image = "queue; create id=1 size=16 rows=3 kind=2d-image; ";
  const std::string svm = "queue; create id=1 size=16 kind=coarse-svm; ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {image + "read-image id=2 buffer=1 size=8 rows=2 offset=8 row=1", ""},
      {image + "read-image id=2 buffer=1 size=8 rows=2 offset=12", "out of bounds"},
      {image + "read-image id=2 buffer=1 size=6", "splits a pixel"},
      {image + "read id=2 buffer=1 size=8", "does not take this kind of object"},
      {image + "create id=2 size=16 kind=fine-svm; copy-image id=3 buffer=1 source=2 size=4", "kind of source"},
      {"queue; create id=1 size=16 rows=2 kind=1d-image", "no such image"},
      {svm + "queued-free id=2 buffer=1; read id=3 buffer=1 size=1", "no such buffer"},
      {svm + "sub-buffer id=2 buffer=1 size=4", "only a buffer"},
      {svm + "create id=2 size=16; copy id=3 buffer=1 source=2 size=4", "kind of source"},
      {"queue; create id=1 size=16 kind=device-usm; map id=2 buffer=1 size=4", "does not take"},
      {"queue; create id=1 size=16 kind=shared-usm; map id=2 buffer=1 size=4; read id=3 buffer=1 size=4", "is mapped"},
  };
  for (const auto& [text, words] : cases) {
    const std::string objection = objection_to(from_text(text), any_device());
    EXPECT_EQ(objection.empty(), words.empty()) << text << ": " << objection;
    EXPECT_THAT(objection, testing::HasSubstr(words)) << text;
  }
  EXPECT_THAT(objection_to(from_text(svm), {}), testing::HasSubstr("lacks the kind"));
}

TEST(Model, FreesSharedMemoryOnlyAfterItsCommands) {
  const Sequence sequence =
      from_text("queue; create id=1 size=16 kind=coarse-svm; fill id=2 buffer=1 size=16; release id=3 buffer=1");
  EXPECT_THAT(steps_of(sequence, any_device()),
              testing::ElementsAre(testing::_, testing::_, testing::HasSubstr("finish"), "3. release allocation 1",
                                   testing::_));
}

}  // namespace
}  // namespace clgate::sequence
