// clgate deletes only what it wrote.

#include "os/own_files.hpp"

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

class OutputFolder : public CommandTest {
 protected:
  /// Leaves a reproducer, its sequence and traces.
  model::CheckResult fail_sequence() {
    EXPECT_TRUE(
        ends(clgate(std::string("run --trace --out out --filter ") + model::kFirstSequences, {"stale-map"}), 1));
    model::CheckResult failed = check(model::kFirstSequences, "out");
    EXPECT_THAT(failed.files, SizeIs(testing::Ge(2U)));
    return failed;
  }

  void pass() { EXPECT_TRUE(ends(clgate("run --out out" + kOnlySmall), 0)); }
};

TEST_F(OutputFolder, LosesWhatAnEarlierRunWroteUnlessItWasEdited) {
  const model::CheckResult failed = fail_sequence();
  EXPECT_TRUE(ends(clgate("run --out out --filter Mistyped"), 2));
  EXPECT_TRUE(ends(clgate("run --out out --checks out"), 2, {"name one folder"}));
  for (const std::string& file : failed.files) EXPECT_TRUE(exists(path("out/" + file))) << file;
  write("out/" + failed.reproducer, "reduced by hand");
  pass();
  EXPECT_EQ(read("out/" + failed.reproducer), "reduced by hand");
  for (const std::string& file : failed.files) EXPECT_FALSE(exists(path("out/" + file))) << file;
  EXPECT_FALSE(exists(path("out/logs")));
}

TEST_F(OutputFolder, LosesATraceOfAnySize) {
  create_directory(path("out"));
  os::OwnFiles(path("out")).write("large.trace", std::string(os::kLargestFile + 1, 'x'));
  ASSERT_TRUE(exists(path("out/large.trace")));
  pass();
  EXPECT_FALSE(exists(path("out/large.trace")));
}

TEST_F(OutputFolder, KeepsTheUsersFilesWhateverTheyAreCalled) {
  const std::vector<std::string> mine{"out/reproducer-1.c", "out/reproducer-2.seq", "out/reproducer-1 (copy).seq",
                                      "out/logs"};
  for (const std::string& file : mine) write(file, "mine");
  const model::CheckResult failed = fail_sequence();
  EXPECT_THAT(read("out/" + failed.reproducer), HasSubstr("int main"));
  for (const std::string& file : failed.files) EXPECT_NE(read("out/" + file), "mine");
  pass();
  for (const std::string& file : mine) EXPECT_EQ(read(file), "mine");
}

TEST_F(OutputFolder, KeepsALinkCalledLogsAndWhatLiesBehindIt) {
  write("elsewhere/device-manager/today.txt", "mine");
  create_directory(path("out"));
  create_directory_symlink(path("elsewhere"), path("out/logs"));
  fail_sequence();
  pass();
  EXPECT_EQ(read("out/logs/device-manager/today.txt"), "mine");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path("elsewhere")), {}), 1);
}

}  // namespace
}  // namespace clgate::test
