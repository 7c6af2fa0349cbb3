// What the results of earlier releases say only in words.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <tuple>

#include "baseline/format.hpp"
#include "model/fields.hpp"
#include "model/results_file.hpp"
#include "support/samples.hpp"

namespace clgate::model {
namespace {

DeviceResult read_back(const DeviceResult& card) {
  const std::string run = to_json(samples::run("node1", {card}));
  return parse_results(fmt::format(R"({{"format":1,"runs":[{}]}})", run), "text").runs.at(0).devices.at(0);
}

Observation read_back(const Observation& seen) {
  return read_back(samples::card({{{.id = "A.B"}, seen}})).checks.at(0).observation;
}

TEST(OldResults, GetTheSymptomAndTheCallFromTheSignature) {
  for (const auto& [outcome, signature, symptom, call] :
       std::vector<std::tuple<Outcome, const char*, Symptom, const char*>>{
           {Outcome::violated, "stale data", Symptom::none, ""},
           {Outcome::violated, "not refused", Symptom::wrong_refusal, ""},
           {Outcome::violated, "refused with CL_INVALID_VALUE", Symptom::wrong_refusal, ""},
           {Outcome::violated, "clFinish returned CL_OUT_OF_RESOURCES", Symptom::failed_call, "clFinish"},
           {Outcome::broken, "SIGSEGV in clFinish", Symptom::crash, "clFinish"},
           {Outcome::broken, "exit 1 outside any OpenCL call", Symptom::crash, ""},
           {Outcome::broken, "hang in clFlush", Symptom::hang, "clFlush"},
           {Outcome::broken, "hang at process exit", Symptom::hang, ""},
           {Outcome::broken, "harness fault", Symptom::none, ""}}) {
    const Observation seen = read_back(Observation{.outcome = outcome, .signature = signature});
    EXPECT_EQ(seen.symptom, symptom) << signature;
    EXPECT_EQ(seen.call, call) << signature;
    EXPECT_EQ(seen.signature, signature);
  }
}

TEST(OldResults, AStoredSymptomOutranksTheWords) {
  const Observation stored{.outcome = Outcome::broken, .signature = "hang in clFlush", .symptom = Symptom::crash};
  EXPECT_EQ(read_back(stored), stored);
}

TEST(OldResults, TellACheckThatWasNotRunFromOneThatCouldNotDecide) {
  EXPECT_TRUE(read_back(Observation{Outcome::inconclusive, "not run: it hangs"}).not_run);
  EXPECT_FALSE(read_back(Observation{Outcome::inconclusive, "too little memory"}).not_run);
}

TEST(OldResults, GetTheCauseFromItsWords) {
  const auto cause_of = [](Verdict verdict, const char* words) {
    return read_back(samples::card({{.judgement = {.verdict = verdict, .reason = words}}}))
        .checks.at(0)
        .judgement.cause;
  };
  EXPECT_EQ(cause_of(Verdict::fail, "slower than the baseline"), Cause::slower);
  EXPECT_EQ(cause_of(Verdict::fail, "stale data"), Cause::failure);
  EXPECT_EQ(cause_of(Verdict::known, "too noisy"), Cause::known_failure);
  EXPECT_EQ(cause_of(Verdict::skip, "no images"), Cause::unsupported);
}

TEST(OldResults, TellANewDriverFromOtherChanges) {
  DeviceResult card = samples::card({});
  card.changes = {"kernel 6.1 -> 6.2"};
  EXPECT_FALSE(read_back(card).driver_changed);
  card.changes.emplace_back("driver 1 -> 2");
  EXPECT_TRUE(read_back(card).driver_changed);
}

TEST(Release10, AnArmHostClassGetsTheNameOfItsCpu) {
  baseline::Baseline stored{.key = "acme"};
  for (const char* name : {"0x41-0xd4f-72cores", "0x41-0xfff-4cores", "lab"}) stored.hosts[name].note = name;
  const baseline::Baseline read = baseline::parse_baseline(to_text(stored), "text");
  EXPECT_EQ(read.hosts.size(), 3U);
  EXPECT_EQ(read.hosts.at("arm-neoverse-v2-72cores").note, "0x41-0xd4f-72cores");
  EXPECT_TRUE(read.hosts.contains("0x41-0xfff-4cores"));
}

}  // namespace
}  // namespace clgate::model
