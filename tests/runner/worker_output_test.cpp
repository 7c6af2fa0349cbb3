#include "runner/worker_output.hpp"

#include <gmock/gmock.h>

#include "protocol/messages.hpp"

namespace clgate::runner {
namespace {

TEST(WorkerOutput, PartsChecksWhereverTheStreamIsCut) {
  const std::string stream = std::string("first\n").append(protocol::kEndOfOutput).append("second");
  for (std::size_t cut = 0; cut <= stream.size(); ++cut) {
    WorkerOutput output;
    output.feed(stream.substr(0, cut));
    output.feed(stream.substr(cut));
    EXPECT_EQ(output.tail(), "first\nsecond");
    EXPECT_EQ(output.take(), "first\n");
    EXPECT_EQ(output.take(), "second");
  }
}

TEST(WorkerOutput, KeepsBothEndsOfAFloodAndSaysWhatIsLeftOut) {
  WorkerOutput output;
  output.feed("start");
  for (int piece = 0; piece < 40; ++piece) output.feed(std::string(1 << 20, 'x'));
  output.feed("end");
  const std::string kept = output.take();
  EXPECT_LT(kept.size(), (8U << 20) + 100);
  EXPECT_TRUE(kept.starts_with("startx") && kept.ends_with("xend"));
  EXPECT_NE(kept.find("[clgate] 33554440 bytes are left out here"), std::string::npos);
}

}  // namespace
}  // namespace clgate::runner
