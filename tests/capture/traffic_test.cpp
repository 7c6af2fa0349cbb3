// Folding, on streams of calls that need no driver.

#include "program/traffic.hpp"

#include <gmock/gmock.h>

#include <random>

#include "os/error.hpp"
#include "sequence/text.hpp"
#include "sequence/timing.hpp"

namespace clgate::program {
namespace {

using protocol::CapturedCall;

CapturedCall call_of(sequence::Op op, protocol::Address object, sequence::Size size, sequence::Size offset = 0) {
  return {.command = {.op = op, .size = size, .at = {offset}}, .queue = is_enqueued(op) ? 1U : 0U, .object = object};
}

TEST(Traffic, ChunksAtEverHigherOffsetsFold) {
  Traffic traffic;
  traffic.take(call_of(sequence::Op::create, 8, 1 << 20));
  for (sequence::Size chunk = 0; chunk < 1024; ++chunk)
    traffic.take(call_of(sequence::Op::write, 8, 1024, chunk * 1024));
  const sequence::Sequence folded = traffic.end();
  EXPECT_LT(folded.commands.size(), 8);
  EXPECT_DOUBLE_EQ(load_of(folded, false).operations, 1025);
}

TEST(Traffic, SizesThatNeverRepeatLeaveRoomForALateCommand) {
  Traffic traffic;
  traffic.take(call_of(sequence::Op::create, 8, 1 << 20));
  for (sequence::Size size = 1; size < 20000; ++size) traffic.take(call_of(sequence::Op::write, 8, size));
  traffic.take(call_of(sequence::Op::fill, 8, 777));
  const sequence::Sequence folded = traffic.end();
  EXPECT_LT(folded.commands.size(), 250);
  EXPECT_THAT(to_text(folded), testing::ContainsRegex("fill id=[0-9]+ buffer=1 size=777"));
  EXPECT_THAT(traffic.losses(), testing::IsEmpty());
}

TEST(Traffic, AnyStreamOfCallsGivesASmallValidFile) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](std::size_t limit) { return random() % limit; };
    Traffic traffic;
    for (int index = 0; index < 3000; ++index) {
      const auto op = static_cast<sequence::Op>(below(names_of(sequence::Op{}).size()));
      if (is_kernel(op)) {
        traffic.take({.type = CapturedCall::Type::kernel, .arguments = {1 + below(9), 1 + below(9)}});
        continue;
      }
      CapturedCall call = call_of(op, 1 + below(9), op == sequence::Op::create ? 64 : 4 * below(9), 4 * below(3));
      call.command.rows = below(3);
      call.command.kind = below(3) == 0 ? model::ObjectKind::image_2d : model::ObjectKind::buffer;
      call.pixel_size = below(5);
      call.flags = std::size_t{1} << below(11);
      call.queue *= 1 + below(20);
      call.is_out_of_order = below(2) == 0;
      call.source = below(10);
      call.host = 1 + below(3);
      call.is_of_svm = below(8) == 0;
      traffic.take(call);
    }
    const sequence::Sequence folded = traffic.end();
    EXPECT_THAT(folded.commands.size(), testing::AllOf(testing::Gt(50), testing::Lt(600))) << seed;
    EXPECT_EQ(sequence::parse_file(to_file_text(folded, {}, true), "").sequence, folded) << seed;
  }
}

TEST(TimedFile, RefusesWhatCannotBeTimed) {
  using testing::HasSubstr, testing::ThrowsMessage;
  EXPECT_THAT([] { sequence::parse_file("timed\ncreate size=8\nfill buffer=1 size=8 gated", "a"); },
              ThrowsMessage<Error>(HasSubstr("a:3: a file that is timed")));
  EXPECT_THAT([] { sequence::parse_file("timed; create size=8 times=0", "a"); },
              ThrowsMessage<Error>(HasSubstr("times=0")));
}

TEST(TimedFile, ItsLoadIsInTheSizeOfMostBytesAndLeavesOutMapsThatMoveNothing) {
  const sequence::Sequence commands = sequence::from_text(
      "create size=4MiB; write buffer=1 size=4MiB times=10; read buffer=1 size=4MiB times=0;"
      "map buffer=1 size=4MiB times=30");
  EXPECT_EQ(load_of(commands, false).bytes, 4 << 20);
  EXPECT_DOUBLE_EQ(load_of(commands, false).operations, 10);
  EXPECT_DOUBLE_EQ(load_of(commands, true).operations, 40);
}

}  // namespace
}  // namespace clgate::program
