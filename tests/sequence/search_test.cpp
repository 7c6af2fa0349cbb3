#include <gmock/gmock.h>

#include "os/error.hpp"
#include "sequence/describe.hpp"
#include "sequence/fake_driver.hpp"
#include "sequence/generator.hpp"
#include "sequence/rules.hpp"
#include "sequence/shrinker.hpp"
#include "sequence/text.hpp"

namespace clgate::sequence {
namespace {

const Capabilities kTwoDevices{.devices = 2, .largest_buffer = Size{3} << 20, .out_of_order = true};

std::optional<Sequence> first_failure(Bug bug, const Capabilities& capabilities, std::uint64_t sequences) {
  for (std::uint64_t index = 0; index < sequences; ++index) {
    Sequence sequence = generate(1, index, capabilities);
    if (run_on_fake(sequence, capabilities, bug)) return sequence;
  }
  return std::nullopt;
}

TEST(Search, CorrectButAwkwardDriverNeverFails) {
  const auto failing = first_failure(Bug::none, kTwoDevices, 600);
  EXPECT_FALSE(failing) << to_text(*failing);
}

class PlantedBug : public testing::TestWithParam<int> {};

TEST_P(PlantedBug, IsFoundAndShrunkToSixCommands) {
  const auto bug = static_cast<Bug>(GetParam());
  const auto failing = first_failure(bug, kTwoDevices, 300);
  ASSERT_TRUE(failing);

  int runs = 0;
  const auto fails = [&](const Sequence& sequence) {
    return ++runs, run_on_fake(sequence, kTwoDevices, bug).has_value();
  };
  const Sequence small = shrink(*failing, kTwoDevices, fails, Deadline::max());

  RecordProperty("runs", runs);
  RecordProperty("shrunk", to_text(small));
  EXPECT_LE(small.commands.size(), 6) << to_text(small);
  EXPECT_TRUE(run_on_fake(small, kTwoDevices, bug));
  EXPECT_FALSE(run_on_fake(small, kTwoDevices, Bug::none));
}

INSTANTIATE_TEST_SUITE_P(Search, PlantedBug, testing::Range(1, static_cast<int>(names_of(Bug{}).size())),
                         [](const auto& bug) { return names_of(Bug{})[bug.param]; });

TEST(Search, OneBugHasOneSignature) {
  const auto fails = [](const Sequence& sequence) {
    return run_on_fake(sequence, kTwoDevices, Bug::overruns_unaligned_target).has_value();
  };
  std::set<std::string> signatures;
  for (std::uint64_t index = 0; index < 15; ++index) {
    const Sequence sequence = generate(2, index, kTwoDevices);
    if (fails(sequence)) signatures.insert(signature_of(shrink(sequence, kTwoDevices, fails, Deadline::max())));
  }
  EXPECT_THAT(signatures, testing::ElementsAre("create; read+unaligned-host"));
}

TEST(Search, ShrinkingStopsAtTheDeadline) {
  const Sequence sequence = generate(1, 0, kTwoDevices);
  EXPECT_EQ(shrink(
                sequence, kTwoDevices, [](const Sequence&) { return true; }, Deadline::min()),
            sequence);
}

TEST(Search, LeavingOutAFeatureHidesItsBug) {
  Capabilities capabilities = kTwoDevices;
  capabilities.left_out = {"read+unaligned-host", "large"};
  EXPECT_FALSE(first_failure(Bug::overruns_unaligned_target, capabilities, 100));
  capabilities.left_out = {"fill+sideways"};
  EXPECT_THROW(generate(1, 0, capabilities), Error);
}

TEST(Generator, UsesEveryFeatureAndSize) {
  const Capabilities buffers{.devices = 2, .out_of_order = true};
  const Capabilities all_objects{.kinds = any_device().kinds, .migrates_svm = true};
  Features seen = feature_names();
  std::erase_if(seen, [](std::string_view feature) { return can_have(std::string(feature), true); });
  seen.insert({kFarOffset, kConcurrentSubBuffers, kFinishAfterFlush, kMapBehindUnmap, kSvmBehindFree});
  Size largest = 0;
  for (std::uint64_t index = 255; index < 8192; index += index < 400 ? 1 : 512 - (index + 257) % 512) {
    for (const Capabilities& capabilities : {buffers, all_objects}) {
      const Sequence sequence = generate(1, index, capabilities);
      Rules rules(capabilities, sequence.queues);
      for (const CommandSpec& command : sequence.commands) {
        seen.merge(rules.features(command));
        largest = std::max(largest, command.size);
        ASSERT_TRUE(rules.admit(command));
      }
    }
  }
  EXPECT_EQ(seen, feature_names());
  EXPECT_GE(largest, Size{64} << 20);
}

TEST(Generator, SeedMeansTheSameEverywhere) {
  std::uint32_t digest = 0;
  for (std::uint64_t index = 0; index < 32; ++index) {
    for (const char letter : to_text(generate(1, index, kTwoDevices))) digest = digest * 31 + letter;
  }
  EXPECT_EQ(digest, 544789377U) << "only a deliberate change to the generator may change this";
  EXPECT_NE(generate(1, 0, kTwoDevices), generate(2, 0, kTwoDevices));
}

TEST(Text, RoundTrips) {
  for (std::uint64_t index = 0; index < 50; ++index) {
    const Sequence sequence = generate(3, index, kTwoDevices);
    EXPECT_EQ(from_text(to_text(sequence)), sequence);
  }
}

TEST(Text, RejectsNonsense) {
  for (const char* text : {"jump", "read size", "read size=-1", "read event=2", "map mode=x", "read id=4294967296"}) {
    EXPECT_THROW(from_text(text), Error) << text;
  }
}

}  // namespace
}  // namespace clgate::sequence
