#include "judge/update.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/acceptance.hpp"
#include "judge/hosts.hpp"
#include "judge/judge.hpp"
#include "judge/rates.hpp"
#include "judge/recordings.hpp"
#include "model/failure.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "os/error.hpp"

namespace clgate::judge {
namespace {

using baseline::Baseline;
using baseline::find_in;
using baseline::HostClass;
using baseline::KnownFailure;
using baseline::Section;
using baseline::StoredTrait;
using model::CheckResult;
using model::Outcome;

constexpr int kFewestToSettle = 3;

struct PooledTrait {
  model::Trait trait;
  std::string host;
  int processes = 1;
};

/// What the sources say about one place in the file: the device's section, or a host class.
struct Pool {
  std::map<std::string, PooledTrait> traits;
  std::vector<MeasuredRun> runs;
};

std::string gist_of(const model::Observation& observation) {
  return model::clean_line(model::first_line(observation.detail));
}

bool is_unfiltered(const Source& source) {
  const model::Selection& selection = source.run->options.selection;
  const auto cut_short = [](const model::Problem& problem) { return problem.verdict == model::Verdict::error; };
  return selects_every_suite(selection) && selection.profile >= model::Profile::standard &&
         std::ranges::none_of(source.run->problems, cut_short) &&
         std::ranges::none_of(source.device->problems, cut_short);
}

void date(Section& section, const std::string& version, bool is_complete) {
  if (is_complete) section.complete_for = version;
  section.partial_for = section.complete_for.empty() ? version : "";
}

class Updater {
 public:
  Updater(const std::optional<Baseline>& old, const UpdateRequest& request)
      : old_(old), request_(request), result_{old.value_or(Baseline())} {}

  void take(const Source& source) {
    const model::DeviceInfo& device = source.device->device;
    const std::string& host_class = request_.host_class.empty() ? source.device->host_class : request_.host_class;
    Baseline& baseline = result_.baseline;
    baseline.key = device.key;
    baseline.name = device.name;
    if (old_ && baseline.driver != device.driver_version)
      say("driver {} -> {}", baseline.driver, device.driver_version);
    if (!baseline.fingerprint.empty() && !device.fingerprint.empty() && baseline.fingerprint != device.fingerprint)
      say("driver's build {} -> {}", baseline.fingerprint, device.fingerprint);
    baseline.driver = device.driver_version;
    baseline.fingerprint = device.fingerprint;

    classes_seen_.insert(host_class);
    const Reference before = reference_from(old_, {}, {device, host_class});
    KnownFailures known(before, device, {.no_built_in = request_.no_built_in});
    known.see(*source.device);
    for (auto& [id, entry] : entries_to_add(*source.device, known, request_.accept_failures))
      list(id, std::move(entry), known.stored_for(id));
    if (!request_.accept_failures.empty() && driver_of(before.device) == driver_of(device) &&
        !device.fingerprint.empty()) {
      for (auto& [id, entry] : races_in(*source.device, known)) list(id, std::move(entry), nullptr);
    }
    for (const CheckResult& check : source.device->checks) {
      const model::Observation& seen = check.observation;
      if (seen.not_run) continue;
      if (has_failed(seen)) {
        take_failure(check, known);
      } else if (seen.outcome == Outcome::completed) {
        take_completed(check, source, host_class);
      } else if (seen.outcome == Outcome::inconclusive) {
        ++result_.inconclusive[gist_of(seen)];
        if (is_red(check.judgement.verdict)) gone_[check.info.id] = "it has lost its evidence";
      } else if (!check.info.needs_peer && !seen.external) {  // another host may have what this one lacks
        gone_[check.info.id] = "the device no longer supports it";
      }
    }

    const bool complete = is_unfiltered(source) && !request_.filtered;
    date(baseline, source.run->version, complete);
    if (const Measurements rates = rates_to_record(*source.device); !rates.empty()) {
      hosts_[host_class].runs.push_back({source, rates, earlier_rates(before, {device, source.run->host}, rates)});
    } else {
      take_link(*source.device, before, host_class);
    }
    if (!hosts_.contains(host_class)) return;
    HostClass& host = baseline.hosts[host_class];
    if (host.rates.empty()) describe_host(source, host);
    date(host, source.run->version, complete && !source.run->options.selection.no_timing);
  }

