#include "judge/recordings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/hosts.hpp"
#include "judge/phrases.hpp"
#include "judge/rates.hpp"
#include "judge/stretches.hpp"
#include "judge/summary.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "stats/critical_value.hpp"

namespace clgate::judge {
namespace {

using baseline::Recording;
using baseline::StoredRate;
using model::format_value;

/// Of one update of one host class. Further hosts are pooled with those whose own copy is nearest.
constexpr std::size_t kMostGroups = 8;

/// The runs that go into one recording.
struct Group {
  Source source;  ///< of its last run
  std::set<std::string> cards;
  std::optional<std::size_t> place;  ///< of the recording that lists them
  std::vector<const Measurements*> runs;
  std::set<std::string> failed;  ///< as slower, in their own runs

  const model::DeviceInfo& device() const { return source.device->device; }

  void add(const Group& more) {
    source = more.source;
    place = more.place;
    cards.insert(more.cards.begin(), more.cards.end());
    runs.insert(runs.end(), more.runs.begin(), more.runs.end());
    failed.insert(more.failed.begin(), more.failed.end());
  }
};

/// Whether they are as close to a recording as another run of its own host would be.
bool are_alike(const Compared& compared) {
  constexpr double kAlikeBandwidth = 0.03;
  constexpr double kAlikeOverhead = 0.25;
  constexpr double kErrors = 2;
  const auto is_close = [&](const Points& curve) {
    const stats::Loss loss = loss_of(curve);
    return std::abs(loss.own) <= (curve.front()->overhead ? kAlikeOverhead : kAlikeBandwidth) + kErrors * loss.error();
  };
  return std::abs(compared.copy.value_or(0)) <= kCalmCopy &&
         std::ranges::all_of(curves_of(all_of(compared.points)), is_close);
}

/// The runs of one card always go together. Cards that behave alike do too, unless they have different recordings.
std::vector<Group> groups_of(const std::vector<MeasuredRun>& runs, const baseline::HostClass& host) {
  const std::vector<const Recording*> recordings = recordings_of(host);
  std::map<std::string, Group> by_card;
  for (const MeasuredRun& run : runs) {
    const model::Card card(run.source.device->device, run.source.run->host);
    Group one{.source = run.source, .cards = {stored_name_of(card)}, .runs = {&run.measurements}};
    for (const model::Story& story : run.source.device->stories)
      one.failed.insert(story.checks.begin(), story.checks.end());
    for (std::size_t place = 0; place < recordings.size() && !one.place; ++place) {
      if (const std::string* name = find_card(*recordings[place], card)) {
        one.place = place;
        one.cards = {*name};
      }
    }
    by_card[*one.cards.begin()].add(one);
  }
  std::vector<Group> groups;
  std::vector<StoredRates> founders;
  for (const auto& [name, card] : by_card) {
    const Measurements measured = pooled(card.runs);
    std::map<std::pair<bool, double>, std::size_t> ranked;  // the alike ones first, and then the nearest hosts
    for (std::size_t index = 0; index < groups.size(); ++index) {
      if (groups[index].place != card.place) continue;
      const Compared compared = set_against(measured, founders[index]);
      if (const bool is_alike = are_alike(compared); is_alike || groups.size() >= kMostGroups)
        ranked.try_emplace({!is_alike, distance_of_hosts(compared)}, index);
    }
    if (!ranked.empty()) {
      groups[ranked.begin()->second].add(card);
      continue;
    }
    groups.push_back(card);
    founders.push_back(summarise(card.runs));
  }
  // Cards get their own recordings before a newcomer can take one.
  std::stable_partition(groups.begin(), groups.end(), [](const Group& group) { return group.place.has_value(); });
  return groups;
}

/// The points of every stretch that has moved beyond its noise, and beyond what the host may explain.
std::set<std::string> moved_among(const std::vector<Point>& points) {
  std::set<std::string> moved;
  for (const Stretch& stretch : stretches_of(all_of(points))) {
    const stats::Loss& loss = stretch.loss;
    if (std::max(loss.least(), -loss.most()) <= stats::critical_value(1) * loss.error() || !stretch.is_even()) continue;
    for (const Point* point : stretch.points) moved.insert(*point->id);
  }
  return moved;
}

bool is_better_known(const StoredRate& fresh, const Point& point) {
  const StoredRate& old = *point.stored;
  if (fresh.processes < kFewestForSpread) return false;
  return 2 * fresh.spread < old.spread || old.processes < kFewestForSpread || fresh.drift != old.drift ||
         lacks_witness(old, *point.measurement);
}

void inherit(const StoredRate& old, StoredRate& fresh, const model::Measurement& measurement) {
  fresh.tolerance_percent = old.tolerance_percent;
  fresh.note = old.note;
  if (fresh.processes < kFewestForSpread) {
    fresh.spread = old.spread;
    if (fresh.host_copy && !lacks_witness(old, measurement)) fresh.ratio_spread = old.ratio_spread;
  }
  const double best =
      model::round_to_digits(convert(old.best.value_or(old.value), old.unit, fresh.unit, measurement.bytes), 4);
  if (loss_between(best, fresh.value, fresh.unit) > 0) fresh.best = best;
}

std::string change_to(const Point& point, const StoredRate& rate) {
  const double lost = loss_since_best(rate);
  return model::clean_line(fmt::format(
      "~ {}: {} -> {}{}", *point.id, format_value(point.stored->value, point.stored->unit),
      format_value(rate.value, rate.unit),
      lost > point.tolerance()
          ? fmt::format("; {} than its best, {}", change_of(lost), format_value(rate.best.value_or(0), rate.unit))
          : ""));
}

class Recorder {
 public:
  Recorder(baseline::HostClass& host, const UpdateRequest& request, Update& update)
      : host_(host), before_(host), request_(request), update_(update) {}

