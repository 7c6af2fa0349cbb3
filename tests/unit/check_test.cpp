#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "check/cases.hpp"
#include "check/mismatch.hpp"
#include "check/registry.hpp"

namespace clgate::check {
namespace {

using model::Pattern;
using testing::HasSubstr;
using Data = std::vector<std::byte>;

constexpr Pattern kNow{.stream = 7, .round = 3};

Data data_of(Pattern pattern, std::size_t size = 256, std::uint64_t position = 0) {
  Data data(size);
  pattern.write(data, position);
  return data;
}

TEST(Pattern, IsTheSameAtEveryAlignmentAndSeesEveryWrongByte) {
  for (std::uint64_t position = 0; position < 5; ++position) {
    Data data = data_of(kNow, 71, position);
    EXPECT_TRUE(kNow.matches(data, position));
    for (std::size_t at = 0; at < data.size(); ++at) {
      EXPECT_EQ(data[at], kNow.at(position + at));
      data[at] ^= std::byte{0x80};
      EXPECT_FALSE(kNow.matches(data, position)) << at;
      data[at] ^= std::byte{0x80};
    }
  }
}

TEST(Pattern, HasNoZeroAndNoByteInCommonWithAnotherRound) {
  for (std::uint64_t position = 0; position < 256; ++position) {
    std::set<std::byte> values{std::byte{0}};
    for (std::uint32_t round = 0; round < 128; ++round) values.insert(Pattern{7, round}.at(position));
    EXPECT_EQ(values.size(), 129U);
  }
}

TEST(Pattern, DoesNotRepeatAtAnyPowerOfTwo) {
  for (const std::size_t shift : doubling(1, 4_GiB)) EXPECT_FALSE(kNow.matches(data_of(kNow), shift)) << shift;
}

/// The diagnosis of 256 bytes that hold `wrong` from offset 64 on.
Assertion diagnosis(const Data& wrong, std::size_t changed_end = 256) {
  const Data expected = data_of(kNow);
  Data actual = expected;
  std::ranges::copy(wrong, actual.begin() + 64);
  return diagnose({.actual = actual, .expected = expected, .changed_end = changed_end, .stream = 7, .rounds = 4});
}

TEST(Mismatch, SaysWhereAndHowMany) {
  EXPECT_THAT(diagnosis(Data(32)).failure.detail,
              HasSubstr("32 of 256 bytes differ, the first at offset 64 and the last at 95"));
}

TEST(Mismatch, SaysWhatTheBytesLookLike) {
  const std::vector<std::tuple<Assertion, std::string, std::string>> cases{
      {diagnosis(Data(32)), "data did not arrive", "zeros"},
      {diagnosis(data_of({7, 1}, 32, 64)), "data did not arrive", "stale"},
      {diagnosis({}), "data did not arrive", "late"},
      {diagnosis(data_of(kNow, 32, 56)), "data in the wrong place", "shifted by +8 bytes"},
      {diagnosis(Data(32, std::byte{0xee})), "data did not arrive", "match nothing"},
      {diagnosis(Data(32), 64), "bytes beyond the range changed", "0 to 64"}};
  for (const auto& [found, signature, words] : cases) {
    EXPECT_EQ(found.failure.signature, signature);
    EXPECT_THAT(found.failure.detail, HasSubstr(words));
  }
}

std::set<std::string> pairs_in(const auto& cases, Profile profile) {
  std::set<std::string> pairs;
  for (const auto& one : cases.list) {
    const Words words = one.words();
    for (std::size_t first = 0; first < words.size() && one.profile <= profile; ++first) {
      for (std::size_t second = 0; second < first; ++second) {
        pairs.insert(testing::PrintToString(std::tuple(first, words[first], second, words[second])));
      }
    }
  }
  return pairs;
}

TEST(Cases, PairwiseCoversEveryAllowedPairWithFewCases) {
  const auto allowed = [](std::size_t first, std::size_t second, std::size_t, std::size_t) { return first <= second; };
  const auto cases = combine(doubling(1, 8), doubling(1, 16), doubling(1, 4), doubling(1, 8)).where(allowed).pairwise();
  EXPECT_EQ(pairs_in(cases, Profile::standard), pairs_in(cases, Profile::deep));
  EXPECT_LT(std::ranges::count(cases.list, Profile::standard, &decltype(cases)::Case::profile),
            std::ssize(cases.list) / 4);
}

TEST(Cases, NamesSpellOutTheParametersInOrder) {
  const auto cases = combine(every<Profile>(), std::array{std::size_t{4097}, 64_MiB});
  const auto id_of = [](const auto& one) { return info_of_case({.id = "A.B"}, one.words(), one.profile, 0).id; };
  ASSERT_EQ(cases.list.size(), 6U);
  EXPECT_EQ(id_of(cases.list[1]), "A.B/quick_64MiB");
  EXPECT_EQ(id_of(cases.list[4]), "A.B/deep_4097B");
  EXPECT_EQ(cases.list[4].param, std::tuple(Profile::deep, std::size_t{4097}));
}

}  // namespace
}  // namespace clgate::check
