#include "protocol/call_board.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace clgate::protocol {
namespace {

TEST(CallBoard, KnowsTheCallInProgressAndTheLast) {
  CallBoard board;
  const Call long_name(std::string(100, 'x'));
  const Call finish("clFinish");
  board.enter(long_name);
  board.leave(long_name);
  board.enter(finish);
  EXPECT_EQ(board.call(), "clFinish");
  board.leave(finish);
  EXPECT_EQ(board.call(), "");
  EXPECT_EQ(board.last_call().name(), "clFinish");
}

TEST(CallBoard, DoesNotBlameACallOfAnotherThreadThatHasReturned) {
  CallBoard board;
  const Call stuck("clEnqueueMapBuffer");
  const Call other("clSetUserEventStatus");
  board.enter(stuck);
  board.enter(other);
  EXPECT_EQ(board.call(), "clSetUserEventStatus");
  board.leave(other);
  EXPECT_EQ(board.call(), "clEnqueueMapBuffer");
  EXPECT_EQ(board.last_call().name(), "clEnqueueMapBuffer");
}

TEST(CallBoard, OutlastsMoreThreadsThanItHasRoomFor) {
  CallBoard board;
  const std::vector calls(100, Call("clFinish"));
  for (const Call& call : calls) board.enter(call);
  EXPECT_EQ(board.call(), "clFinish");
  for (const Call& call : calls) board.leave(call);
  EXPECT_EQ(board.call(), "");
  EXPECT_EQ(board.calls(), 100U);
}

}  // namespace
}  // namespace clgate::protocol