  void store(const Group& group) {
    const Measurements measured = pooled(group.runs);
    const std::size_t place = place_for(group, measured);
    taken_.insert(place);
    if (place == recordings_of(host_).size()) {
      // A card that leaves a recording takes along what this update did not measure, and what the user has written.
      host_.other_hosts.push_back(group.place ? *recordings_of(before_).at(*group.place) : Recording());
      host_.other_hosts.back().cards.clear();
      update_.changes.push_back(fmt::format("+ a recording for {}, whose rates are unlike the others'",
                                            model::clean_line(group.source.run->host)));
    }
    Recording& recording = *recordings_of(host_).at(place);
    for (const std::string& card : group.cards) {
      if (recording.cards.contains(card)) continue;
      for (Recording* other : recordings_of(host_)) other->cards.erase(card);
      recording.cards.insert(card);
      update_.additions["cards"].push_back("+ card " + model::clean_line(card));
    }
    describe_host(group.source, recording);
    store_rates(group, measured, recording);
  }

 private:
  /// Whether the group may change this recording. Other cards' rates change with it only along with the driver.
  bool fits(const Recording& recording, const Group& group, const Compared& compared) const {
    const model::DeviceInfo& device = group.device();
    if (group.place) {
      return std::ranges::includes(group.cards, recording.cards) || recording.driver != device.driver_version ||
             are_alike(compared);
    }
    if (request_.host_changed && (recording.cards.empty() || device.uuid.empty())) return true;
    // The only recording of an old baseline names no host, and is taken for this one's.
    const bool is_unclaimed = recording.cards.empty() && (recording.rates.empty() || before_.other_hosts.empty());
    return is_unclaimed ? !may_be_another_host(compared, device) : are_alike(compared);
  }

  /// The group's own recording, or for newcomers that of the nearest host, if it fits. Failing that, a new one.
  std::size_t place_for(const Group& group, const Measurements& measured) const {
    const std::vector<Recording*> recordings = recordings_of(host_);
    std::map<double, std::size_t> fitting;
    for (std::size_t place = 0; place < recordings.size(); ++place) {
      if (taken_.contains(place) || group.place.value_or(place) != place) continue;
      const Compared compared = set_against(measured, recordings[place]->rates);
      if (fits(*recordings[place], group, compared)) fitting.try_emplace(distance_of_hosts(compared), place);
    }
    return fitting.empty() ? recordings.size() : fitting.begin()->second;
  }

  void store_rates(const Group& group, const Measurements& measured, Recording& recording) {
    StoredRates fresh = summarise(group.runs);
    Compared compared = set_against(measured, recording.rates);
    set_tolerances(compared.points, {}, tolerances_of(update_.baseline, &host_));
    const std::set<std::string> moved = moved_among(compared.points);
    const double witness = compared.copy.value_or(0);
    const bool is_disturbed = witness > kCalmCopy && !request_.host_changed;
    if (is_disturbed)
      update_.slower_hosts.push_back(
          fmt::format("{} on {}", change_of(witness), model::clean_line(group.source.run->host)));
    for (const Point& point : compared.points) {
      const StoredRate& old = *point.stored;
      StoredRate rate = std::move(fresh.extract(*point.id).mapped());
      if (group.runs.size() == 1) rate.drift = old.drift;
      const bool has_changed = moved.contains(*point.id) || group.failed.contains(*point.id) || rate.unit != old.unit ||
                               (!is_disturbed && std::abs(witness) > kCalmCopy);
      if (!has_changed && (is_disturbed || !is_better_known(rate, point))) continue;
      inherit(old, rate, *point.measurement);
      if (rate == old) continue;
      (has_changed ? update_.changes : update_.additions["rates whose noise is now better known"])
          .push_back(change_to(point, rate));
      recording.rates[*point.id] = std::move(rate);
    }
    for (const auto& [id, rate] : fresh) {
      update_.additions["rates"].push_back(
          model::clean_line(fmt::format("+ {}: {}", id, format_value(rate.value, rate.unit))));
    }
    recording.rates.merge(fresh);
  }

  baseline::HostClass& host_;
  const baseline::HostClass before_;
  const UpdateRequest& request_;
  Update& update_;
  std::set<std::size_t> taken_;
};

}  // namespace

void describe_host(const Source& source, Recording& recording) {
  const model::DeviceInfo& device = source.device->device;
  recording.driver = device.driver_version;
  recording.fingerprint = device.fingerprint;
  recording.kernel = source.run->kernel;
  if (device.link) recording.link = describe(*device.link);
}

void store_rates(std::vector<MeasuredRun> runs, baseline::HostClass& host, const UpdateRequest& request,
                 Update& update) {
  for (MeasuredRun& run : runs) {
    const std::size_t processes = processes_in(run.measurements);
    const std::size_t disturbed = drop_disturbed(run.measurements, run.earlier);
    if (disturbed == 0 || processes - disturbed >= kFewestForSpread) continue;
    update.disturbed.push_back(model::clean_line(fmt::format(
        "{} of {} on {}", disturbed, model::count_of(processes, "process", "processes"), run.source.run->host)));
  }
  Recorder recorder(host, request, update);
  for (const Group& group : groups_of(runs, host)) recorder.store(group);
}

}  // namespace clgate::judge
