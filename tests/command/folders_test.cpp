// Folders of results and reports: nothing in them is passed over, and nothing old or cut short reads as green.

#include "command/fixture.hpp"
#include "model/results_file.hpp"
#include "support/samples.hpp"

namespace clgate::test {
namespace {

namespace fs = std::filesystem;

class Folders : public CommandTest {
 protected:
  void write_host(const os::Path& folder, const std::vector<model::CheckResult>& checks,
                  const std::vector<model::Problem>& problems = {}) const {
    model::Results made = samples::results(checks);
    made.runs[0].host = folder.filename();
    made.runs[0].problems = problems;
    fs::create_directories(path(folder));
    samples::write_results(path(folder) / "results.json", made);
  }

  const model::CheckResult passed = samples::contract(kSmall);
  const model::Problem cut_short{"Run.Finished", Verdict::error, "the run was stopped by SIGTERM"};
};

TEST_F(Folders, HostBehindALinkIsMergedOnce) {
  write_host("fleet/a", {passed});
  write_host("elsewhere/b", {passed}, {cut_short});
  fs::create_symlink("../elsewhere/b", path("fleet/b"));
  fs::create_symlink(".", path("fleet/loop"));

  EXPECT_TRUE(ends(clgate("report fleet --out merged"), 1, {"stopped by SIGTERM"}));
  EXPECT_THAT(results("merged").runs, SizeIs(2));
}

TEST_F(Folders, UnreadableHostIsNamedAndTheOthersAreMerged) {
  write_host("fleet/a", {passed});
  write_host("fleet/b", {passed});
  const std::string user = unprivileged_clgate();
  fs::permissions(path("fleet/b"), fs::perms::none);

  EXPECT_TRUE(ends(shell(user + "report fleet --out merged"), 2, {"fleet/b/results.json: Permission denied"}));
  EXPECT_EQ(results("merged").runs.at(0).host, "a");
  EXPECT_TRUE(ends(shell(user + "compare fleet fleet"), 2, {"fleet/b/results.json: Permission denied"}));
  fs::permissions(path("fleet/b"), fs::perms::owner_all);
}

TEST_F(Folders, CompareAndReportThatFailLeaveNoEarlierGreen) {
  write_host("good", {passed});
  write("cut/results.json", "{\"format\": 1,");
  fs::create_directory(path("empty"));
  for (const std::string bad : {"cut", "empty"}) {
    ASSERT_TRUE(ends(clgate("compare good good --out clgate-results"), 0));
    EXPECT_TRUE(ends(clgate("compare good " + bad + " --out clgate-results"), 2, {bad}));
    expect_red_reports();
  }

  ASSERT_TRUE(ends(clgate("report good --out merged"), 0));
  EXPECT_TRUE(ends(clgate("report good --out merged --expect-hosts missing.txt"), 2, {"missing.txt"}));
  for (const char* name : {"results.json", "junit.xml", "summary.md", "report.html"})
    EXPECT_FALSE(fs::exists(path("merged") / name));

  EXPECT_TRUE(ends(clgate("report good --out good --expect-hosts missing.txt"), 2));
  EXPECT_THAT(results("good").runs, SizeIs(1));
}

TEST_F(Folders, CompareSaysWhatWasNotCompared) {
  write_host("whole", {passed, samples::contract(kLarge)});
  write_host("part", {passed});
  write_host("stopped", {passed}, {cut_short});
  for (const auto& [sides, words] :
       {std::pair{"stopped/results.json whole/results.json", "the old results may be incomplete"},
        {"whole/results.json part/results.json", "1 check of the old results is not in the new ones"}}) {
    EXPECT_TRUE(ends(clgate(std::string("compare --no-strict ") + sides), 0, {words}));
    EXPECT_TRUE(ends(clgate(std::string("compare ") + sides), 1, {words}));
  }
}

TEST_F(Folders, MissingTemporaryFolderIsNamed) {
  EXPECT_TRUE(ends(clgate("run", {.variables = {{"TMPDIR", "/missing"}}}), 2, {"/missing", "TMPDIR"}));
  expect_red_reports();
}

TEST_F(Folders, AnswerThatCannotBeWrittenIsAnError) {
  for (const std::string command : {"list", "devices --json"})
    EXPECT_TRUE(ends(clgate(command + " >/dev/full"), 2, {"standard output: No space left"}));
}

/// On a real file system of 64 KiB at disk/, which lasts for one script.
class FullDisk : public Folders {
 protected:
  void SetUp() override {
    fs::create_directory(path("disk"));
    if (const Finished trial = on_small_disk("true"); trial.status != 0)
      GTEST_SKIP() << "this user cannot mount a tmpfs: " << trial.err;
  }

  /// What the disk then holds is copied to kept/.
  Finished on_small_disk(const std::string& script) {
    write("script.sh",
          "mount -t tmpfs -o size=64k none disk || exit\n" + script + "\nstatus=$?; cp -r disk/. kept; exit $status");
    return shell("unshare --map-root-user --mount sh script.sh");
  }
};

TEST_F(FullDisk, DamagesNoBaseline) {
  write_host("small", {passed});
  write_host("large", {samples::trait("Allocation.Moment/Default_Write", std::string(200'000, 'x'), "")});
  ASSERT_TRUE(ends(clgate("baseline update --from small"), 0));
  for (const std::string fill : {"", "cat /dev/zero >disk/filler; "}) {
    EXPECT_TRUE(ends(on_small_disk("cp -r baselines disk; " + fill +
                                   "clgate baseline update --from large --baselines disk/baselines"),
                     2, {"clgate: cannot write", "No space left"}));
    EXPECT_TRUE(ends(shell("diff -r baselines kept/baselines"), 0));
  }
}

TEST_F(FullDisk, IsFoundBeforeTheRun) {
  install_broken_driver();
  EXPECT_TRUE(ends(on_small_disk("cat /dev/zero >disk/filler; clgate run --out disk/out"), 2,
                   {"cannot write in the folder disk/out: No space left"}));
  EXPECT_FALSE(fs::exists(path("driver-was-loaded")));
}

TEST_F(FullDisk, AtTheEndLeavesRedReportsAndPrintsTheVerdicts) {
  std::vector<model::CheckResult> many(2000, passed);
  for (std::size_t index = 0; index < many.size(); ++index) many[index].info.id += std::to_string(index);
  write_host("large", many);

  EXPECT_TRUE(ends(on_small_disk("clgate compare large large --out disk/out"), 2, {"PASSED", "No space left"}));

  fs::rename(path("kept/out"), path("clgate-results"));
  expect_red_reports();
  EXPECT_THAT(read("clgate-results/summary.md"), HasSubstr("its reports could not be written"));
}

}  // namespace
}  // namespace clgate::test
