#include "judge/latches.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "baseline/baseline.hpp"
#include "judge/kernel_lines.hpp"
#include "model/text.hpp"
#include "os/system.hpp"

namespace clgate::judge {
namespace {

using model::CardHealth;
using model::CardState;
using model::Counter;
using model::DriverFault;
using model::Health;
using model::HealthFinding;
using model::Remedy;

/// DCGM fails a card from here on.
constexpr std::uint64_t kMostRetiredPages = 63;

/// Vendors drain no card for corrected errors, so only a storm does here, far above what a sound card has.
constexpr double kStormOfEccInAMinute = 1000;
constexpr double kBudgetsInAStorm = 100;

/// PCIe allows one bit error in 10^12. Of a link that is not known, the budget is that of Gen5 x16.
double errors_allowed_in_a_minute(const model::DeviceInfo& device) {
  return std::ceil(capacity_of(device.link.value_or(model::Link{5, 16})) * 8e9 * 60 / 1e12);
}

/// An error that the driver shows for as long as it lasts. A reading that cannot tell changes nothing.
void hold(CardHealth& card, std::optional<bool> is_there, const HealthFinding& error, const Moment& now) {
  if (is_there == true) latch(card, error, now);
  if (is_there == false) std::erase_if(card.findings, [&](const auto& one) { return one.error == error.error; });
}

void hold_standing_errors(CardHealth& card, const CardState& state, const Moment& now) {
  const auto hold_from = [&](Counter counter, std::uint64_t least, const char* text, Remedy remedy) {
    const std::uint64_t* count = baseline::find_in(state.counts, name_of_count(counter));
    if (count != nullptr) hold(card, *count >= least, {Health::sick, text, remedy, name_of_count(counter)}, now);
  };
  hold_from(Counter::remap_pending, 1, "bad memory waits to be remapped", Remedy::reset);
  hold_from(Counter::remap_failed, 1, "bad memory could not be remapped", Remedy::replace);
  hold_from(Counter::pages_retired, kMostRetiredPages, "too many pages have been retired", Remedy::replace);
  hold_from(Counter::sram_worn_out, 1, "its SRAM has had too many errors", Remedy::replace);

  const auto hold_fault = [&](DriverFault fault, const char* text, Remedy remedy) {
    if (state.fault == fault || state.fault == DriverFault::none)
      hold(card, state.fault == fault, {Health::sick, text, remedy, std::string(name_of(fault))}, now);
  };
  hold_fault(DriverFault::lost, "NVML says that it has fallen off the bus", Remedy::reboot);
  hold_fault(DriverFault::underpowered, "NVML says that a power cable is not attached", Remedy::replace);
  hold_fault(DriverFault::no_interrupts, "NVML says that its interrupts do not arrive", Remedy::reboot);
  hold_fault(DriverFault::needs_reset, "NVML says that it needs a reset", Remedy::reset);
}

/// The driver's recovery action lasts until a reset. So an error during which it was set is over once it is not.
void follow_recovery(CardHealth& card, std::uint64_t recovery, const Moment& now) {
  const Remedy asked = remedy_for_recovery(recovery);
  if (recovery == 0) std::erase_if(card.findings, [](const HealthFinding& one) { return one.ends_with_recovery; });
  if (asked == Remedy::none) return;
  latch(card, {Health::sick, "the driver asks for recovery", asked, "recovery"}, now);
  for (HealthFinding& finding : card.findings)
    finding.ends_with_recovery = finding.is_latched() && finding.remedy != Remedy::replace;
}

/// Nothing if there is nothing to say.
std::optional<HealthFinding> judge_count(const CardHealth& card, const std::string& name, std::uint64_t count,
                                         const Moment& now) {
  const std::uint64_t* last = card.state ? baseline::find_in(card.state->counts, name) : nullptr;
  if (count == 0 || (last != nullptr && count == *last)) return std::nullopt;
  if (last == nullptr)
    return HealthFinding{Health::healthy, fmt::format("{} is {}, with no earlier count to go by", name, count)};
  // A count that has fallen began again at 0, unless it is the sum of a link's two ends and only one of them did.
  if (count < *last && name.starts_with("aer_")) return std::nullopt;
  const std::uint64_t growth = count > *last ? count - *last : count;
  const double in_a_minute = static_cast<double>(growth) / std::max(1.0, (now.seconds - card.counted_at) / 60);
  const HealthFinding note{Health::healthy, fmt::format("{} grew by {} to {}", name, growth, count)};
  const HealthFinding error{Health::sick, note.text, Remedy::reset, name};
  const double budget = errors_allowed_in_a_minute(card.device);
  const std::optional<Counter> counter = model::from_name<Counter>(model::counter_and_part(name).first);
  if (!counter) return note;
  switch (*counter) {
    case Counter::ecc_uncorrected:
    case Counter::aer_fatal:
    case Counter::aer_nonfatal: return error;
    case Counter::ecc_corrected: return in_a_minute > kStormOfEccInAMinute ? error : note;
    case Counter::pcie_replays:
    case Counter::aer_correctable:
      if (in_a_minute > kBudgetsInAStorm * budget) return error;
      if (in_a_minute <= budget) return note;
      return HealthFinding{Health::healthy,
                           fmt::format("{}, which is over the {} a minute that its link allows", note.text, budget)};
    default: return note;
  }
}

/// Errors from before a restart are over, and of a count that spans it, nobody knows which came after it.
void forget_last_boot(CardHealth& card) {
  std::erase_if(card.findings, [](const HealthFinding& finding) { return finding.error != missing().error; });
  if (!card.state) return;
  CardState fresh;
  for (const auto& [name, count] : card.state->counts) {
    if (card.state->counts_ecc_since_boot && name.starts_with(name_of(Counter::ecc_uncorrected)))
      fresh.counts[name] = 0;
  }
  fresh.counts_ecc_since_boot = card.state->counts_ecc_since_boot;
  card.state = fresh;
}

/// 1.1.0 latched nothing, so what its last check found is latched now, unless the node has restarted since. It had an
/// entry for each driver of a card. In place of a record's number it stored the lines that it had seen, which are
/// returned.
std::set<std::pair<double, std::string>> migrate(model::NodeHealth& node, const Moment& now) {
  const bool is_of_this_boot = os::seconds_of(node.started) >= std::floor(now.seconds - now.uptime);
  std::set<std::pair<double, std::string>> seen;
  for (CardHealth& old : std::exchange(node.cards, {})) {
    if (!old.device.pci_address.empty()) old.device.selector = old.device.pci_address;
    for (const HealthFinding& finding : std::exchange(old.findings, {})) {
      const auto is_it = [&](const char* glob) { return model::matches_glob(glob, finding.text); };
      if (is_of_this_boot && finding.health == Health::sick &&
          std::ranges::any_of(std::array{"Xid *", "ecc_uncorrected grew *", "aer_*fatal grew *"}, is_it))
        latch(old, {Health::sick, finding.text, Remedy::reset, model::first_line(finding.text)}, {node.started});
    }
    if (old.state && old.state->log) {
      node.next_record = 0;
      for (const model::KernelLine& line : *old.state->log) seen.emplace(line.seconds, line.text);
    }
    node.card_at(old.device) = old;
  }
  return seen;
}

model::DeviceInfo device_at(const std::string& address, const std::string& name) {
  return {.selector = address, .name = name, .type = model::DeviceType::gpu, .pci_address = address};
}

void follow_bus(model::NodeHealth& node, const std::vector<model::BusCard>& bus, const Moment& now) {
  for (CardHealth& card : node.cards) {
    const auto found = std::ranges::find(bus, card.device.pci_address, &model::BusCard::address);
    if (found == bus.end()) {
      if (card.role && card.was_ever_offered()) latch(card, missing(), now);
      continue;
    }
    card.role = found->role;
    // A card is reset on its way to a virtual machine and back.
    if (found->role == model::Role::passed_on)
      std::erase_if(card.findings, [](const HealthFinding& finding) { return finding.remedy <= Remedy::reboot; });
  }
}

}  // namespace

HealthFinding missing(std::string text) { return {Health::sick, std::move(text), Remedy::reboot, "missing"}; }

void latch(CardHealth& card, HealthFinding error, const Moment& now) {
  error.since = now.check;
  const auto latched = std::ranges::find(card.findings, error.error, &HealthFinding::error);
  if (latched == card.findings.end()) {
    card.findings.push_back(std::move(error));
  } else if (error.remedy > latched->remedy) {
    *latched = std::move(error);
  } else if (!error.ends_with_recovery) {
    latched->ends_with_recovery = false;
  }
}

std::vector<model::KernelLine> take_survey(model::NodeHealth& node, const model::Survey& survey, const Moment& now) {
  std::set<std::pair<double, std::string>> seen;
  if (node.boot.empty()) {
    seen = migrate(node, now);
  } else if (node.boot != survey.boot || (survey.next_record && survey.next_record < node.next_record)) {
    std::ranges::for_each(node.cards, forget_last_boot);
    node.next_record = 0;
  }
  node.boot = survey.boot;

  for (const model::BusCard& card : survey.cards) {
    if (card.role <= model::Role::display) node.card_at(device_at(card.address, "PCI device " + card.model));
  }
  std::vector<model::KernelLine> others;
  for (const model::KernelLine& line : survey.log) {
    if (line.record < node.next_record || seen.contains({line.seconds, line.text})) continue;
    if (auto error = error_in(line)) {
      // If the log is read for the first time, only the driver knows whether the card has been reset since this line.
      error->finding.ends_with_recovery = !node.next_record && error->finding.remedy == Remedy::reset;
      latch(node.card_at(device_at(error->address, "PCI device")), error->finding, now);
    } else {
      others.push_back(line);
    }
  }
  if (survey.next_record) node.next_record = survey.next_record;
  follow_bus(node, survey.cards, now);

  return others;
}

std::vector<HealthFinding> take_state(CardHealth& card, const CardState& state, const Moment& now, bool was_slowed) {
  std::vector<HealthFinding> notes;
  for (const auto& [name, count] : state.counts) {
    const std::optional<HealthFinding> finding = judge_count(card, name, count, now);
    if (finding && finding->is_latched()) {
      latch(card, *finding, now);
    } else if (finding) {
      notes.push_back(*finding);
    }
  }
  for (const HealthFinding& finding : card.findings) {
    if (finding.ends_with_recovery && state.recovery == 0U)
      notes.push_back(
          {Health::healthy, "over, since the driver asks for no reset: " + model::first_line(finding.text)});
  }
  if (state.recovery) follow_recovery(card, *state.recovery, now);
  hold_standing_errors(card, state, now);
  // A card shows a slowdown for a moment whenever its clocks change.
  if (state.throttling && (was_slowed || !state.is_slowed_by_hardware))
    hold(card, state.is_slowed_by_hardware,
         {Health::sick, "throttled: " + *state.throttling, Remedy::wait, "throttled"}, now);

  // A count that cannot be read now is kept, or its growth would be lost.
  CardState stored = state;
  if (card.state) {
    stored.counts.merge(card.state->counts);
    stored.counts_ecc_since_boot |= card.state->counts_ecc_since_boot;
  }
  card.state = std::move(stored);
  card.counted_at = now.seconds;
  return notes;
}

void take_device(CardHealth& card, const model::DeviceInfo& device, const std::vector<HealthFinding>& earlier,
                 const Moment& now) {
  const CardState state = card.state.value_or(CardState());
  // Each layout of MIG instances has UUIDs of its own.
  if (likeness(card.device, device) == model::Likeness::replaced && state.reserved.empty()) {
    std::erase_if(card.findings, [&](const HealthFinding& finding) {
      const auto is_it = [&](const HealthFinding& one) {
        return one.error == finding.error && one.since == finding.since;
      };
      return std::ranges::any_of(earlier, is_it) || state.counts.contains(finding.error);
    });
    if (state.recovery) follow_recovery(card, *state.recovery, now);
    hold_standing_errors(card, state, now);
  }
  hold(card, false, missing(), now);
  card.device = device;
}

}  // namespace clgate::judge