  Update finish() {
    Baseline& baseline = result_.baseline;
    store_traits(device_, baseline);
    for (auto& [host_class, pool] : hosts_) {
      store_traits(pool, baseline.hosts[host_class]);
      for (MeasuredRun& run : pool.runs)
        std::erase_if(run.measurements, [&](const auto& entry) { return failed_.contains(entry.first); });
      store_rates(std::move(pool.runs), baseline.hosts[host_class], request_, result_);
      // A trait that now rests on timing would else be hidden by its old entry.
      for (const auto& [id, trait] : pool.traits) {
        const StoredTrait* old = find_in(baseline.traits, id);
        if (old == nullptr || device_.traits.contains(id)) continue;
        if (!old->note.empty()) baseline.hosts[host_class].traits[id].note = old->note;
        say("- {}: {} by {}; it now rests on timing", id, old->value, old->evidence);
        baseline.traits.erase(id);
      }
    }
    settle_known_failures();
    const auto is_new = [&](const std::string& id) { return !old_ || !old_->ran.contains(id); };
    if (const auto added = std::ranges::count_if(baseline.ran, is_new); added > 0) {
      say("+ {} seen to run", model::count_of(added, "contract or limit", "contracts and limits"));
    }
    for (const auto& [id, why] : gone_) {
      if (!passed_.contains(id) && !failed_.contains(id)) drop(id, why);
    }
    if (request_.existing) {
      for (const std::string& id : entries_without_check(baseline, *request_.existing)) drop(id, "no such check");
    }
    return std::move(result_);
  }

 private:
  template <class... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    result_.changes.push_back(model::clean_line(fmt::format(format, std::forward<Arguments>(arguments)...)));
  }

  void take_completed(const CheckResult& check, const Source& source, const std::string& host_class) {
    const std::string& id = check.info.id;
    const model::Observation& seen = check.observation;
    passed_.insert(id);
    if (const KnownFailure* entry = old_ ? find_in(old_->known_failures, id) : nullptr) {
      if (could_show_failure(check.info, seen, source.run->options.selection)) {
        unlisted_[id] = "it now passes";
      } else if (model::suite_of(id) == model::kSequenceSuite && entry->avoid.empty()) {
        // An entry for a whole case of sequences guards against nothing, and would excuse the next bug.
        unlisted_[id] = "it passes with a feature left out, which proves no fix";
      }
    }
    if (check.info.kind == model::Kind::trait && seen.trait) {
      result_.baseline.ran.erase(id);  // if it used to be a contract
      take_trait(id, {*seen.trait, source.run->host, seen.processes},
                 is_per_host(check.info, *seen.trait) ? hosts_[host_class] : device_);
    } else if (check.info.kind != model::Kind::rate && has_run(check)) {
      result_.baseline.ran.insert(id);
    }
  }

  /// For an update without rates; one with rates stores the link beside them.
  void take_link(const model::DeviceResult& device, const Reference& before, const std::string& host_class) {
    for (const CheckResult& check : device.checks) {
      const std::string link = narrowed_link(check.observation, before);
      if (link.empty()) continue;
      const std::string old = std::exchange(result_.baseline.hosts.at(host_class).link, link);
      if (old != link) say("~ link {} -> {}", old, link);
    }
  }

  /// An entry is replaced only once its probe no longer shows it, and a sequence only by another. Otherwise it is
  /// added to.
  void list(const std::string& id, KnownFailure failure, const KnownBug* stored) {
    const auto [place, is_new] = result_.baseline.known_failures.try_emplace(id, failure);
    KnownFailure& entry = place->second;
    const KnownFailure before = entry;
    const bool is_first = listed_.insert(id).second;
    if (is_first && stored != nullptr && is_outdated(*stored) &&
        !(baseline::is_sequence(entry.probe) && failure.probe.empty())) {
      if (!entry.note.empty()) failure.note = entry.note;
      entry = failure;
    }
    extend(entry, failure);
    if (!is_new && entry == before) return;
    result_.additions["known failures: " + model::clean_line(entry.reason)].push_back(model::clean_line(
        fmt::format("{} known failure {}: {}{}", is_new ? '+' : '~', id, entry.reason,
                    entry.avoid.empty() ? "" : "; sequences leave out " + model::join_in_prose(entry.avoid))));
  }

  static void take_trait(const std::string& id, const PooledTrait& seen, Pool& into) {
    const auto [entry, is_first] = into.traits.try_emplace(id, seen);
    if (is_first) return;
    model::Trait& held = entry->second.trait;
    const bool differ = held.value != seen.trait.value || held.evidence != seen.trait.evidence;
    if (differ && !(held.rests_on_timing() && seen.trait.rests_on_timing())) {
      throw Error(model::clean_line(fmt::format(
          "the results conflict on the trait {}: \"{}\" by {} on {}, and \"{}\" by {} on {}; no baseline was changed",
          id, held.value, held.evidence, entry->second.host, seen.trait.value, seen.trait.evidence, seen.host)));
    }
    pool(held, seen.trait);
    entry->second.processes += seen.processes;
  }

