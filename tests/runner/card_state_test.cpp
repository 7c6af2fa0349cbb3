#include "runner/card_state.hpp"

#include <gmock/gmock.h>

#include "runner/fake_node.hpp"
#include "support/samples.hpp"

namespace clgate::runner {
namespace {

TEST(CardState, StandsBesideEachFailure) {
  model::DeviceResult result =
      samples::card({samples::contract("A.Good"), samples::contract("A.Bad", model::Verdict::fail)});
  FakeNode node;
  result.device.pci_address = node.gpus[0].address;
  node.gpus[0].state.counts["ecc_uncorrected"] = 2;
  node.xid(node.gpus[0], "13, before the run");
  node.xid(node.gpus[0], "48");
  node.xid(node.gpus[1], "79");
  add_card_state_to_failures(node, result, 1);
  EXPECT_THAT(result.checks[0].observation.facts, testing::IsEmpty());
  EXPECT_THAT(result.checks[1].observation.facts,
              testing::ElementsAre(testing::Pair(testing::_, "ecc_uncorrected 2"),
                                   testing::Pair(testing::_, "NVRM: Xid (PCI:0000:01:00): 48")));
}

}  // namespace
}  // namespace clgate::runner
