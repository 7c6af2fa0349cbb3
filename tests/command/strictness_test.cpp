// A run is green only if it had something to compare its traits and rates with.

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

class Strictness : public CommandTest {
 protected:
  const std::string with_trait_ = kOnlySmall + ":Query.CountsFollow/Buffer";
};

TEST_F(Strictness, AMissingBaselineIsNoFaultOfTheDriverAndThePrintedCommandMendsIt) {
  const Finished first = clgate("run --baselines mistyped" + with_trait_);
  EXPECT_TRUE(
      ends(first, 2, {"no baseline of " + kKey + " in the folder mistyped", "cannot pass", "NO BASELINE: 1 passed"}));
  EXPECT_THAT(first.out, Not(HasSubstr("FAIL")));
  ASSERT_TRUE(ends(shell(model::first_line(first.out.substr(first.out.rfind("clgate baseline update")))), 0));
  EXPECT_TRUE(ends(clgate("run --baselines mistyped" + with_trait_), 0));
}

TEST_F(Strictness, ContractsAloneNeedNoBaselineAndAFailureIsRedWithoutOne) {
  EXPECT_TRUE(ends(clgate("run" + kOnlySmall), 0));
  EXPECT_TRUE(ends(clgate("run" + with_trait_, {"stale-map"}), 1));
}

TEST_F(Strictness, TheCommandLineOutranksTheVariableAndStrictOutranksAll) {
  const auto status = [&](const std::string& flags, const char* variable) {
    return clgate("run " + flags + with_trait_, {.variables = {{"CLGATE_STRICT", variable}}}).status;
  };
  EXPECT_EQ(status("", "0"), 0);
  EXPECT_EQ(status("--no-strict", "1"), 0);
  EXPECT_EQ(status("--strict", "0"), 2);
  EXPECT_EQ(status("--strict --no-strict", ""), 2);
}

TEST_F(Strictness, AReportSaysWhenOnlyTheBuildHasChanged) {
  const std::string options = " --icd driver" + kLibrary + with_trait_;
  build_driver("driver", "first");
  ASSERT_TRUE(ends(clgate("baseline update" + options), 0));
  EXPECT_THAT(clgate("run" + options).out, Not(HasSubstr("another build")));
  build_driver("driver", "second");
  EXPECT_TRUE(ends(clgate("run" + options), 0, {"same version, but another build"}));
}

TEST_F(Strictness, APreloadedLibraryIsPartOfTheDriver) {
  const auto fingerprint_with = [&](const char* source) {
    write("shim.c", source);
    return shell(
               "cc -shared -o shim.so shim.c && LD_PRELOAD=$PWD/shim.so ASAN_OPTIONS=verify_asan_link_order=0 clgate "
               "devices | grep fingerprint")
        .out;
  };
  EXPECT_EQ(fingerprint_with("int one;"), fingerprint_with("int one;"));
  EXPECT_NE(fingerprint_with("int one;"), fingerprint_with("int other = 2;"));
}

}  // namespace
}  // namespace clgate::test