  void take_failure(const CheckResult& check, const KnownFailures& known) {
    const std::string& id = check.info.id;
    const bool is_listed = known.bug_behind(id, check.observation) != nullptr;
    const bool is_in_doubt = request_.accept_failures.empty() && known.is_in_doubt(id, check.observation);
    if (!is_listed && (!is_established(check.observation) || is_in_doubt)) {
      ++result_.inconclusive[gist_of(check.observation)];
      return;
    }
    failed_.insert(id);
    const bool is_replaced = check.observation.shrunk && listed_.contains(id_of_entry(check));
    if (is_replaced && result_.baseline.known_failures.erase(id) > 0)
      say("- known failure {}: it is now told by its features", id);
    if (!is_listed && request_.accept_failures.empty()) {
      result_.refused.push_back(fmt::format("{}: {}", model::clean_line(check.info.id), gist_of(check.observation)));
    } else if (has_run(check)) {
      result_.baseline.ran.insert(check.info.id);
    }
  }

  void settle_known_failures() {
    auto& known = result_.baseline.known_failures;
    for (const std::string& id : passed_) {
      KnownFailure* entry = find_in(known, id);
      if (entry == nullptr || entry->flaky) continue;
      if (failed_.contains(id)) {
        entry->flaky = true;
        say("~ known failure {}: flaky, since it passed in some results", id);
      } else if (unlisted_.contains(id)) {
        known.erase(id);
        say("- known failure {}: {}", id, unlisted_.at(id));
      }
    }
  }

  void store_traits(const Pool& pool, Section& section) {
    for (const auto& [id, pooled] : pool.traits) {
      StoredTrait fresh = to_store(pooled.trait);
      const StoredTrait* old = find_in(section.traits, id);
      if (old == nullptr) {
        result_.additions["traits"].push_back(
            model::clean_line(fmt::format("+ {}: {} by {}", id, fresh.value, fresh.evidence)));
      } else {
        const bool ratio_moved =
            old->ratio && fresh.ratio && std::abs(std::log(*fresh.ratio / *old->ratio)) >= std::log(kTraitMargin);
        // A process or two agreeing is no sign that the trait has settled.
        fresh.unstable = fresh.unstable || (old->unstable && pooled.processes < kFewestToSettle);
        const bool same_answer = old->unstable == fresh.unstable && (fresh.unstable || old->value == fresh.value);
        if (same_answer && old->evidence == fresh.evidence && !ratio_moved) continue;
        fresh.note = old->note;
        say("~ {}: {} by {} -> {} by {}{}", id, old->value, old->evidence, fresh.value, fresh.evidence,
            fresh.unstable ? ", unstable" : "");
      }
      section.traits[id] = fresh;
    }
  }

  /// A check that one host class lacks may run on another, so only a check that is gone is dropped from all of them.
  void drop(const std::string& id, const char* why) {
    Baseline& baseline = result_.baseline;
    std::size_t dropped = baseline.ran.erase(id) + baseline.traits.erase(id) + baseline.known_failures.erase(id);
    for (auto& [host_class, host] : baseline.hosts) {
      if (gone_.contains(id) && !classes_seen_.contains(host_class)) continue;
      dropped += host.traits.erase(id);
      for (baseline::Recording* recording : recordings_of(host)) dropped += recording->rates.erase(id);
    }
    if (dropped > 0) say("- {}: {}", id, why);
  }

  const std::optional<Baseline>& old_;
  const UpdateRequest& request_;
  Update result_;
  Pool device_;
  std::map<std::string, Pool> hosts_;
  std::set<std::string> classes_seen_;
  std::set<std::string> listed_;  ///< the entries that this update has made or added to
  std::set<std::string> passed_;
  std::map<std::string, const char*> unlisted_;  ///< known failures that a pass has outdated, and why
  std::set<std::string> failed_;
  std::map<std::string, const char*> gone_;  ///< checks that have nothing to record any more, and why
};

}  // namespace

Update update(const std::optional<Baseline>& old, const std::vector<Source>& sources, const UpdateRequest& request) {
  Updater updater(old, request);
  for (const Source& source : sources) updater.take(source);
  return updater.finish();
}

std::vector<std::string> entries_without_check(const Baseline& baseline, const std::set<std::string>& existing) {
  std::set<std::string> ids = baseline.ran;
  const auto add_keys = [&](const auto& table) {
    for (const auto& entry : table) ids.insert(entry.first);
  };
  add_keys(baseline.traits);
  for (const auto& [name, host] : baseline.hosts) {
    add_keys(host.traits);
    for (const baseline::Recording* recording : recordings_of(host)) add_keys(recording->rates);
  }
  for (const auto& entry : baseline.known_failures) {
    if (baseline::is_sequence(entry.second.probe) && model::is_probe(entry.first)) continue;
    const auto covers = [&](const std::string& id) { return model::matches_glob(entry.first, id); };
    if (!existing.contains(entry.first) && std::ranges::none_of(existing, covers)) ids.insert(entry.first);
  }
  std::vector<std::string> strays;
  // The user's own checks can be missed only if their folder was named.
  if (std::ranges::none_of(existing, model::is_own)) std::erase_if(ids, model::is_own);
  std::ranges::set_difference(ids, existing, std::back_inserter(strays));
  return strays;
}

}  // namespace clgate::judge
