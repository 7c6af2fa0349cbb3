#include "script/script.hpp"

#include <gmock/gmock.h>

#include "model/pattern.hpp"
#include "script/shrinker.hpp"
#include "script/stores.hpp"
#include "script/writer.hpp"
#include "support/command.hpp"

namespace clgate::script {
namespace {

using testing::ElementsAre;

Term only_read(Term term) {
  term.is_only_read = true;
  return term;
}

class Shrinking : public testing::Test {
 protected:
  Shrinking() {
    for (const char* name : {"queue1", "buffer1", "buffer2", "host1"}) add(Role::make, name, {}, name);
  }

  void add(Role role, const std::string& function, std::vector<Term> arguments, const std::string& result = kStatus) {
    script.steps.push_back({script.steps.size() + 1, role, function, std::move(arguments), result});
  }

  void claim_bytes_of_buffer() {
    add(Role::command, "read", {variable("queue1"), only_read(variable("buffer1")), variable("host1")});
    add(Role::claim, "expect_bytes", {variable("host1"), array_of({}), number(0)});
  }

  /// The functions that are left, if the fault needs `needed`.
  std::vector<std::string> shrunk(const std::string& needed = "") const {
    const auto shows = [&](const Script& shorter) {
      return needed.empty() || std::ranges::count(shorter.steps, needed, &Step::function) > 0;
    };
    const Shrunk result = shrink(script, shows, [] { return true; });
    std::vector<std::string> functions;
    for (const Step& step : result.script.value_or(Script()).steps) functions.push_back(step.function);
    return functions;
  }

  Script script;
};

TEST_F(Shrinking, KeepsWhatTheClaimedBytesComeFromThoughTheFaultShowsWithoutIt) {
  add(Role::command, "fill 1", {variable("queue1"), variable("buffer1")});
  add(Role::command, "fill 2", {variable("queue1"), variable("buffer2")});
  add(Role::retain, "retain", {variable("buffer1")});
  add(Role::release, "release", {variable("buffer1")});
  claim_bytes_of_buffer();

  EXPECT_THAT(shrunk(), ElementsAre("queue1", "buffer1", "host1", "fill 1", "read", "expect_bytes"));
  EXPECT_THAT(shrunk("fill 2"),
              ElementsAre("queue1", "buffer1", "buffer2", "host1", "fill 1", "fill 2", "read", "expect_bytes"));
}

TEST_F(Shrinking, KeepsTheWaitOfABlockingCommandThatItDrops) {
  claim_bytes_of_buffer();
  const Step claim = script.steps.back();
  script.steps.pop_back();
  script.steps.back().function = "clEnqueueReadBuffer";
  add(Role::command, "blocking write", {variable("queue1"), variable("buffer2")});
  script.steps.back().blocks = true;
  add(claim.role, claim.function, claim.arguments);

  EXPECT_THAT(shrunk(), ElementsAre("queue1", "buffer1", "host1", "clEnqueueReadBuffer", "clFinish", "expect_bytes"));
}

TEST_F(Shrinking, NeverDropsACommandThatIsHeldBack) {
  add(Role::make, "user event", {}, "user_event1");
  add(Role::command, "held", {variable("queue1"), variable("buffer2"), variable("user_event1")});
  claim_bytes_of_buffer();

  EXPECT_THAT(shrunk(), testing::Contains("held"));
}

TEST_F(Shrinking, GivesNothingThatDidNotShowTheFaultOrThatHasAFlaw) {
  add(Role::command, "fill", {variable("queue1"), variable("buffer1")});
  claim_bytes_of_buffer();
  EXPECT_THAT(shrunk("a call that it lacks"), testing::IsEmpty());

  script.steps[4].flaw = "it cannot be written down";
  EXPECT_THAT(shrunk(), testing::IsEmpty());
}

TEST(Stores, GiveBackAnyPatternConstantOrBytes) {
  const std::vector<std::byte> before(5000);
  for (std::uint32_t seed = 0; seed < 64; ++seed) {
    std::vector<std::byte> now = before;
    model::Pattern{seed * 0x01234567U, seed * 5}.write(std::span(now).subspan(seed, 4000), std::uint64_t{seed} * 1021);
    std::fill_n(&now[4500], 100, std::byte{0xa4});
    now[4900] = std::byte{2};

    const std::vector<Step> steps = stores_for(variable("host1"), before, now);

    ASSERT_THAT(steps, testing::SizeIs(3)) << seed;
    EXPECT_EQ(steps[0].arguments[0].number, seed);
    EXPECT_TRUE(writes_pattern_with(steps[0], std::span(now).subspan(seed, 4000))) << seed;
    EXPECT_EQ(steps[1].function + steps[2].function, "memsetmemcpy");
  }
}

TEST(Writer, GivesAProgramThatBuildsWhateverTheNames) {
  const std::string hostile = "a\"b*/\n#error ?\?/\xff\\";
  const Term text{.kind = Term::Kind::text, .name = hostile};
  const Term device = variable(kDevices[1]);
  const Script script{Fault::claim,
                      {{1, Role::retain, "clRetainDevice", {device}, kStatus},
                       {2, Role::claim, "expect_number", {text, variable(kStatus), number(1), number(1)}}}};
  test::Sandbox sandbox;
  sandbox.write("hostile.c", program_of(script, {hostile, {hostile, hostile}, {hostile}}));

  const test::Finished built = sandbox.shell(test::build_command("hostile.c"));

  EXPECT_EQ(built.status, 0) << built;
}

}  // namespace
}  // namespace clgate::script
