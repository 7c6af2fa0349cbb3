#include "runner/node_cards.hpp"

#include <fmt/format.h>

#include "judge/health.hpp"
#include "model/text.hpp"

namespace clgate::runner {

using model::DeviceInfo;
using model::Health;
using model::Role;

NodeCard& NodeCards::at(const DeviceInfo& device) {
  const auto found = std::ranges::find_if(cards_, [&](const NodeCard& card) { return card.is_in_place_of(device); });
  if (found != cards_.end()) return *found;
  cards_.emplace_back().device = device;
  return cards_.back();
}

void NodeCards::take_survey(const model::Survey& survey, const model::NodeHealth& stored) {
  is_confined_ = survey.is_confined;
  for (const model::CardHealth& known : stored.cards) {
    const auto found = std::ranges::find(survey.cards, known.device.pci_address, &model::BusCard::address);
    NodeCard& card = at(known.device);
    card.role = known.role;
    card.on_bus = found == survey.cards.end() ? std::nullopt : std::optional(*found);
  }
}

void NodeCards::take_errors(const model::NodeHealth& stored) {
  for (const model::CardHealth& known : stored.cards) at(known.device).has_stored_error = known.has_error();
}

void NodeCards::take_discovery(Discovery discovery) {
  discovery_ = std::move(discovery);
  for (DeviceInfo device : discovery_.devices) {
    NodeCard& card = at(device);
    card.offers.push_back(device);
    if (!device.pci_address.empty()) device.selector = device.pci_address;
    if (card.offers.size() == 1) card.device = device;
  }
}

bool NodeCards::is_named(const NodeCard& card, const std::vector<std::string>& selectors) const {
  // Part of a name counts only if nothing matches otherwise, so all devices are asked together.
  std::vector<DeviceInfo> all = discovery_.devices;
  for (const NodeCard& one : cards_) all.push_back(one.device);
  return std::ranges::any_of(selectors, [&](const std::string& selector) {
    return std::ranges::any_of(devices_matching(all, selector),
                               [&](const auto& one) { return card.is_in_place_of(one); });
  });
}

bool NodeCards::has_offered_twin(const NodeCard& card) const {
  return std::ranges::any_of(cards_, [&](const NodeCard& other) {
    const bool is_alike_on_bus = card.on_bus && other.on_bus && card.on_bus->model == other.on_bus->model;
    return !other.offers.empty() && (is_alike_on_bus || other.device.key == card.device.key);
  });
}

bool NodeCards::may_be_meant(const NodeCard& card) const {
  const std::vector<std::string>& selectors = options_.selection.devices;
  return !card.is_forgotten && card.role != Role::passed_on && (selectors.empty() || is_named(card, selectors));
}

bool NodeCards::is_meant(const NodeCard& card) const {
  if (!may_be_meant(card)) return false;
  const auto is_meant_card = [&](const NodeCard& other) { return !other.is_cpu() && is_meant(other); };
  if (card.is_cpu() && options_.selection.devices.empty() && std::ranges::any_of(cards_, is_meant_card)) return false;
  if (!card.offers.empty()) return true;

  // In a container, NVML does not find a card that was given to another.
  const model::CardState state = card.state.value_or(model::CardState());
  const bool is_withheld = !card.was_ever_offered() || (card.on_bus && state.fault == model::DriverFault::not_found);
  if (!state.is_permitted.value_or(!is_confined_ || !is_withheld)) return false;
  const Role role = card.role.value_or(Role::compute);
  if (role == Role::part && !card.was_ever_offered()) return false;
  if (has_offered_twin(card)) return true;
  if (!options_.selection.icd.empty()) return card.was_ever_offered() && discovery_.devices.empty();
  if (card.was_ever_offered() || card.has_stored_error) return true;
  // Beside cards that compute, one that has never done so may be there for a screen.
  const auto computes = [](const NodeCard& other) { return !other.is_cpu() && other.was_ever_offered(); };
  return role == Role::compute || (role == Role::display && std::ranges::none_of(cards_, computes));
}

std::vector<model::HealthFinding> NodeCards::judge_presence() {
  auto placeless = std::ranges::count_if(cards_, [](const NodeCard& card) {
    return !card.offers.empty() && !card.is_cpu() && card.device.pci_address.empty();
  });
  for (NodeCard& card : cards_) {
    if (!card.offers.empty()) continue;
    const auto is_it = [&](const DeviceInfo& device) {
      return likeness(card.device, device) == model::Likeness::moved;
    };
    card.is_forgotten = !card.on_bus && (card.is_cleared || std::ranges::any_of(discovery_.devices, is_it));
    if (card.is_cleared) card.device.platform.clear();
  }
  std::vector<DeviceInfo> present;
  Discovery known = discovery_;
  for (NodeCard& card : cards_) {
    if (!is_meant(card)) continue;
    std::ranges::copy(card.offers, std::back_inserter(present));
    if (!card.offers.empty() || card.role == Role::fabric) continue;
    // A device with no address may be any card of the bus that has a driver.
    if (card.on_bus && !card.on_bus->driver.empty() && !card.was_ever_offered() && placeless-- > 0) continue;
    const model::HealthFinding absence =
        judge::judge_absence({card.on_bus, card.state.value_or(model::CardState()),
                              card.was_ever_offered() || has_offered_twin(card), discovery_.obstacle});
    card.add(absence);
    card.is_judged = discovery_.obstacle.empty();
    if (absence.health != Health::busy) continue;
    present.push_back(card.device);
    known.devices.push_back(card.device);
  }

  std::vector<model::HealthFinding> findings;
  const int expected = options_.judging.expect_devices.value_or(0);
  if (const std::size_t found = count_cards(present); std::cmp_less(found, expected)) {
    // A driver that offers nothing for want of a home folder, or under a tight limit, says nothing about its cards.
    const bool is_sure = discovery_.obstacle.empty();
    findings.push_back({is_sure ? Health::sick : Health::cannot_tell,
                        fmt::format("found {} of {}", found, model::count_of(expected, "card", "cards")),
                        is_sure ? model::Remedy::reboot : model::Remedy::none});
  }
  for (const model::Problem& problem : discovery_.problems) findings.push_back({Health::cannot_tell, problem.message});
  if (const auto missing = missing_devices(known, options_.selection.devices))
    findings.push_back({Health::cannot_tell, *missing});
  return findings;
}

}  // namespace clgate::runner
