// Each command and option, and the faults that the gate must turn red on.

#include "command/fixture.hpp"
#include "model/version.hpp"

namespace clgate::test {
namespace {

namespace fs = std::filesystem;

const std::string kMoment = "Allocation.Moment/Default_Write";
const std::string kRead = "BusLimit.Read/Pageable_4MiB";

/// Its failure under "lost-unmap" is the same each time, where a stale map shows whatever the heap held.
const std::string kUnmap = "Visibility.UnmapShowsHostWrites/Default_Whole_64KiB";

using Usage = CommandTest;

TEST_F(Usage, EachCommandHasHelp) {
  for (const std::string command : {"devices", "list", "describe", "run", "baseline update", "baseline show",
                                    "baseline check", "compare", "report", "explore"}) {
    EXPECT_TRUE(ends(clgate("--help"), 0, {"  " + command + " "}));
    EXPECT_TRUE(ends(clgate(command + " --help"), 0, {"Usage: clgate " + command, "Options:"}));
  }
  EXPECT_EQ(clgate("--version").out, "clgate " + std::string(model::version()) + "\n");
  EXPECT_FALSE(fs::exists(path("clgate-results")));
}

TEST_F(Usage, MistakesExit2AndNameTheChoices) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> cases{
      {"", {"a command is needed", "baseline update"}},
      {"rnu", {"rnu", "describe"}},
      {"baseline updaet", {"updaet", "baseline show"}},
      {"run --stirct", {"--stirct", "--strict"}},
      {"run --profile quik", {"quik", "quick, standard, deep"}},
      {"run --device gpu", {"--device gpu", kKey}},
      {"run --device cpu --device nvidia", {"--device nvidia", kKey}},
      {"run --filter Visibilty", {"Visibilty", ", Visibility"}},
      {"run --filter Allocation.Momnet", {"Allocation.Moment"}},
      {"run --exclude Allocation.Moment/Nothing", {"--exclude", kMoment}},
      {"run --filter Link --exclude Link", {"left out by --exclude"}},
      {"run --filter --strict", {"--filter"}},
      {"run --filter ''", {"--filter", "empty"}},
      {"run --tolerance ten", {"--tolerance ten", "10%"}},
      {"run --tolerance 100", {"below 100"}},
      {"run --timeout 0", {"above 0"}},
      {"run --bus-limit nan", {"above 0"}},
      {"run --seed 1 --seed 2", {"more than once"}},
      {"run --expect-devices=-1", {"whole number"}},
      {"run --icd ./missing.so", {"--icd ./missing.so"}},
      {"run --icd missing.icd", {"--icd missing.icd"}},
      {"run Visibility", {"unexpected argument Visibility"}},
      {"baseline show", {"holds no baseline", "baseline update"}},
      {"baseline update --from missing.json", {"missing.json"}},
      {"report --out out", {"results.json"}}};
  for (const auto& [arguments, phrases] : cases) EXPECT_TRUE(ends(clgate(arguments), 2, phrases)) << arguments;
}

TEST_F(Usage, VariablesStandInForOptionsAndYieldToThem) {
  const Setting setting{.variables = {{"CLGATE_FILTER", "Link.SpeedAndWidth"},
                                      {"CLGATE_DEVICE", "CPU,portable"},
                                      {"CLGATE_OUT", "there"},
                                      {"CLGATE_SEED", "5"},
                                      {"CLGATE_EXHAUST_MEMORY", "yes"},
                                      {"GTEST_FILTER", "Nothing"}}};
  EXPECT_TRUE(ends(clgate("run --seed 9 --tolerance 10%", setting), 3, {"NOTHING JUDGED"}));
  model::Options recorded = results("there").runs.at(0).options;
  EXPECT_TRUE(std::exchange(recorded.execution.environment, {}).contains("OCL_ICD_VENDORS"));
  EXPECT_EQ(recorded,
            (model::Options{
                .selection = {.devices = {"CPU", "portable"}, .filter = "Link.SpeedAndWidth", .exhaust_memory = true},
                .execution = {.seed = 9},
                .judging = {.strict = true, .tolerance_percent = 10},
                .out = "there"}));
  EXPECT_TRUE(ends(clgate("run", {.variables = {{"CLGATE_STRICT", "maybe"}}}), 2, {"CLGATE_STRICT maybe"}));
}

using Commands = CommandTest;

TEST_F(Commands, DevicesShowsKeyCeilingAndBaseline) {
  EXPECT_TRUE(ends(clgate("devices"), 0, {kKey, "libpocl", "ceiling", "not found"}));
  write(kBaselineFile, R"({"format": 1, "key": ")" + kKey + "\"}");
  EXPECT_TRUE(ends(shell("clgate devices --json | /usr/bin/python3 -m json.tool"), 0, {"\"baseline_found\": true"}));
}

