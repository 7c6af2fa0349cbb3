// Baselines that people have edited, and disks that fail.

#include <fmt/format.h>

#include <sys/stat.h>

#include <csignal>
#include <optional>
#include <regex>

#include "command/fixture.hpp"
#include "model/results_file.hpp"
#include "os/lock.hpp"
#include "support/samples.hpp"

namespace clgate::test {
namespace {

namespace fs = std::filesystem;

const std::string kSample = R"({
  "format": 1,
  "key": "portable-computing-language_cpu",
  "tolerance_percent": 10.0,
  "hosts": {
    "lab": {
      "rates": {
        "KernelMemory.Read/Default_8MiB": {"value": 12.5, "unit": "GB/s", "spread": 0.02, "processes": 10}
      }
    }
  }
}
)";

std::string edited(const std::string& pattern, const std::string& replacement) {
  return std::regex_replace(kSample, std::regex(pattern), replacement);
}

class Files : public CommandTest {
 protected:
  /// Results of the sample's device, in which this check passed.
  void write_results(const os::Path& file, const model::CheckResult& passed) const {
    model::Results made = samples::results({passed});
    made.runs[0].devices[0].device.key = kKey;
    samples::write_results(path(file), made);
  }

  void expect_sample_is_alone_and_whole() {
    EXPECT_EQ(read(kBaselineFile), kSample);
    EXPECT_EQ(std::distance(fs::directory_iterator(path("baselines")), {}), 1);
  }
};

TEST_F(Files, HarmlessEditsReadTheSame) {
  write(kBaselineFile, kSample);
  const Finished plain = clgate("baseline show");
  ASSERT_TRUE(ends(plain, 0, {"12.5 GB/s", "tolerance 10%"}));
  for (const std::string& text :
       {"\xef\xbb\xbf" + kSample, edited("\n", "\r\n"), edited("\n *", ""), edited("  ", "\t"), edited("10\\.0", "10"),
        edited("10\\}", "10.0}"), edited(": 1,", ": 1.0,"), edited("12\\.5", "1.25e1"),
        edited("(\"format.*)\n(.*)\n(.*)", "$3\n$2\n$1")}) {
    ASSERT_NE(text, kSample);
    write(kBaselineFile, text);
    EXPECT_EQ(clgate("baseline show").out, plain.out) << text;
  }
}

TEST_F(Files, DamageIsNamedWithItsPlaceAndLeftAlone) {
  write_results("results.json", samples::contract(kSmall));
  install_broken_driver();
  const std::vector<std::array<std::string, 3>> cases{
      {edited("  \"tolerance", "<<<<<<< HEAD\n$&"), ":4:", "merge conflict"},
      {kSample.substr(0, kSample.find("\"unit")), ":8:", "cut off"},
      {"", ":1:", "empty"},
      {edited("\"unit\"", "\"value\": 1, $&"), ":8:", "value: the key appears twice"},
      {edited("tolerance_percent", "tolerance"), ":4: tolerance:", "tolerance_percent"},
      {edited("\"spread", "\"spraed"), ":8:", "spraed: unknown key"},
      {edited("12\\.5", "\"12.5\""), ":8: hosts > lab > rates", "expected a number"},
      {edited("12\\.5", "-12.5"), ":8:", "above 0"},
      {edited("12\\.5", "NaN"), ":8:", "finite number"},
      {edited("10\\}", "$&,"), ":9:", "a comma after the last entry"},
      {"// mine\n" + kSample, ":1:", "use a \"note\" key"},
      {edited("12\\.5", "1e999"), ":8:", "1e999"},
      {edited("12\\.5", "1e308"), ":8:", "from 1e-30 to 1e30"},
      {edited("10\\.0", "100"), ":4:", "percentage"},
      {edited("_cpu", "_basic"), ": key:", "another device"},
      {edited(": 1,", ": 99, \"novelty\": 0,"), ":2:", "upgrade clgate"},
      {std::string(1'000'000, '['), ":1:", "cut off"},
      {std::string(1'000'000, '[') + std::string(1'000'000, ']'), ":1:", "not a clgate baseline file"}};
  for (const auto& [text, place, cause] : cases) {
    write(kBaselineFile, text);
    for (const char* command : {"baseline check", "baseline update --from results.json"}) {
      EXPECT_TRUE(ends(clgate(command), 2, {kBaselineFile + place, cause}));
    }
    EXPECT_EQ(read(kBaselineFile), text);
  }
  EXPECT_FALSE(fs::exists(path("driver-was-loaded")));
}

