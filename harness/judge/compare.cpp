#include "judge/compare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/judge.hpp"
#include "judge/summary.hpp"
#include "judge/update.hpp"
#include "model/failure.hpp"
#include "model/groups.hpp"
#include "model/text.hpp"
#include "stats/critical_value.hpp"

namespace clgate::judge {
namespace {

using baseline::Baseline;
using baseline::find_in;
using baseline::StoredRate;
using model::DeviceResult;
using model::HostRun;
using model::Verdict;

/// The runs of one card, which are pooled.
struct Card {
  std::pair<std::string, std::string> place;  ///< host and address
  std::vector<Source> sources;
  const Card* counterpart = nullptr;

  const model::DeviceInfo& device() const { return sources.front().device->device; }
};

std::vector<Card> cards_in(const model::Results& results, bool by_host) {
  model::Groups<std::tuple<std::string, std::string, std::string>, Card> by_name;
  for (const HostRun& run : results.runs) {
    for (const DeviceResult& result : run.devices) {
      const model::DeviceInfo& device = result.device;
      const bool alone =
          !by_host && std::ranges::count(run.devices, device.key, [](const auto& one) { return one.device.key; }) == 1;
      const std::pair place(by_host ? run.host : "", alone ? device.key : device.selector);
      Card& card = by_name[{place.first, place.second, device.uuid}];
      card.place = place;
      card.sources.push_back({&run, &result});
    }
  }
  std::vector<Card> cards;
  cards.reserve(by_name.size());
  for (auto& [name, card] : by_name) cards.push_back(std::move(card));
  return cards;
}

void pair_up(std::vector<Card>& old_cards, std::vector<Card>& new_cards) {
  const auto pair_by = [&](const auto& name_of_card, bool must_be_unique) {
    std::map<decltype(name_of_card(Card())), std::array<std::vector<Card*>, 2>> sides;
    for (std::vector<Card>* cards : {&old_cards, &new_cards}) {
      for (Card& card : *cards) {
        if (card.counterpart == nullptr) sides[name_of_card(card)][cards == &old_cards ? 0 : 1].push_back(&card);
      }
    }
    for (const auto& [name, both] : sides) {
      const auto& [before, now] = both;
      if (must_be_unique && (before.size() != 1 || now.size() != 1 || now[0]->device().uuid.empty())) continue;
      for (std::size_t index = 0; index < std::min(before.size(), now.size()); ++index) {
        before[index]->counterpart = now[index];
        now[index]->counterpart = before[index];
      }
    }
  };
  pair_by([](const Card& card) { return std::pair(card.device().key, card.device().uuid); }, true);
  pair_by([](const Card& card) { return std::tuple(card.device().key, card.place, card.device().uuid); }, false);
  pair_by([](const Card& card) { return std::pair(card.device().key, card.place); }, false);
}

void note_if_replaced(DeviceResult& result, const model::DeviceInfo& before) {
  const std::string& uuid = result.device.uuid;
  if (uuid.empty() || before.uuid.empty() || uuid == before.uuid) return;
  result.problems.push_back(
      {model::kReplacedCard, Verdict::skip,
       fmt::format("a card has been replaced: {} was {}, and is {}", result.device.selector, before.uuid, uuid)});
}

std::size_t count_rates(const model::Results& results) {
  std::size_t rates = 0;
  for (const HostRun& run : results.runs) {
    for (const DeviceResult& device : run.devices) {
      rates +=
          std::ranges::count_if(device.checks, [](const auto& check) { return check.info.kind == model::Kind::rate; });
    }
  }
  return rates;
}

/// A run that passed took few processes, too few for a spread; the one that its own baseline knew is better.
void prefer_stored_spreads(baseline::Recording& host, const std::vector<Source>& sources) {
  for (const Source& source : sources) {
    for (const model::CheckResult& check : source.device->checks) {
      StoredRate* rate = find_in(host.rates, check.info.id);
      const auto& comparison = check.judgement.comparison;
      if (rate == nullptr || !comparison || rate->processes >= kFewestForSpread) continue;
      rate->spread = comparison->spread;
      rate->ratio_spread = comparison->ratio_spread;
    }
  }
}

/// What a run made of its own baseline has no bearing here. What it missed, such as the expected driver, has.
bool is_of_judging(const model::Problem& problem) {
  return problem.id == model::kMissingBaseline || model::suite_of(problem.id) == "Compare";
}

/// A fix is no regression.
void pass_as_fixed(model::CheckResult& check, const std::string& bug) {
  check.judgement = {
      .message = "it failed in the old results, and now passes", .cause = model::kCauseFixed, .bug = bug};
  check.rerun.clear();
}

/// A comparison has no probes, but the very same sequences passing show a fix as well.
void find_fixed_sequences(DeviceResult& device, const HostRun& run, const Source& old) {
  if (old.run->options.execution.seed != run.options.execution.seed) return;
  for (const model::CheckResult& before : old.device->checks) {
    const model::Observation& failure = before.observation;
    if (!failure.shrunk || failure.shrunk->is_intermittent) continue;
    for (model::CheckResult& check : device.checks) {
      if (check.info.id == before.info.id && check.judgement.verdict == Verdict::pass &&
          check.observation.left_out == failure.left_out)
        pass_as_fixed(check, bug_of(failure));
    }
  }
}

/// `parts` has the device and any other new results of its card, such as those of other suites.
void judge_again(DeviceResult& device, const HostRun& run, const std::vector<Source>& parts,
                 const std::optional<Baseline>& baseline, double critical_value) {
  const Judge judge(baseline, device.device, kComparedClass, run.options);
  std::size_t missing = 0;
  if (baseline) {
    std::set<std::string_view> present;
    for (const Source& part : parts) {
      for (const model::CheckResult& check : part.device->checks) {
        if (!check.observation.not_run || !judge.known().saw_pass(check.info.id)) present.insert(check.info.id);
      }
    }
    const auto count_missing = [&](const auto& table) {
      for (const auto& entry : table) missing += present.contains(entry.first) ? 0 : 1;
    };
    count_missing(baseline->traits);
    count_missing(baseline->hosts.at(kComparedClass).traits);
    count_missing(baseline->hosts.at(kComparedClass).rates);
    // A failed exit is listed though it was not selected, and is absent once it is mended.
    for (const std::string& id : baseline->ran) missing += present.contains(id) || id == model::kExitCheck ? 0 : 1;
  }
  for (model::CheckResult& check : device.checks) {
    if (check.observation.measurement) check.observation.measurement->against.clear();
  }
  judge.judge(device, final_policy(critical_value));
  device.baseline.clear();
  device.changes.clear();
  std::erase_if(device.problems, is_of_judging);
  judge.conclude(device, run);
  const auto is_unmatched = [](const model::CheckResult& check) {
    return check.judgement.cause == model::kCauseNoBaseline;
  };
  if (std::erase_if(device.problems, is_of_judging) > 0 && std::ranges::any_of(device.checks, is_unmatched)) {
    device.problems.push_back(
        {"Compare.Cards", Verdict::fail,
         "the card is not in the old results, so its traits and rates were compared with nothing"});
  }
  if (missing == 0) return;
  device.problems.push_back(
      {"Compare.Checks", run.options.judging.strict ? Verdict::fail : Verdict::skip,
       fmt::format("{} not in the new ones",
                   model::count_of(missing, "check of the old results is", "checks of the old results are"))});
}

/// What the old run did not get to, or did with the wrong driver, has been compared with nothing.
void note_if_cut_short(DeviceResult& device, const std::vector<Source>& old, bool strict) {
  for (const Source& source : old) {
    for (const auto* problems : {&source.device->problems, &source.run->problems}) {
      const auto error = std::ranges::find_if(
          *problems, [](const model::Problem& problem) { return is_red(problem.verdict) && !is_of_judging(problem); });
      if (error == problems->end()) continue;
      device.problems.push_back(
          {"Compare.OldRun", strict || error->id == model::kMissingShard ? Verdict::fail : Verdict::skip,
           fmt::format("the old results may be incomplete or of the wrong driver, since they have the problem {}: {}",
                       error->id, error->message)});
      return;
    }
  }
}

bool is_one_host(const model::Results& results) {
  return std::ranges::all_of(results.runs, [&](const HostRun& run) { return run.host == results.runs.front().host; });
}

/// A trait or a rate that the old run tried and did not get is no fault of the new one.
void excuse_unmatched(DeviceResult& device, const Source& old) {
  for (model::CheckResult& check : device.checks) {
    if (check.judgement.cause != model::kCauseNoBaseline) continue;
    const auto& checks = old.device->checks;
    const auto before = std::ranges::find(checks, check.info.id, [](const auto& one) { return one.info.id; });
    if (before == checks.end() || before->observation.outcome == model::Outcome::completed) continue;
    const bool is_open = before->judgement.verdict == Verdict::inconclusive;
    const std::string cause = "the old driver gave nothing to compare it with";
    check.judgement = {is_open ? Verdict::inconclusive : Verdict::skip,
                       fmt::format("{}: {}", cause, model::first_line(before->observation.detail)), cause};
    check.rerun.clear();
  }
}

}  // namespace

Baseline baseline_from(const std::vector<Source>& sources, bool no_built_in) {
  Baseline baseline = update({}, sources,
                             {.accept_failures = "it failed in the old results too",
                              .host_class = kComparedClass,
                              .no_built_in = no_built_in})
                          .baseline;
  // However few checks the old run chose, it could not have those of a later clgate.
  baseline.complete_for = baseline.hosts[kComparedClass].complete_for = sources.front().run->version;
  for (baseline::Recording* recording : recordings_of(baseline.hosts[kComparedClass]))
    prefer_stored_spreads(*recording, sources);
  return baseline;
}

void conclude_comparison(DeviceResult& device, const HostRun& run, const std::vector<Source>& old) {
  device.baseline = model::kOldResults;
  for (model::CheckResult& check : device.checks) {
    if (check.judgement.cause == model::kCauseFixed) pass_as_fixed(check, check.judgement.bug);
  }
  note_if_cut_short(device, old, run.options.judging.strict);
  find_fixed_sequences(device, run, old.front());
  excuse_unmatched(device, old.front());
}

model::Results compare(const model::Results& old_results, model::Results new_results, const model::Judging& judging,
                       Pairing pairing, std::size_t rates_of_fleet) {
  const bool by_host = pairing == Pairing::by_host || !is_one_host(old_results) || !is_one_host(new_results);
  std::vector<Card> old_cards = cards_in(old_results, by_host);
  std::vector<Card> new_cards = cards_in(new_results, by_host);
  pair_up(old_cards, new_cards);
  std::map<const DeviceResult*, const Card*> card_of;
  for (const Card& card : new_cards) {
    for (const Source& source : card.sources) card_of[source.device] = &card;
  }

  const double critical_value = stats::critical_value(std::max(rates_of_fleet, count_rates(new_results)));
  for (HostRun& run : new_results.runs) {
    run.options.judging.strict = judging.strict;
    run.options.judging.tolerance_percent = judging.tolerance_percent;
    run.options.judging.overhead_tolerance_percent = judging.overhead_tolerance_percent;
    run.options.judging.no_built_in = judging.no_built_in;
    run.options.judging.against.clear();
    run.options.judging.against_results = judging.against_results;
    std::erase_if(run.problems, is_of_judging);
    for (DeviceResult& device : run.devices) {
      const Card& card = *card_of.at(&device);
      const Card* old = card.counterpart;
      judge_again(device, run, card.sources,
                  old != nullptr ? std::optional(baseline_from(old->sources, judging.no_built_in)) : std::nullopt,
                  critical_value);
      if (old == nullptr) {
        run.notes.push_back(
            fmt::format("{} ({}) is not in the old results", device.device.name, device.device.selector));
        continue;
      }
      conclude_comparison(device, run, old->sources);
      note_if_replaced(device, old->device());
    }
  }

  for (const Card& card : old_cards) {
    if (card.counterpart != nullptr) continue;
    const HostRun& before = *card.sources.front().run;
    const model::DeviceInfo& device = card.device();
    auto run = by_host ? std::ranges::find(new_results.runs, before.host, &HostRun::host) : new_results.runs.begin();
    if (run == new_results.runs.end()) {
      run = new_results.runs.insert(
          run, {.host = before.host, .version = before.version, .started = before.started, .options = before.options});
      run->options.judging = judging;
    }
    run->problems.push_back({"Compare.Cards", Verdict::fail,
                             fmt::format("a card has vanished: {} ({}) on {} is in the old results and not in the new",
                                         device.name, device.selector, before.host)});
  }
  new_results.outliers.clear();
  return new_results;
}

}  // namespace clgate::judge
