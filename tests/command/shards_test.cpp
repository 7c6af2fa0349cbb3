#include "command/fixture.hpp"

namespace clgate::test {
namespace {

class Shards : public CommandTest {
 protected:
  static constexpr const char* kChecks =
      "run --no-strict --profile quick --filter 'Visibility.Map*:SubBuffer.*' --no-timing";

  void run_shards(const std::string& folder, const Setting& setting = {}) {
    for (const std::string index : {"1", "2", "3", "4"})
      clgate(std::string(kChecks).append(" --shard ").append(index).append("/4 --out ").append(folder).append("/") +=
             index,
             setting);
  }

  std::map<std::string, Verdict> verdicts_in(const std::string& out) const {
    std::map<std::string, Verdict> verdicts;
    for (const model::CheckResult& check : device(out).checks) verdicts[check.info.id] = check.judgement.verdict;
    return verdicts;
  }

  void move_to_host(const std::string& out, const std::string& host) {
    model::Results moved = results(out);
    moved.runs[0].host = host;
    samples::write_results(path(out) / "results.json", moved);
  }
};

TEST_F(Shards, TogetherGiveTheVerdictsOfOneRun) {
  const Setting faulty{"stale-map"};
  EXPECT_TRUE(ends(clgate(kChecks, faulty), 1));
  run_shards("parts", faulty);
  move_to_host("parts/2", "elsewhere");
  EXPECT_TRUE(ends(clgate("report parts --out whole"), 1));
  EXPECT_THAT(results("whole").runs, SizeIs(1));
  EXPECT_EQ(verdicts_in("whole"), verdicts_in("clgate-results"));
  EXPECT_TRUE(ends(validate("results-1", "parts/1/results.json"), 0));
}

TEST_F(Shards, CompareWithThemselvesAndWithOneRunAndFailIfOneIsMissing) {
  EXPECT_TRUE(ends(clgate(kChecks), 0));
  run_shards("parts");
  for (const char* sides : {"parts parts", "clgate-results parts", "parts clgate-results"})
    EXPECT_TRUE(ends(clgate(std::string("compare --strict ") + sides), 0));
  remove_all(path("parts/3"));
  for (const char* command :
       {"report parts --out whole", "compare clgate-results parts", "compare parts clgate-results"})
    EXPECT_TRUE(ends(clgate(command), 1, {"no results of the shard 3/4"}));
  EXPECT_THAT(clgate("report parts --out whole").out, testing::Not(testing::HasSubstr("To record a baseline")));
}

TEST_F(Shards, OfDifferentSelectionsDoNotMakeUpForEachOther) {
  clgate("run --shard 1/2 --out parts/1" + kBoth);
  clgate("run --shard 2/2 --out parts/2 --filter 'Visibility.MapShowsKernelWrites/Default_Whole*'");
  EXPECT_TRUE(ends(clgate("report parts --out whole"), 1, {"Run.Shards"}));
}

TEST_F(Shards, OfDifferentBuildsDoNotMakeUpForEachOther) {
  const auto run = [&](const std::string& index, const char* build) {
    build_driver("driver", build);
    ASSERT_TRUE(ends(
        clgate(fmt::format("run --icd driver{0} --shard {1}/2 --out parts/{1} --filter Flags.InvalidSizeIsRefused:{2}",
                           kLibrary, index, kSmall)),
        0));
  };
  run("1", "first");
  run("2", "second");
  EXPECT_TRUE(ends(clgate("report parts --out whole"), 1, {"Run.Shards", "same build"}));
  run("2", "first");
  EXPECT_TRUE(ends(clgate("report parts --out whole"), 0));
}

TEST_F(Shards, WithNoBaselineAreNotGreenAloneOrTogether) {
  for (const char* index : {"1", "2"})
    clgate(fmt::format("run --shard {0}/2 --out parts/{0} --filter Query.CountsFollow/Buffer:{1}", index, kSmall));
  EXPECT_TRUE(ends(clgate("report parts --out whole"), 2, {"there is no baseline", "clgate baseline update"}));
}

TEST_F(Shards, AreExportedForEachNight) {
  for (int night = 1; night <= 3; ++night) {
    for (int index = 1; index <= 2; ++index) {
      model::HostRun run =
          samples::run("node1", {samples::card({samples::rate("read", index * samples::kMiB, 10 * night + index)})});
      run.started = fmt::format("2026-01-0{}T0{}:00:00Z", night, index);
      run.options.selection.shard = {index, 2, "plan"};
      const os::Path folder = path(fmt::format("nights/{}/{}", index, night));
      create_directories(folder);
      samples::write_results(folder / "results.json", {{run}});
    }
  }
  const Finished exported = clgate("export nights --format csv");
  EXPECT_TRUE(ends(exported, 0, {",11,12\n", ",21,22\n", ",31,32\n"}));
  EXPECT_EQ(std::ranges::count(exported.out, '\n'), 4);
}

TEST_F(Shards, CountFromOne) {
  for (const char* shard : {"0/4", "5/4", "2", "a/b"})
    EXPECT_TRUE(ends(clgate(std::string("run --shard ") + shard), 2, {"expected I/N"}));
}

}  // namespace
}  // namespace clgate::test
