#include "program/audit.hpp"

#include <algorithm>

#include "model/text.hpp"
#include "program/audit_differences.hpp"

namespace clgate::program::audit {
namespace {

using Sites = std::vector<SiteId>;

/// A program whose result is the toss of a coin gets through the whole audit to a finding less than once in 200 times.
constexpr int kConfirmations = 3;
constexpr std::size_t kMostCallsBlamed = 3;
constexpr std::size_t kMostVictims = 8;

/// Ends the search, or that under one behaviour.
struct Doubted {
  Doubt doubt;
};

bool refuses_memory(Behaviour behaviour) {
  return behaviour == Behaviour::no_pinned_memory || behaviour == Behaviour::failure_at_first_use;
}

bool orders_queues(Behaviour behaviour) {
  return behaviour == Behaviour::other_order || behaviour == Behaviour::call_order;
}

/// The first, the last and the largest, and then others from all over the run.
Sites victims_among(const std::vector<Note>& chances) {
  Sites victims;
  const auto add = [&](const Note& note) {
    if (victims.size() < kMostVictims && std::ranges::count(victims, note.site) == 0) victims.push_back(note.site);
  };
  add(chances.front());
  add(chances.back());
  add(*std::ranges::max_element(chances, {}, &Note::size));
  for (std::size_t step = 1; step < kMostVictims; ++step) add(chances[chances.size() * step / kMostVictims]);
  std::ranges::for_each(chances, add);
  return victims;
}

class Search {
 public:
  Search(Runs& runs, Audit& audit) : runs_(runs), audit_(audit) {}

  void run(const std::function<void(Behaviour)>& announce) {
    try {
      run_as_it_is();
      find_breaches();
      for (int number = 1; number <= static_cast<int>(Behaviour::failure_at_first_use); ++number)
        try_behaviour(static_cast<Behaviour>(number), announce);
      // Whatever else the program writes is then as it should be.
      if (!audit_.tried.empty()) repeat_plain_run();
    } catch (const Doubted& doubted) {
      // Nothing that was seen of such a program can be trusted.
      audit_.findings.clear();
      audit_.doubts = {doubted.doubt};
    }
  }

 private:
  /// A run whose result is not that of the program as it is.
  struct Change {
    Run run;
    std::string difference;
  };

  void run_as_it_is() {
    using enum Doubt::Cause;
    const Run& plain = audit_.plain = runs_.run({});
    notes_ = plain.notes;
    if (!notes_.has(Note::Kind::loaded)) throw Doubted{{not_loaded, ending_in_words(plain.ending)}};
    if (plain.ending.signal != 0) throw Doubted{{crashes, ending_in_words(plain.ending)}};
    if (!plain.ending.is_clean() && !notes_.has(Note::Kind::chance))
      throw Doubted{{fails_at_once, ending_in_words(plain.ending)}};
    for (std::size_t index = 0; index < audit_.compared.size(); ++index) {
      if (!exists(plain.file(index))) throw Doubted{{not_written, model::clean_line(audit_.compared[index])}};
    }
    notes_.read(repeat_plain_run().notes_file());
  }

  Run repeat_plain_run() {
    Run run = runs_.run({});
    if (const auto found = difference(audit_.plain, run, audit_.compared))
      throw Doubted{{.cause = Doubt::Cause::plain_runs_differ, .detail = *found, .run = run}};
    return run;
  }

  /// One map that is left open makes many later calls break a rule, and only the first is reported.
  void find_breaches() {
    for (const Note& breach : notes_.of_kind(Note::Kind::breach)) {
      const Site call = notes_.site(breach.site);
      const Site earlier = notes_.site(breach.other);
      const auto is_same = [&](const Finding& finding) { return finding.earlier_call->is_same_call(earlier); };
      if (!blamed_.contains(breach.other) && std::ranges::none_of(audit_.findings, is_same))
        audit_.findings.push_back({static_cast<Rule>(breach.which), {call}, earlier});
      blamed_.insert({breach.site, breach.other, breach.owner});
    }
  }

  std::vector<Note> open_chances(Behaviour behaviour) const {
    std::vector<Note> chances = notes_.chances_of(behaviour);
    if (orders_queues(behaviour) && !notes_.has(Note::Kind::several_queues)) return {};
    // These show other mistakes than those for which a call may have been blamed.
    if (refuses_memory(behaviour) || behaviour == Behaviour::dirty_memory) return chances;
    std::erase_if(chances, [&](const Note& chance) { return blamed_.contains(chance.site); });
    return chances;
  }

  bool has_found(Behaviour behaviour) const {
    return std::ranges::count(audit_.findings, decltype(Finding::cause)(behaviour), &Finding::cause) > 0;
  }

  void try_behaviour(Behaviour behaviour, const std::function<void(Behaviour)>& announce) {
    const std::vector<Note> chances = open_chances(behaviour);
    // A program that has lost a race as it is would show that mistake again under the order of its calls.
    if (chances.empty() || (behaviour == Behaviour::call_order && has_found(Behaviour::early_transfer))) return;
    announce(behaviour);
    audit_.tried.push_back(behaviour_ = behaviour);
    finding_ = {behaviour};
    try {
      if (refuses_memory(behaviour)) {
        try_victims(chances);
      } else {
        try_everywhere(chances);
      }
    } catch (const Doubted& doubted) {
      if (doubted.doubt.cause == Doubt::Cause::plain_runs_differ) throw;
      audit_.doubts.push_back(doubted.doubt);
      // The same cause would raise a doubt under the behaviours to come.
      for (const Note& chance : chances) blamed_.insert({chance.site, chance.owner});
    }
    if (!finding_.calls.empty()) audit_.findings.push_back(finding_);
  }

