#include "protocol/call_board.hpp"

#include <gtest/gtest.h>

namespace clgate::protocol {
namespace {

TEST(CallBoard, KnowsTheCallInProgressAndTheLast) {
  CallBoard board;
  board.enter(std::string(100, 'x').c_str());
  board.leave();
  board.enter("clFinish");
  EXPECT_EQ(board.call(), "clFinish");
  board.leave();
  EXPECT_EQ(board.call(), "");
  EXPECT_EQ(board.last_call(), "clFinish");
}

}  // namespace
}  // namespace clgate::protocol