TEST_F(Files, DamageStopsARunBeforeItsFirstCheck) {
  write(kBaselineFile, edited("12\\.5", "0"));
  EXPECT_TRUE(ends(clgate("run"), 2, {kBaselineFile + ":8:"}));
  EXPECT_THAT(results().runs.at(0).devices, IsEmpty());
  expect_red_reports();
}

TEST_F(Files, EntriesWithoutACheckAreNamedAndPrunedOnRequest) {
  write(kBaselineFile, edited("KernelMemory.Read", "KernelMemory.Gone"));
  write_results("results.json", samples::contract(kSmall));
  EXPECT_TRUE(ends(clgate("baseline update --from results.json"), 0));
  EXPECT_TRUE(ends(clgate("baseline check"), 1, {"no such check: KernelMemory.Gone/Default_8MiB", "--prune"}));
  EXPECT_TRUE(ends(clgate("baseline update --from results.json --prune"), 0, {"- KernelMemory.Gone"}));
  EXPECT_TRUE(ends(clgate("baseline check"), 0, {"valid"}));
}

TEST_F(Files, OverTheSizeLimitAreRefusedUnread) {
  write(kBaselineFile, "");
  fs::resize_file(path(kBaselineFile), os::kLargestFile + 1);
  EXPECT_TRUE(ends(clgate("baseline check"), 2, {kBaselineFile, "64 MiB"}));
  fs::resize_file(path(kBaselineFile), (1U << 30) + 1);
  EXPECT_TRUE(ends(clgate("baseline update --baselines new --from " + kBaselineFile), 2, {"1024 MiB"}));
}

