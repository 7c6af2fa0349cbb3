#include "judge/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "judge/judge.hpp"
#include "model/text.hpp"
#include "stats/critical_value.hpp"

namespace clgate::judge {
namespace {

using model::DeviceResult;
using model::HostRun;
using model::Verdict;

bool is_one_host(const std::vector<HostRun>& runs) {
  return std::ranges::all_of(runs, [&](const HostRun& run) { return run.host == runs.front().host; });
}

/// `parts` are all new results of the card, such as those of other suites.
void note_missing_checks(DeviceResult& device, const Judge& judge, const std::vector<Source>& parts, bool strict) {
  // A failed exit is listed though it was not selected, and is absent once it is mended.
  std::unordered_set<std::string_view> present{model::kExitCheck};
  for (const Source& part : parts) {
    for (const model::CheckResult& check : part.device->checks) {
      const std::string& id = check.info.id;
      const bool is_left_out = check.observation.not_run && judge.known().saw_pass(id);
      const KnownBug* bug = is_left_out ? judge.known().reason_for(id, check.observation) : nullptr;
      if (!is_left_out || (bug != nullptr && bug->entry.skip)) present.insert(id);
    }
  }
  const auto missing =
      std::ranges::count_if(judge.reference().ran, [&](const auto& id) { return !present.contains(id); });
  if (missing == 0) return;
  device.problems.push_back({"Compare.Checks", strict ? Verdict::fail : Verdict::skip,
                             model::count_of(missing, "check of the old results is", "checks of the old results are") +
                                 " not in the new ones"});
}

/// Drops what the run made of its own reference. What it missed, such as the expected driver, still counts.
void prepare(HostRun& run, const model::Judging& judging) {
  run.options.judging.strict = judging.strict;
  run.options.judging.tolerance_percent = judging.tolerance_percent;
  run.options.judging.overhead_tolerance_percent = judging.overhead_tolerance_percent;
  run.options.judging.no_built_in = judging.no_built_in;
  run.options.judging.against.clear();
  run.options.judging.against_results = judging.against_results;
  std::erase_if(run.problems, model::is_about_reference);
  for (DeviceResult& device : run.devices) {
    std::erase_if(device.problems, model::is_about_reference);
    for (model::CheckResult& check : device.checks) {
      if (check.observation.measurement) check.observation.measurement->against.clear();
    }
  }
}

}  // namespace

CardsOfRuns::CardsOfRuns(const std::vector<HostRun>& runs, bool by_host) {
  for (const HostRun& run : runs) {
    for (const DeviceResult& result : run.devices) {
      const model::Card card(result.device, by_host ? run.host : "");
      const auto is_it = [&](const model::Card& known) { return is_same_device(known, card); };
      const std::size_t place = std::ranges::find_if(cards, is_it) - cards.begin();
      if (place == cards.size()) cards.push_back(card);
      sources.resize(cards.size());
      sources[place].push_back({&run, &result});
    }
  }
}

model::Problem vanished(const model::DeviceInfo& device, const std::string& host) {
  return {"Compare.Cards", Verdict::fail,
          fmt::format("a card has vanished: only the old side has {} ({}) on {}", device.name, device.selector, host)};
}

model::Results compare(const std::vector<HostRun>& old_runs, std::vector<HostRun> new_runs,
                       const model::Judging& judging, bool by_host, std::size_t rates) {
  by_host = by_host || !is_one_host(old_runs) || !is_one_host(new_runs);
  const CardsOfRuns before(old_runs, by_host);
  const CardsOfRuns now(new_runs, by_host);
  const auto partners = pair_cards(now.cards, before.cards);
  const Policy policy = final_policy(stats::critical_value(rates));
  for (HostRun& run : new_runs) {
    prepare(run, judging);
    for (DeviceResult& device : run.devices) {
      const auto has_it = [&](const auto& parts) { return std::ranges::count(parts, &device, &Source::device) > 0; };
      const std::size_t place = std::ranges::find_if(now.sources, has_it) - now.sources.begin();
      const std::optional<std::size_t> old = partners[place];
      Judge judge(old ? reference_from(before.sources[*old], run.options) : Reference(), run, device.device);
      judge.known().see(device);
      judge.judge(device, policy);
      judge.conclude(device);
      note_missing_checks(device, judge, now.sources[place], judging.strict);
    }
  }
  for (std::size_t old = 0; old < before.cards.size(); ++old) {
    if (std::ranges::count(partners, old) > 0) continue;
    const HostRun& had_it = *before.sources[old].front().run;
    auto run = by_host ? std::ranges::find(new_runs, had_it.host, &HostRun::host) : new_runs.begin();
    if (run == new_runs.end()) {
      run = new_runs.insert(
          run, {.host = had_it.host, .version = had_it.version, .started = had_it.started, .options = had_it.options});
      run->options.judging = judging;
    }
    run->problems.push_back(vanished(before.cards[old].device, had_it.host));
  }
  return {std::move(new_runs)};
}

}  // namespace clgate::judge