TEST_F(Commands, ListAndIcdTouchNoOtherDriver) {
  install_broken_driver();
  const Finished listed = clgate("list --filter Allocation");
  EXPECT_TRUE(ends(listed, 0, {kMoment, "trait", "at first use"}));
  EXPECT_THAT(listed.out, Not(HasSubstr("Visibility")));
  EXPECT_TRUE(ends(clgate("devices --icd \"$(cat .vendors/pocl.icd)\""), 0, {kKey}));
  EXPECT_FALSE(fs::exists(path("driver-was-loaded")));
}

TEST_F(Commands, DescribeNeedsNoBaseline) {
  write(kBaselineFile, "damaged");
  EXPECT_TRUE(ends(clgate("describe --out described --filter " + kMoment + ":" + kSmall), 0, {"first use"}));
  EXPECT_THAT(results("described").runs.at(0).notes, testing::Contains(HasSubstr("it cannot be read")));
  EXPECT_THAT(device("described").checks, SizeIs(1));
}

TEST_F(Commands, GreenRunWritesReportsThatReportMakesAgain) {
  EXPECT_TRUE(ends(clgate("run --no-strict" + kBoth + ":" + kMoment), 0, {"PASSED", "no baseline"}));
  EXPECT_EQ(xpath("concat(/testsuites/@tests, /testsuites/@failures, /testsuites/@errors)"), "300");
  EXPECT_EQ(xpath("count(/testsuites/testsuite/testcase[@name][@classname][@time])"), "3");
  EXPECT_EQ(xpath("string(//testcase[skipped/@message]/@name)"), kMoment);
  EXPECT_TRUE(ends(validate("results-1", "clgate-results/results.json"), 0));

  EXPECT_TRUE(ends(clgate("report clgate-results/results.json --out again"), 0));
  EXPECT_EQ(read("again/junit.xml"), read("clgate-results/junit.xml"));
}

TEST_F(Commands, RerunLineRunsTheSameFailureAgain) {
  const Setting lost{"lost-unmap:min=64K"};
  const Finished run = clgate("run --seed 5 --baselines \"it's here\"" + kOnlySmall + ":" + kUnmap, lost);
  const model::CheckResult failed = check(kUnmap);
  ASSERT_TRUE(ends(run, 1, {"rerun: " + failed.rerun}));
  EXPECT_EQ(xpath("concat(/testsuites/@tests, /testsuites/@failures, /testsuites/@errors)"), "210");
  EXPECT_EQ(xpath("string(//testcase[failure/@message]/@name)"), kUnmap);
  EXPECT_THAT(xpath("string(//failure)"), HasSubstr(failed.rerun));

  EXPECT_TRUE(ends(shell(failed.rerun, lost), 1));
  EXPECT_THAT(device().checks, SizeIs(1));
  EXPECT_EQ(check(kUnmap).observation.detail, failed.observation.detail);
  EXPECT_EQ(results().runs.at(0).options.judging.baselines, "it's here");
}

TEST_F(Commands, ExpectationsCatchAVanishedCardAndAnUpgradeThatDidNotTake) {
  const Setting upgraded{"driver-version:text=99.1"};
  EXPECT_TRUE(ends(clgate("run --expect-devices 1 --expect-driver '99.*'" + kOnlySmall, upgraded), 0));
  EXPECT_TRUE(ends(clgate("run --expect-driver '98.*'" + kOnlySkipped, upgraded), 1, {"the driver is 99.1"}));
  EXPECT_TRUE(ends(clgate("run --expect-devices 2" + kOnlySkipped), 1, {"a card has vanished"}));
  EXPECT_TRUE(ends(clgate("run --expect-devices 1", {"no-devices"}), 1, {"a card has vanished"}));
}

TEST_F(Commands, NoTimingLeavesOutWhatIsStoredPerHostAndSaysSo) {
  EXPECT_TRUE(ends(clgate("run --no-timing" + kOnlySmall + ":KernelMemory.Read:Allocation.FirstUseCostsMore"), 0,
                   {"--no-timing"}));
  EXPECT_THAT(device().checks, SizeIs(1));
}

TEST_F(Commands, BareGoogleTestProgramUsesTheSameJudge) {
  const std::string program = "clgate-suites --gtest_filter=" + kSmall;
  EXPECT_TRUE(ends(shell(program), 0, {"[       OK ] " + kSmall}));
  EXPECT_TRUE(ends(shell(program, {"stale-map"}), 1, {"[  FAILED  ] " + kSmall, "bytes differ"}));
  EXPECT_TRUE(ends(shell(program + ":" + kMoment), 2, {"there is no baseline", "clgate baseline update"}));
  EXPECT_TRUE(ends(shell("CLGATE_DEVICE=gpu " + program), 2, {"matches no device"}));
  EXPECT_TRUE(ends(shell("clgate-suites --gtest_list_tests"), 0, {"Visibility."}));
}

using Baselines = CommandTest;

