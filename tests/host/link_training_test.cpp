#include "host/link.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace clgate::host {
namespace {

using model::Link;

constexpr Link kBest{5, 16};

std::optional<Link> fastest_of(const std::vector<std::optional<Link>>& readings, std::size_t& taken) {
  return fastest_link([&] { return readings.at(taken++); }, kBest, static_cast<int>(readings.size()));
}

TEST(LinkShortfall, NamesWhatTrainedDown) {
  EXPECT_EQ(link_shortfall({5, 16}, kBest), "");
  EXPECT_EQ(link_shortfall({4, 16}, kBest), "speed");
  EXPECT_EQ(link_shortfall({5, 8}, kBest), "width");
  EXPECT_EQ(link_shortfall({3, 4}, kBest), "speed and width");
}

TEST(LinkShortfall, MoreSpeedDoesNotExcuseLostLanes) { EXPECT_EQ(link_shortfall({6, 8}, kBest), "width"); }

TEST(LinkToExpect, FewerLanesAreMissedOnlyInAVisibleSlotOrBesideATwin) {
  const auto shortfall = [](const Link& actual, bool is_slot_in_sight, std::optional<Link> twin = {}) {
    return link_shortfall(actual, link_to_expect(actual, kBest, is_slot_in_sight, twin));
  };
  EXPECT_EQ(shortfall({5, 8}, true), "width");
  EXPECT_EQ(shortfall({5, 8}, false), "");
  EXPECT_EQ(shortfall({5, 8}, false, Link{1, 8}), "");
  EXPECT_EQ(shortfall({5, 8}, false, Link{1, 16}), "width");
  EXPECT_EQ(shortfall({3, 8}, false), "speed");
}

TEST(FastestLink, WaitsForAnIdleLinkToWakeAndThenStops) {
  std::size_t taken = 0;
  EXPECT_EQ(fastest_of({Link{1, 16}, std::nullopt, kBest, Link{1, 16}}, taken), kBest);
  EXPECT_EQ(taken, 3U);
}

TEST(FastestLink, KeepsTheFastestReadingOfALinkThatTrainedDown) {
  std::size_t taken = 0;
  EXPECT_EQ(fastest_of({Link{1, 16}, Link{4, 16}, Link{2, 16}}, taken), (Link{4, 16}));
}

TEST(FastestLink, IsAbsentIfNothingCouldBeRead) {
  std::size_t taken = 0;
  EXPECT_EQ(fastest_of({std::nullopt, std::nullopt}, taken), std::nullopt);
}

}  // namespace
}  // namespace clgate::host
