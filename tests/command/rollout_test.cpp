// Fleets of made-up results, through the commands that read them.

#include "command/fixture.hpp"
#include "judge/cards.hpp"
#include "model/results_file.hpp"

namespace clgate::test {
namespace {

class Rollout : public CommandTest {
 protected:
  static model::HostRun host(int number, const judge::Behaviour& of_last_card = {}, int cards = 2) {
    model::HostRun run = samples::run(fmt::format("node{:02}", number), {});
    for (int index = 0; index < cards; ++index) {
      model::DeviceResult& card =
          run.devices.emplace_back(judge::card(index + 1 == cards ? of_last_card : judge::Behaviour()));
      card.device.selector = card.device.pci_address = fmt::format("0000:1{}:00.0", index);
      card.device.uuid = fmt::format("{}-{}", number, index);
    }
    return run;
  }

  void put(const std::string& folder, const model::HostRun& run) const {
    os::prepare_folder(path(folder) / run.host);
    samples::write_results(path(folder) / run.host / "results.json", {{run}});
  }

  void put_healthy(const std::string& folder, int hosts = 4) const {
    for (int number = 1; number <= hosts; ++number) put(folder, host(number));
  }

  const judge::Behaviour slow_{.slowed = "Readback", .speed = 0.8};
};

TEST_F(Rollout, OpensWithEachFindingAndItsHosts) {
  put_healthy("before", 5);
  put_healthy("after");
  for (const int number : {1, 2, 4}) put("after", host(number, slow_));
  const Finished run = clgate("compare before after");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, testing::StartsWith("Findings:\n  FAIL Readback"));
  EXPECT_THAT(run.out, HasSubstr(" is slower: node[01-02,04]\n  FAIL Compare.Cards: a card has vanished: node05\n\n"));
}

TEST_F(Rollout, PairsHostsByShortOrFullNameAndCardsByUuid) {
  put_healthy("before", 2);
  put("before", host(1, slow_));
  std::array hosts{host(1, slow_), host(2)};
  hosts[0].host = "Node01.cluster.example";
  std::swap(hosts[0].devices[1], hosts[1].devices[1]);
  for (const model::HostRun& run : hosts) put("after", run);
  EXPECT_TRUE(ends(clgate("compare --strict before after"), 0));
  EXPECT_TRUE(ends(clgate("report before after --out merged"), 1, {"in 2 hosts"}));
}

TEST_F(Rollout, AReplacedCardIsANoteAndAUuidThatAllShareIsIgnored) {
  put_healthy("before", 2);
  put_healthy("after", 2);
  model::HostRun replaced = host(2);
  replaced.devices[0].device.uuid = "new";
  put("after", replaced);
  EXPECT_TRUE(
      ends(clgate("compare --strict before after"), 0, {"NOTE Compare.SameCard: a card has been replaced: node02"}));
  for (model::HostRun run : {host(1, slow_), host(2)}) {
    for (model::DeviceResult& card : run.devices) card.device.uuid = "same";
    put("twins", run);
  }
  EXPECT_TRUE(ends(clgate("compare --strict twins twins"), 0));
}

TEST_F(Rollout, AHostWithFewerCardsOrOldResultsIsNamed) {
  put_healthy("fleet");
  put("fleet", host(2, {}, 1));
  model::HostRun stale = host(3);
  stale.started = "2025-12-20T12:00:00Z";
  put("fleet", stale);
  EXPECT_TRUE(ends(clgate("report fleet --out merged"), 0,
                   {"fewer cards than its peers: node02\n", "stale results: node03\n"}));
}

TEST_F(Rollout, AHostThatDidNotRunAgainIsNamed) {
  put_healthy("before");
  put_healthy("after");
  EXPECT_THAT(clgate("compare before after").out, Not(HasSubstr("stale")));
  for (model::HostRun run : {host(1), host(2), host(4)}) {
    run.started = "2040-01-01T00:00:00Z";
    put("after", run);
  }
  EXPECT_TRUE(ends(clgate("compare before after"), 0, {"stale results: node03\n"}));
}

TEST_F(Rollout, ASlowCardIsAnOutlierAndASlowHostIsNone) {
  put_healthy("fleet", 6);
  model::HostRun on_slow_host = host(2, {.slowed = "*", .speed = 0.6, .host_speed = 0.6}, 1);
  put("fleet", on_slow_host);
  EXPECT_TRUE(ends(clgate("report fleet --out merged"), 0));
  put("fleet", host(5, slow_));
  EXPECT_TRUE(ends(clgate("report fleet --out merged"), 1,
                   {"slower than its peers: node05\n", "Readback, pinned memory is 20% slower"}));
  EXPECT_TRUE(ends(validate("results-1", "merged/results.json"), 0));
  EXPECT_THAT(clgate("report fleet --out merged").out, Not(HasSubstr("clgate baseline update")));
}

TEST_F(Rollout, ABaselineLearnsNothingFromAnOutlier) {
  put_healthy("fleet");
  put("fleet", host(3, slow_));
  EXPECT_TRUE(ends(clgate("baseline update --from fleet"), 0, {"the rates of 0000:11:00.0 in node03 are left out"}));
  EXPECT_THAT(read("baselines/acme-gpu-9.json"), testing::AllOf(HasSubstr("\"3-0\""), Not(HasSubstr("\"3-1\""))));
}

TEST_F(Rollout, TheThinnedResultsOfALargeFleetAreReadAgainButTeachNothing) {
  for (int number = 1; number <= 6; ++number) {
    model::HostRun run = host(number);
    for (int index = 0; index < 1000; ++index) {
      run.devices[0].checks.push_back(samples::contract(fmt::format("A.B/{}", index)));
      run.devices[0].checks.back().info.purpose.assign(4000, 'x');
    }
    put("fleet", run);
  }
  const std::string counts = "PASSED: 6576 passed; judged 6576 of 6576 checks";
  EXPECT_TRUE(ends(clgate("compare fleet fleet --out rollout"), 0, {counts, "too many results to list"}));
  EXPECT_TRUE(ends(clgate("report rollout --out again"), 0, {counts}));
  EXPECT_TRUE(ends(validate("results-1", "again/results.json"), 0));
  for (const char* command : {"baseline update --from again", "compare again fleet"})
    EXPECT_TRUE(ends(clgate(command), 2, {"give the hosts' own files"}));
}

}  // namespace
}  // namespace clgate::test