TEST_F(Baselines, NeedAnEntryForEachTrait) {
  EXPECT_TRUE(ends(clgate("baseline update" + kOnlySmall), 0, {"created"}));
  EXPECT_TRUE(ends(clgate("run" + kOnlySmall + ":" + kMoment), 2, {"no entry", "clgate baseline update"}));
}

TEST_F(Baselines, DryRunWritesNothingAndARepeatChangesNothing) {
  ASSERT_TRUE(ends(clgate("run --filter " + kMoment), 2));
  EXPECT_TRUE(
      ends(clgate("baseline update --from clgate-results --dry-run"), 0, {"+ " + kMoment + ": lazy", "dry run"}));
  EXPECT_FALSE(fs::exists(path("baselines")));
  EXPECT_TRUE(ends(clgate("baseline update --from clgate-results"), 0, {"created"}));
  EXPECT_TRUE(ends(clgate("baseline update --from clgate-results"), 0, {"unchanged"}));
  EXPECT_TRUE(ends(clgate("baseline show"), 0, {kMoment + ": lazy"}));
}

TEST_F(Baselines, KnownFailureExcusesOnlyItself) {
  const Setting lost{"lost-unmap"};
  const std::string only = " --filter " + kUnmap;
  EXPECT_TRUE(ends(clgate("baseline update" + only, lost), 1, {"not recorded", "--accept-failures"}));
  EXPECT_THAT(stored().known_failures, IsEmpty());
  EXPECT_TRUE(ends(clgate("baseline update --accept-failures 'vendor bug 12'" + only, lost), 0));

  EXPECT_TRUE(ends(clgate("run --strict --verbose" + only, lost), 0, {"vendor bug 12"}));
  EXPECT_EQ(check(kUnmap).judgement.verdict, Verdict::known);
  EXPECT_TRUE(ends(clgate("run" + only, {"abort"}), 1, {"known failure, but with the signature"}));
  EXPECT_TRUE(ends(clgate("run" + only), 1, {"it passes, but the baseline lists it"}));
  EXPECT_TRUE(ends(clgate("baseline update --from clgate-results"), 0, {"it now passes"}));
  EXPECT_THAT(stored().known_failures, IsEmpty());
}

TEST_F(Baselines, SkippedKnownFailureIsNotRun) {
  baseline::Baseline listed{.key = kKey, .known_failures = {{kSmall, {.reason = "takes the host down", .skip = true}}}};
  fs::create_directory(path("baselines"));
  baseline::save(path("baselines"), listed);
  EXPECT_TRUE(ends(clgate("run" + kBoth, {"crash:max=1K"}), 0, {"1 not run", "judged 1 of 2"}));
  EXPECT_EQ(check(kSmall).judgement.reason, "takes the host down");
  EXPECT_TRUE(ends(clgate("run --retry-avoided" + kBoth), 1, {"FIXED", "takes the host down"}));
}

class Faults : public CommandTest {
 protected:
  void expect_caught(const std::string& faults, const std::string& id, std::vector<std::string> phrases) {
    phrases.insert(phrases.end(), {" " + id + " on ", "rerun: clgate run --device " + kKey + " --icd ",
                                   " --filter " + id + " --env "});
    EXPECT_TRUE(ends(clgate("run --filter " + id, {faults}), 1, phrases));
    EXPECT_EQ(check(id).judgement.verdict, Verdict::fail);
  }
};

TEST_F(Faults, EagerAllocationAfterAnUpgrade) {
  ASSERT_TRUE(ends(clgate("baseline update --filter " + kMoment), 0));
  EXPECT_TRUE(ends(validate("baseline-3", kBaselineFile), 0));
  EXPECT_TRUE(ends(clgate("run --strict --filter " + kMoment), 0));
  expect_caught("eager-allocation+driver-version", kMoment, {"CHANGED", "eager, baseline lazy", "-> 99.0-test"});
}

TEST_F(Faults, StaleMap) {
  expect_caught("stale-map", kLarge, {"bytes differ, the first at offset 0", "Mapping Buffer Objects"});
}

TEST_F(Faults, LostUnmap) { expect_caught("lost-unmap", kUnmap, {"bytes differ", "stale"}); }

TEST_F(Faults, ReadThatMovesNothing) { expect_caught("empty-read:min=1M", kRead, {"the data did not arrive"}); }

TEST_F(Faults, TimestampsTooShort) {
  expect_caught("short-timestamps", kRead, {"the timestamps are wrong", "confirmed in 2 fresh processes"});
}

TEST_F(Faults, RateAboveTheBusLimitIsImpossible) {
  EXPECT_TRUE(
      ends(clgate("run --bus-limit 0.001 --filter " + kRead), 1, {"FAIL " + kRead, "impossible", "--bus-limit"}));
}

TEST_F(Faults, SeparateHostAndDeviceCopiesAreNoFault) {
  EXPECT_TRUE(ends(clgate("run --filter 'Visibility.*/*_Whole_64KiB'", {"discrete"}), 0));
}

}  // namespace
}  // namespace clgate::test
