#include "judge/reference.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "baseline/store.hpp"
#include "judge/acceptance.hpp"
#include "judge/hosts.hpp"
#include "judge/rates.hpp"
#include "judge/recordings.hpp"
#include "judge/summary.hpp"
#include "model/failure.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::judge {
namespace {

using baseline::find_in;
using baseline::Recording;
using model::Cause;
using model::Verdict;

/// A filtered update stands in for a complete one, but only for a run that is filtered too.
std::string release_of(const baseline::Section& section, const model::Selection& selection) {
  const bool is_whole_run = selection.filter == model::Selection().filter && selection.exclude.empty() &&
                            selection.calls.empty() && selection.profile >= model::Profile::standard;
  return section.complete_for.empty() && !is_whole_run ? section.partial_for : section.complete_for;
}

void note_other_classes(const baseline::Baseline& baseline, const model::Card& card, bool is_class_chosen,
                        Reference& reference) {
  std::vector<std::string> names;
  for (const auto& [name, host] : baseline.hosts) {
    const auto lists_it = [&](const Recording* recording) { return find_card(*recording, card) != nullptr; };
    if (!is_class_chosen && std::ranges::any_of(recordings_of(host), lists_it)) {
      reference.without_recordings = Cause::host_class_changed;
      reference.host_classes = name;
      return;
    }
    names.push_back(name);
    reference.without_recordings = Cause::other_host_class;
  }
  reference.host_classes = model::join_in_prose(names);
}

void add_host_class(const baseline::HostClass& host, Reference& reference) {
  for (const Recording* recording : recordings_of(host)) {
    // A rate's tolerance in the first recording holds for the whole class.
    for (auto& [id, rate] : reference.recordings.emplace_back(*recording).rates) {
      const baseline::StoredRate* first = find_in(host.rates, id);
      if (!rate.tolerance_percent && first != nullptr) rate.tolerance_percent = first->tolerance_percent;
      reference.ran.insert(id);
    }
  }
}

/// A run that passed took few processes, too few for a spread. The one that its own baseline knew is better.
Recording recording_of(const std::vector<Source>& old) {
  std::vector<Measurements> measured;
  std::vector<const Measurements*> runs;
  measured.reserve(old.size());
  for (const Source& source : old) {
    runs.push_back(&measured.emplace_back(rates_to_record(*source.device)));
    drop_disturbed(measured.back(), {});
  }
  Recording recording{.cards = {stored_name_of({old.back().device->device, old.back().run->host})},
                      .rates = summarise(runs)};
  describe_host(old.back(), recording);
  for (const Source& source : old) {
    for (const model::CheckResult& check : source.device->checks) {
      const auto& comparison = check.judgement.comparison;
      baseline::StoredRate* rate = comparison ? find_in(recording.rates, check.info.id) : nullptr;
      if (!comparison || rate == nullptr || rate->processes >= kFewestForSpread) continue;
      rate->spread = comparison->spread;
      rate->ratio_spread = comparison->ratio_spread;
    }
  }
  return recording;
}

/// What the old run did not get to, or did with the wrong driver, is compared with nothing.
std::vector<model::Problem> problems_of(const std::vector<Source>& old, bool strict) {
  for (const Source& source : old) {
    for (const auto* problems : {&source.device->problems, &source.run->problems}) {
      for (const model::Problem& problem : *problems) {
        if (!is_red(problem.verdict) || is_about_reference(problem)) continue;
        return {
            {"Compare.OldRun", strict || problem.id == model::kMissingShard ? Verdict::fail : Verdict::skip,
             fmt::format("the old results may be incomplete or of the wrong driver, since they have the problem {}: {}",
                         problem.id, problem.message)}};
      }
    }
  }
  return {};
}

}  // namespace

Reference reference_from(const std::optional<baseline::Baseline>& baseline, const model::HostRun& run,
                         const model::DeviceResult& result) {
  if (!baseline) return {};
  const baseline::HostClass* host = find_in(baseline->hosts, result.host_class);
  Reference reference{.name = baseline::path_of(run.options.judging.baselines, result.device.key),
                      .device = {.driver_version = baseline->driver, .fingerprint = baseline->fingerprint},
                      .known_failures = baseline->known_failures,
                      .ran = baseline->ran,
                      .traits = baseline->traits,
                      .tolerances = tolerances_of(*baseline, host),
                      .release = release_of(*baseline, run.options.selection),
                      .pins_failures = true};
  if (host == nullptr) {
    note_other_classes(*baseline, {result.device, run.host}, !run.options.judging.host_class.empty(), reference);
  } else {
    add_host_class(*host, reference);
    reference.release_of_host = release_of(*host, run.options.selection);
    if (!run.options.selection.no_timing) reference.traits.insert(host->traits.begin(), host->traits.end());
  }
  for (const auto& [id, trait] : reference.traits) reference.ran.insert(id);
  return reference;
}

Reference reference_from(const std::vector<Source>& old, const model::Options& options) {
  if (old.empty()) return {};
  Reference reference{.name = "the old results",
                      .device = old.back().device->device,
                      .recordings = {recording_of(old)},
                      .release = old.front().run->version,
                      .release_of_host = old.front().run->version,
                      .problems = problems_of(old, options.judging.strict)};
  std::map<std::string, model::Trait> traits;
  for (const Source& source : old) {
    reference.selections.push_back(source.run->options.selection);
    KnownFailures built_in({}, source.device->device, {.no_built_in = options.judging.no_built_in});
    built_in.see(*source.device);
    for (auto& [id, entry] : entries_to_add(*source.device, built_in, "it failed in the old results too")) {
      if (const auto [held, is_first] = reference.known_failures.try_emplace(id, entry); !is_first)
        extend(held->second, entry);
    }
    for (const model::CheckResult& check : source.device->checks) {
      const std::string& id = check.info.id;
      const model::Observation& seen = check.observation;
      if (seen.shrunk && !seen.shrunk->is_intermittent && source.run->options.execution.seed == options.execution.seed)
        reference.failed_sequences.emplace(id, seen);
      if (seen.outcome != model::Outcome::completed) {
        if (needs_reference(check.info)) reference.unmeasured.emplace(id, seen);
      } else if (seen.trait && check.info.kind == model::Kind::trait) {
        if (options.selection.no_timing && is_per_host(check.info, *seen.trait)) continue;
        if (const auto [held, is_first] = traits.try_emplace(id, *seen.trait); !is_first)
          pool(held->second, *seen.trait);
      }
      if (has_run(check)) reference.ran.insert(id);
    }
  }
  for (const auto& [id, trait] : traits) reference.traits[id] = to_store(trait);
  return reference;
}

}  // namespace clgate::judge
