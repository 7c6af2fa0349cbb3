#include "runner/card_state.hpp"

#include <gmock/gmock.h>

#include "runner/fake_workers.hpp"
#include "support/samples.hpp"

namespace clgate::runner {
namespace {

class Inspector : public FakeWorkers {
  WorkerEnd run(const protocol::Job&, const OnMessage& on_message, const Deadlines&) override {
    protocol::Message message{.inspected = model::CardState{.counts = {{"ecc_uncorrected", 2}, {"aer_fatal", 0}},
                                                            .log = {{{5, "before the run"}, {20, "Xid 48"}}}}};
    on_message(message);
    return {.was_done = true};
  }
};

TEST(CardState, StandsBesideEachFailure) {
  Inspector workers;
  model::DeviceResult result =
      samples::card({samples::contract("A.Good"), samples::contract("A.Bad", model::Verdict::fail)});
  add_card_state_to_failures(workers, result, 10);
  EXPECT_THAT(result.checks[0].observation.facts, testing::IsEmpty());
  EXPECT_THAT(result.checks[1].observation.facts, testing::ElementsAre(testing::Pair(testing::_, "ecc_uncorrected 2"),
                                                                       testing::Pair(testing::_, "Xid 48")));
}

}  // namespace
}  // namespace clgate::runner