TEST_F(Files, DiskThatFillsUpDamagesNoBaseline) {
  write(kBaselineFile, kSample);
  write_results("results.json", samples::trait("Allocation.Moment/Default_Write", std::string(200'000, 'x'), ""));
  EXPECT_TRUE(
      ends(shell("ulimit -f 64; clgate baseline update --from results.json"), 2, {"cannot write " + kBaselineFile}));
  expect_sample_is_alone_and_whole();
}

TEST_F(Files, KillInTheMiddleOfTheWriteDamagesNoBaseline) {
  write(kBaselineFile, kSample);
  write_results("results.json", samples::contract(kSmall));

  const Finished killed = shell("LD_PRELOAD='" CLGATE_KILLER "' exec clgate baseline update --from results.json");

  EXPECT_EQ(killed.status, 128 + SIGKILL);
  EXPECT_EQ(read(kBaselineFile), kSample);
  EXPECT_THAT(os::read_file(os::files_in(path("baselines"), ".draft").at(0)), HasSubstr(kSmall));
  EXPECT_TRUE(ends(clgate("baseline update --from results.json"), 0, {"updated"}));
  EXPECT_THAT(os::files_in(path("baselines"), ".draft"), IsEmpty());
}

TEST_F(Files, ResultsWithoutFiguresDamageNoBaseline) {
  write(kBaselineFile, kSample);
  model::CheckResult rate = samples::rate("read", samples::kMiB, 1);
  rate.observation.measurement->samples.clear();
  write_results("results.json", rate);
  EXPECT_TRUE(ends(clgate("baseline update --from results.json"), 2, {"results.json:2:", "samples"}));
  expect_sample_is_alone_and_whole();
}

TEST_F(Files, ReadOnlyFoldersAreFoundBeforeAnyDriverIsLoaded) {
  write(kBaselineFile, kSample);
  install_broken_driver();
  const std::string user = unprivileged_clgate();
  fs::permissions(path("baselines"), fs::perms{0555});
  for (const char* command : {"baseline update", "run --out baselines", "run --out baselines/below"}) {
    EXPECT_TRUE(ends(shell(user + command), 2, {"folder baselines", "Permission denied"}));
  }
  fs::permissions(path("baselines"), fs::perms{0755});
  EXPECT_TRUE(ends(clgate("run --out " + kBaselineFile), 2, {"cannot create the folder"}));
  EXPECT_FALSE(fs::exists(path("driver-was-loaded")));
  expect_sample_is_alone_and_whole();
}

TEST_F(Files, TwoUpdatesAtOnceLoseNoEntry) {
  write(kBaselineFile, kSample);
  write_results("small.json", samples::contract(kSmall));
  write_results("large.json", samples::contract(kLarge));
  std::optional<os::Lock> third(std::in_place, path("baselines"), [] {});
  Started one = start("baseline update --from small.json");
  Started other = start("baseline update --from large.json --baselines baselines/");
  for (const Started* update : {&one, &other}) update->wait_for_err("waiting for another update");
  third.reset();

  EXPECT_TRUE(ends(one.wait(), 0));
  EXPECT_TRUE(ends(other.wait(), 0));
  EXPECT_THAT(stored().ran, testing::ElementsAre(kSmall, kLarge));
  EXPECT_THAT(stored().hosts.at("lab").rates, SizeIs(1));
}

TEST_F(Files, UpdateKeepsLinkPermissionsAndOwner) {
  write("elsewhere.json", kSample);
  fs::permissions(path("elsewhere.json"), fs::perms{0640});
  const uid_t owner = ::geteuid() == 0 ? 65534 : ::geteuid();
  ASSERT_EQ(::chown(path("elsewhere.json").c_str(), owner, -1), 0);
  fs::create_directory(path("baselines"));
  fs::create_symlink("../elsewhere.json", path(kBaselineFile));
  write_results("results.json", samples::contract(kSmall));

  EXPECT_TRUE(ends(clgate("baseline check"), 0));
  EXPECT_TRUE(ends(clgate("baseline update --from results.json"), 0));
  EXPECT_THAT(read("elsewhere.json"), HasSubstr(kSmall));
  EXPECT_EQ(fs::status(path("elsewhere.json")).permissions(), fs::perms{0640});
  struct stat status {};
  ASSERT_EQ(::stat(path("elsewhere.json").c_str(), &status), 0);
  EXPECT_EQ(status.st_uid, owner);
}

TEST_F(Files, SelectorWithoutAMatchInResultsNamesTheChoices) {
  write_results("results.json", samples::contract(kSmall));
  EXPECT_TRUE(ends(clgate("baseline update --from results.json --device " + kKey + " --device typo"), 2,
                   {"--device typo matches no device", samples::results({}).runs[0].devices[0].device.selector}));
  EXPECT_FALSE(fs::exists(path(kBaselineFile)));
}

TEST_F(Files, BaselineSchemaRefusesWhatClgateRefuses) {
  for (const std::string& text : {edited("12\\.5", "-1"), edited("\"spread", "\"spraed"), edited(": 1,", ": 99,")}) {
    write("1.json", text);
    EXPECT_TRUE(ends(validate("baseline-1", "1.json"), 1, {"1.json: $"}));
    for (const int format : {2, 3}) {
      write("later.json", std::regex_replace(text, std::regex(": 1,"), fmt::format(": {},", format)));
      EXPECT_TRUE(ends(validate(fmt::format("baseline-{}", format), "later.json"), 1, {"later.json: $"}));
    }
  }
}

}  // namespace
}  // namespace clgate::test