  void try_victims(const std::vector<Note>& chances) {
    for (const SiteId victim : victims_among(chances)) {
      if (finding_.calls.size() == kMostCallsBlamed || is_named(victim)) continue;
      const auto change = change_at({victim});
      if (!change) continue;
      if (!is_detour(change->run)) {
        confirm({victim}, *change);
      } else if (!audit_.detour) {
        audit_.detour = {.calls = {notes_.site(victim)}, .difference = change->difference, .run = change->run};
      }
    }
  }

  /// A program that stops enqueueing, or makes calls that no plain run makes, has seen the error and acted on it. It
  /// may then say so, and a kernel's fallback may round otherwise.
  bool is_detour(const Run& run) const {
    if (!run.ending.is_clean()) return false;
    if (!run.notes.has(Note::Kind::enqueued_again)) return true;
    return run.notes.has_site_unknown_to(notes_) &&
           (run.notes.has(Note::Kind::kernel_refused) || !compared_difference(audit_.plain, run, audit_.compared));
  }

  /// A missing event can be blamed on any command before it, so an order of queues names only one.
  void try_everywhere(const std::vector<Note>& chances) {
    const std::size_t most = orders_queues(behaviour_) ? 1 : kMostCallsBlamed;
    std::set<SiteId> seen;
    Sites sites;
    for (const Note& chance : chances) {
      if (seen.insert(chance.site).second) sites.push_back(chance.site);
    }
    for (std::size_t round = 0; round < most; ++round) {
      auto change = sites.empty() ? std::nullopt : change_at(sites);
      if (!change) return;
      Sites culprits = narrow(sites, *change);
      confirm(culprits, *change);
      std::erase_if(sites, [&](SiteId site) { return std::ranges::count(culprits, site) > 0; });
      blame(culprits, chances);
    }
    // More mistakes may be left, and would show under the behaviours to come with a wrong name.
    blame(sites, chances);
  }

  /// A run that does not end may be the layer's doing, so it accuses nobody.
  std::optional<Change> change_at(const Sites& sites) {
    const Run run = runs_.run({behaviour_, sites, settled_});
    if (run.is_overdue) throw Doubted{{Doubt::Cause::overdue, model::format_number(run.seconds), behaviour_, run}};
    // A held transfer also delays the commands after it. If its source stayed the same, one of those is to blame.
    if (behaviour_ == Behaviour::late_source && !run.notes.has(Note::Kind::source_changed) && run.ending.signal == 0 &&
        run.ending.status < 128)
      return std::nullopt;
    const auto found = (refuses_memory(behaviour_) ? mishandling : difference)(audit_.plain, run, audit_.compared);
    return found ? std::optional(Change{run, *found}) : std::nullopt;
  }

  /// Halves the sites for as long as one half is enough.
  Sites narrow(Sites sites, Change& change) {
    for (bool has_shrunk = true; has_shrunk && sites.size() > 1;) {
      const auto middle = sites.begin() + std::ssize(sites) / 2;
      has_shrunk = false;
      for (const Sites& half : {Sites(sites.begin(), middle), Sites(middle, sites.end())}) {
        const auto found = change_at(half);
        if (!found) continue;
        change = *found;
        sites = half;
        has_shrunk = true;
        break;
      }
    }
    return sites;
  }

  bool is_named(SiteId id) const {
    return std::ranges::any_of(finding_.calls, [&](const Site& call) { return call.is_same_call(notes_.site(id)); });
  }

  /// The change must come again each time, and never without the behaviour.
  void confirm(const Sites& culprits, const Change& change) {
    if (is_named(culprits.front())) return;
    if (const auto idle = change_at({}))
      throw Doubted{{Doubt::Cause::unexplained, idle->difference, behaviour_, idle->run}};
    for (int round = 0; round < kConfirmations; ++round) {
      repeat_plain_run();
      if (!change_at(culprits))
        throw Doubted{{Doubt::Cause::does_not_repeat, change.difference, behaviour_, change.run}};
    }
    finding_.calls.push_back(notes_.site(culprits.front()));
    finding_.needs_others |= culprits.size() > 1;
    if (finding_.run) return;
    finding_.difference = change.difference;
    finding_.run = change.run;
  }

  void blame(const Sites& sites, const std::vector<Note>& chances) {
    const std::set<SiteId> chosen(sites.begin(), sites.end());
    for (const Note& chance : chances) {
      if (chosen.contains(chance.site)) blamed_.insert({chance.site, chance.owner});
    }
    if (behaviour_ == Behaviour::late_source || behaviour_ == Behaviour::late_delivery)
      settled_.insert(sites.begin(), sites.end());
  }

  Runs& runs_;
  Audit& audit_;
  Notes notes_;               ///< of the first two runs
  std::set<SiteId> blamed_;   ///< the calls of findings, and those that made their objects
  std::set<SiteId> settled_;  ///< the transfers among them
  Behaviour behaviour_ = Behaviour::as_it_is;
  Finding finding_;  ///< under that behaviour
};

}  // namespace

model::ExitStatus Audit::status() const {
  if (!findings.empty()) return model::ExitStatus::failed;
  return doubts.empty() ? model::ExitStatus::passed : model::ExitStatus::could_not_run;
}

Audit audit(const std::vector<std::string>& command, const std::vector<std::string>& compared,
            const std::function<void(Behaviour)>& announce) {
  Runs runs(command, compared);
  Audit result{.compared = compared};
  try {
    Search(runs, result).run(announce);
  } catch (const std::exception&) {
    runs.put_back_files();
    throw;
  }
  runs.put_back_files();
  result.runs = runs.count();
  return result;
}

}  // namespace clgate::program::audit
