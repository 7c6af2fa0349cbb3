#include "model/card.hpp"

#include <algorithm>
#include <map>

#include "model/text.hpp"

namespace clgate::model {

std::string normal_name(std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  return lower_case(host);
}

bool is_same_host(std::string_view one, std::string_view other) {
  return one == other || one == other.substr(0, other.find('.')) || other == one.substr(0, one.find('.'));
}

Likeness likeness(const Card& one, const Card& other) {
  const DeviceInfo& first = one.device;
  const DeviceInfo& second = other.device;
  const bool has_same_uuid = !first.uuid.empty() && first.uuid == second.uuid;
  if (!is_same_host(one.host, other.host)) return has_same_uuid ? Likeness::moved : Likeness::none;

  const bool have_addresses = !first.pci_address.empty() && !second.pci_address.empty();
  const bool has_same_address = have_addresses && first.pci_address == second.pci_address;
  // Each driver makes up its own UUIDs, and one driver may offer several parts of a card at one address.
  const bool are_two_drivers =
      first.platform != second.platform || (first.library != second.library && first.uuid == second.uuid);
  if (has_same_address && are_two_drivers) return Likeness::identical;
  const bool is_whole_card = first.selector == first.pci_address || second.selector == second.pci_address;
  if ((first.key == second.key && first.selector == second.selector) || (has_same_address && is_whole_card))
    return has_same_uuid || first.uuid.empty() || second.uuid.empty() ? Likeness::identical : Likeness::replaced;
  if (has_same_uuid) return Likeness::moved;
  if (first.key == second.key) return Likeness::same_model;
  return first.type == second.type && (has_same_address || !have_addresses) ? Likeness::same_type : Likeness::none;
}

bool is_same_device(const Card& one, const Card& other) {
  return one.device.key == other.device.key && likeness(one, other) == Likeness::identical;
}

std::vector<std::optional<std::size_t>> pair_cards(const std::vector<Card>& cards, const std::vector<Card>& others) {
  using Pair = std::pair<std::size_t, std::size_t>;
  // Of a card that two drivers offer, each driver's device prefers that driver's.
  std::map<std::pair<Likeness, bool>, std::vector<Pair>, std::greater<>> candidates;
  for (std::size_t one = 0; one < cards.size(); ++one) {
    for (std::size_t other = 0; other < others.size(); ++other) {
      if (const Likeness alike = likeness(cards[one], others[other]); alike != Likeness::none)
        candidates[{alike, cards[one].device.key == others[other].device.key}].emplace_back(one, other);
    }
  }
  std::vector<std::optional<std::size_t>> partners(cards.size());
  std::vector<bool> is_taken(others.size());
  for (auto& [rank, pairs] : candidates) {
    std::erase_if(pairs, [&](const Pair& pair) { return partners[pair.first] || is_taken[pair.second]; });
    std::vector<int> choices(cards.size());
    std::vector<int> suitors(others.size());
    for (const auto& [one, other] : pairs) ++choices[one], ++suitors[other];
    for (const auto& [one, other] : pairs) {
      if (choices[one] > 1 || suitors[other] > 1) continue;
      partners[one] = other;
      is_taken[other] = true;
    }
  }
  return partners;
}

std::size_t count_cards(const std::vector<DeviceInfo>& devices) {
  return std::ranges::count_if(devices, [&](const DeviceInfo& device) {
    const auto is_it = [&](const DeviceInfo& other) { return likeness(device, other) == Likeness::identical; };
    return &*std::ranges::find_if(devices, is_it) == &device;
  });
}

}  // namespace clgate::model
