// Every fault is caught, every check can fail, and no legal behaviour fails a contract.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "baseline/deviations.hpp"
#include "detection/detections.hpp"
#include "model/text.hpp"

namespace clgate::test {
namespace {

using testing::IsEmpty;

class Fault : public testing::TestWithParam<Detection> {};

TEST_P(Fault, IsCaught) {
  const Detection& row = GetParam();
  Sandbox sandbox;
  if (row.needs_new_pocl && !sandbox.use_new_pocl()) GTEST_SKIP() << kNoNewPocl;
  if (!row.baseline_faults.empty()) {
    const Finished update =
        sandbox.shell(row.script("baseline update"), {row.baseline_faults == "none" ? "" : row.baseline_faults});
    ASSERT_EQ(update.status, 0) << update;
  }

  const Finished run = sandbox.shell(row.script("run"), {row.faults});

  ASSERT_EQ(run.status, 1) << run;
  const model::CheckResult check = sandbox.check(row.check);
  EXPECT_TRUE(is_red(check.judgement.verdict)) << run;
  // A changed trait or a slow rate has no signature.
  const std::string& signature = check.observation.signature;
  EXPECT_EQ(signature.empty() ? check.judgement.reason : signature, row.signature) << run;

  // A program that fails on a sound driver would be worse than none.
  if (check.reproducer.empty()) return;
  const Finished built = sandbox.shell(build_command("clgate-results/" + check.reproducer));
  ASSERT_EQ(built.status, 0) << built;
  if (row.faults.empty()) return;
  const Finished sound = sandbox.shell((row.extra.starts_with("--") ? "" : row.extra) + " ./program");
  if (sound.status == 0) return;
  const std::string program = sandbox.read("clgate-results/" + check.reproducer);
  EXPECT_NE(sandbox.shell(row.script(row.extra == "--no-built-in" ? "run" : "run --no-built-in")).status, 0)
      << "PoCL passes the check, and fails its program\n"
      << sound << program;
}

auto rows(bool with_baseline) {
  std::vector<Detection> all = detections();
  std::erase_if(all, [&](const Detection& row) { return row.baseline_faults.empty() == with_baseline; });
  return testing::ValuesIn(all);
}

std::string name_of_row(const testing::TestParamInfo<Detection>& row) {
  return as_name(fmt::format("{}_by_{}", row.param.faults, row.param.check));
}

INSTANTIATE_TEST_SUITE_P(Detection, Fault, rows(false), name_of_row);
INSTANTIATE_TEST_SUITE_P(AloneDetection, Fault, rows(true), name_of_row);

TEST(Detection, EveryFaultHasACheck) {
  std::vector<std::string> uncaught = modes_of_class("fault");
  ASSERT_GE(uncaught.size(), 40);
  for (const Detection& row : detections()) {
    for (const std::string& word : model::split(row.faults, "+:")) std::erase(uncaught, word);
  }
  EXPECT_THAT(uncaught, IsEmpty());
}

std::vector<std::string> ids_of_profile(const std::string& profile) {
  std::vector<std::string> ids = model::split(Sandbox().clgate("list --profile " + profile).out, "\n");
  for (std::string& line : ids) line.resize(line.find(' '));
  return ids;
}

TEST(Detection, EveryCheckHasAFault) {
  std::set<std::string, std::less<>> unproven;
  for (const std::string& id : ids_of_profile("deep")) unproven.emplace(model::family_of(id));
  ASSERT_THAT(unproven, testing::Not(IsEmpty()));
  for (const Detection& row : detections()) unproven.erase(std::string(model::family_of(row.check)));
  // No layer can change a PCIe link. tests/host fails these two on fake sysfs trees.
  std::erase_if(unproven, [](const std::string& check) { return model::suite_of(check) == "Link"; });
  EXPECT_THAT(unproven, IsEmpty());
}

TEST(Detection, StandardHasACheckOfEveryKnownBug) {
  const std::vector<std::string> ids = ids_of_profile("standard");
  const auto is_standard = [&](const std::string& glob) {
    return std::ranges::any_of(ids, [&](const std::string& id) { return model::matches_glob(glob, id); });
  };
  std::vector<std::string> unseen;
  for (const baseline::DriverFile& driver : baseline::built_in_drivers()) {
    for (const baseline::Deviation& bug : driver.deviations)
      if (std::ranges::none_of(bug.checks, is_standard)) unseen.push_back(bug.reason);
  }
  EXPECT_THAT(unseen, testing::IsEmpty());
}

// Oclgrind has both behaviours, and only the check that sets a callback late on purpose may blame it for the second.
TEST(Detection, AFlushThatWaitsMakesNoCallbackLate) {
  Sandbox sandbox;

  const Finished run = sandbox.clgate("run --no-timing --filter 'Callback.StartsNextCommand/Read_*'",
                                      {"flush-waits+late-callback-lost"});

  for (const char* const trigger : {"Enqueue", "WaitList", "Barrier", "Marker"}) {
    const model::CheckResult check = sandbox.check(fmt::format("Callback.StartsNextCommand/Read_{}", trigger));
    EXPECT_EQ(check.judgement.verdict, model::Verdict::inconclusive) << run;
  }
}

class LegalMode : public testing::TestWithParam<std::string> {};

TEST_P(LegalMode, PassesEveryContract) {
  const std::string& mode = GetParam();
  // A mode that only makes commands slow would take minutes over every size, and changes no byte of any.
  const bool only_slows = mode == "pace" || mode == "serial-queues" || mode.starts_with("costly-");
  Sandbox sandbox;

  const Finished run = sandbox.clgate(
      fmt::format("run --no-strict --no-timing --exclude Allocation --profile {}", only_slows ? "quick" : "standard"),
      {mode});

  EXPECT_EQ(run.status, 0) << run;
}

TEST_P(LegalMode, PassesWhatOnlyNewPoclHas) {
  Sandbox sandbox;
  if (!sandbox.use_new_pocl()) GTEST_SKIP() << kNoNewPocl;

  const Finished run = sandbox.clgate(
      "run --no-strict --no-timing --filter 'Usm:*/Usm*:DeviceAddress:CommandBuffer.Kernel*' --exclude Allocation",
      {GetParam()});

  EXPECT_EQ(run.status, 0) << run;
}

INSTANTIATE_TEST_SUITE_P(Detection, LegalMode, testing::ValuesIn(modes_of_class("legal")),
                         [](const auto& mode) { return as_name(mode.param); });

}  // namespace
}  // namespace clgate::test
