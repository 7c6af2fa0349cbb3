#include "protocol/call_board.hpp"

#include <gtest/gtest.h>

namespace clgate::protocol {
namespace {

TEST(CallBoard, KnowsTheCallInProgressAndTheLast) {
  CallBoard board;
  board.enter(Call(std::string(100, 'x')));
  board.leave();
  board.enter(Call("clFinish"));
  EXPECT_EQ(board.call(), "clFinish");
  board.leave();
  EXPECT_EQ(board.call(), "");
  EXPECT_EQ(board.last_call().name(), "clFinish");
}

}  // namespace
}  // namespace clgate::protocol
