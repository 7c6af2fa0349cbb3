#include "runner/deal.hpp"

#include <gmock/gmock.h>

#include "support/samples.hpp"

namespace clgate::runner {
namespace {

std::vector<model::CheckInfo> many_checks() {
  std::vector<model::CheckInfo> checks;
  checks.reserve(1080);
  for (int index = 0; index < 1000; ++index)
    checks.push_back({.id = fmt::format("Data{}.Arrives/{}", index % 3, index)});
  for (int index = 0; index < 80; ++index) {
    checks.push_back(
        {.id = fmt::format("Rate{}.Holds/{}", index % 8, index), .kind = model::Kind::rate, .per_host = true});
  }
  return checks;
}

TEST(Deal, GivesEachCheckToOneShardAndKeepsCurvesWhole) {
  for (const int count : {1, 4, 7, 2000}) {
    std::vector<model::CheckInfo> all;
    std::map<std::string, std::set<int>> shards_of_curves;
    for (int index = 1; index <= count; index += count == 2000 ? 1999 : 1) {
      model::Shard shard{index, count};
      for (const model::CheckInfo& check : deal(many_checks(), shard)) {
        all.push_back(check);
        if (check.per_host) shards_of_curves[std::string(model::suite_of(check.id))].insert(index);
      }
    }
    EXPECT_THAT(shards_of_curves, testing::Each(testing::Pair(testing::_, testing::SizeIs(1))));
    if (count == 2000) continue;
    std::vector<model::CheckInfo> expected = many_checks();
    for (auto* checks : {&all, &expected}) std::ranges::sort(*checks, {}, &model::CheckInfo::id);
    EXPECT_EQ(all, expected);
  }
}

TEST(Deal, ThePlanTellsSelectionsApart) {
  std::array<model::Shard, 3> shards{{{1, 4}, {2, 4}, {1, 4}}};
  std::vector<model::CheckInfo> checks = many_checks();
  const std::size_t first = deal(checks, shards[0]).size();
  EXPECT_NEAR(static_cast<double>(deal(checks, shards[1]).size()), static_cast<double>(first), 2);
  checks.pop_back();
  deal(checks, shards[2]);
  EXPECT_EQ(shards[0].plan, shards[1].plan);
  EXPECT_NE(shards[0].plan, shards[2].plan);
}

}  // namespace
}  // namespace clgate::runner
