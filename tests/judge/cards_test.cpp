// Which devices are one card.

#include <gmock/gmock.h>

#include "model/card.hpp"

namespace clgate::model {
namespace {

using testing::ElementsAre;

DeviceInfo gpu(const std::string& address, const std::string& uuid, const std::string& platform = "Acme") {
  return {.key = platform + "_gpu", .selector = address, .platform = platform, .pci_address = address, .uuid = uuid};
}

TEST(Cards, AreMatchedByUuidHostAndAddress) {
  const Card card(gpu("1", "a"), "node1");
  EXPECT_EQ(likeness(card, {gpu("1", "a"), "Node1.east."}), Likeness::identical);
  EXPECT_EQ(likeness(card, {gpu("1", ""), "node1"}), Likeness::identical);
  EXPECT_EQ(likeness(card, {gpu("2", "a"), "node1"}), Likeness::moved);
  EXPECT_EQ(likeness(card, {gpu("1", "a"), "node2"}), Likeness::moved);
  EXPECT_EQ(likeness(card, {gpu("1", "b"), "node1"}), Likeness::replaced);
  EXPECT_EQ(likeness(card, {gpu("2", "b"), "node1"}), Likeness::same_model);
  EXPECT_EQ(likeness(card, {gpu("1", "b"), "node2"}), Likeness::none);
}

TEST(Cards, ThatTwoDriversOfferCountOnceAndArePairedByDriver) {
  const std::vector both{gpu("1", "a"), gpu("1", "x", "Mesa")};
  EXPECT_EQ(count_cards(both), 1U);
  EXPECT_EQ(count_cards({both[0], both[1], gpu("2", "b")}), 2U);
  EXPECT_THAT(pair_cards({both[0], both[1]}, {both[1], both[0]}), ElementsAre(1U, 0U));
  EXPECT_THAT(pair_cards({both[0]}, {both[1]}), ElementsAre(0U));
}

TEST(Cards, FollowTheirUuidAndAreNotPairedByGuess) {
  EXPECT_THAT(pair_cards({gpu("1", "a"), gpu("2", "b")}, {gpu("1", "b"), gpu("2", "a")}), ElementsAre(1U, 0U));
  EXPECT_THAT(pair_cards({gpu("3", "c")}, {gpu("1", "a"), gpu("2", "b")}), ElementsAre(std::nullopt));
}

}  // namespace
}  // namespace clgate::model
