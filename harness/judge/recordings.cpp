#include "judge/recordings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/hosts.hpp"
#include "judge/phrases.hpp"
#include "judge/rates.hpp"
#include "judge/stretches.hpp"
#include "judge/summary.hpp"
#include "judge/tolerance.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "stats/critical_value.hpp"

namespace clgate::judge {
namespace {

using baseline::Recording;
using baseline::StoredRate;
using model::format_value;

/// Of one update of one host class. Further hosts are pooled with those that are nearest.
constexpr std::size_t kMostGroups = 8;

/// The runs that go into one recording.
struct Group {
  Source source;  ///< of its last run
  std::set<std::string> cards;
  std::vector<const Measurements*> runs;
  std::set<std::string> failed;  ///< as slower, in their own runs

  const model::DeviceInfo& device() const { return source.device->device; }

  void add(const Group& more) {
    source = more.source;
    cards.insert(more.cards.begin(), more.cards.end());
    runs.insert(runs.end(), more.runs.begin(), more.runs.end());
    failed.insert(more.failed.begin(), more.failed.end());
  }
};

/// The runs of one card always go together. A card with no UUID is known by its host's name.
std::vector<Group> groups_of(const std::vector<MeasuredRun>& runs) {
  std::map<std::string, Group> by_card;
  for (const MeasuredRun& run : runs) {
    const std::string& uuid = run.source.device->device.uuid;
    Group one{.source = run.source, .runs = {&run.measurements}};
    if (!uuid.empty()) one.cards.insert(uuid);
    for (const model::Story& story : run.source.device->stories)
      one.failed.insert(story.checks.begin(), story.checks.end());
    by_card[uuid.empty() ? run.source.run->host : uuid].add(one);
  }
  std::vector<Group> groups;
  std::vector<StoredRates> founders;
  for (const auto& entry : by_card) {
    const Group& card = entry.second;
    const Measurements measured = pooled(card.runs);
    const auto nearest = std::ranges::min_element(
        founders, {}, [&](const StoredRates& rates) { return distance_between(measured, rates); });
    if (nearest != founders.end() && (groups.size() == kMostGroups || are_alike(measured, *nearest))) {
      groups[nearest - founders.begin()].add(card);
    } else {
      groups.push_back(card);
      founders.push_back(summarise(card.runs));
    }
  }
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

void inherit(const StoredRate& old, StoredRate& fresh, std::uint64_t bytes) {
  fresh.tolerance_percent = old.tolerance_percent;
  fresh.note = old.note;
  if (fresh.processes < kFewestForSpread) {
    fresh.spread = old.spread;
    if (old.host_copy && fresh.host_copy && old.link_kernel.has_value() == fresh.link_kernel.has_value())
      fresh.ratio_spread = old.ratio_spread;
  }
  const double best = model::round_to_digits(convert(old.best.value_or(old.value), old.unit, fresh.unit, bytes), 4);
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
      : host_(host), request_(request), update_(update) {}

  void store(const Group& group) {
    const Measurements measured = pooled(group.runs);
    const std::size_t place = place_for(group, measured);
    taken_.insert(place);
    if (place == recordings_of(host_).size()) {
      host_.other_hosts.emplace_back();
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
  static bool lists_one_of(const Recording& recording, const Group& group) {
    return std::ranges::any_of(group.cards, [&](const std::string& card) { return recording.cards.contains(card); });
  }

  /// Whether the group may change this recording. Other cards' rates change with it only along with the driver.
  bool fits(const Recording& recording, const Group& group, const Measurements& measured) const {
    const model::DeviceInfo& device = group.device();
    if (group.cards.empty() || recording.cards.empty()) {
      return request_.host_changed || !may_be_another_host(set_against(measured, recording.rates), device);
    }
    return std::ranges::includes(group.cards, recording.cards) ||
           (lists_one_of(recording, group) && recording.driver != device.driver_version) ||
           are_alike(measured, recording.rates);
  }

  /// Of the recordings that fit, one that lists a card of the group, or else the nearest. Failing that, a new one.
  std::size_t place_for(const Group& group, const Measurements& measured) const {
    const std::vector<Recording*> recordings = recordings_of(host_);
    std::vector<std::size_t> free;
    for (std::size_t place = 0; place < recordings.size(); ++place) {
      if (!taken_.contains(place) && fits(*recordings[place], group, measured)) free.push_back(place);
    }
    if (free.empty()) return recordings.size();
    return std::ranges::min(free, {}, [&](std::size_t place) {
      const Recording& recording = *recordings[place];
      return std::pair(!lists_one_of(recording, group), distance_between(measured, recording.rates));
    });
  }

  void store_rates(const Group& group, const Measurements& measured, Recording& recording) {
    StoredRates fresh = summarise(group.runs);
    Compared compared = set_against(measured, recording.rates);
    set_tolerances(compared.points, {}, host_, update_.baseline);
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
      inherit(old, rate, point.measurement->bytes);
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
  const UpdateRequest& request_;
  Update& update_;
  std::set<std::size_t> taken_;
};

}  // namespace

void describe_host(const Source& source, Recording& recording) {
  const model::DeviceInfo& device = source.device->device;
  recording.driver = device.driver_version;
  recording.kernel = source.run->kernel;
  if (device.link) recording.link = describe(*device.link);
}

void store_rates(std::vector<MeasuredRun> runs, baseline::HostClass& host, const UpdateRequest& request,
                 Update& update) {
  for (MeasuredRun& run : runs) {
    const std::size_t processes = processes_in(run.measurements);
    const std::size_t disturbed =
        drop_disturbed(run.measurements, earlier_rates_of(run.source.device->device, run.measurements, host));
    if (disturbed == 0 || processes - disturbed >= kFewestForSpread) continue;
    update.disturbed.push_back(model::clean_line(fmt::format(
        "{} of {} on {}", disturbed, model::count_of(processes, "process", "processes"), run.source.run->host)));
  }
  Recorder recorder(host, request, update);
  for (const Group& group : groups_of(runs)) recorder.store(group);
}

}  // namespace clgate::judge
