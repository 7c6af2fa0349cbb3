#pragma once

// Whether two devices, of any runs and drivers, are one card.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/device.hpp"

namespace clgate::model {

/// In lower case, and without a final dot.
std::string normal_name(std::string_view host);
inline std::string short_name(const std::string& host) { return host.substr(0, host.find('.')); }

/// Of two normal names. "node1" is the same host as "node1.east", which is not "node1.west".
bool is_same_host(std::string_view one, std::string_view other);

/// A device, and the host that has it. Devices of one host need not name it.
struct Card {
  Card(DeviceInfo of, std::string_view in = "") : device(std::move(of)), host(normal_name(in)) {}

  DeviceInfo device;
  std::string host;
};

/// From the least alike to the most.
enum class Likeness {
  none,
  same_type,   ///< in one host, and perhaps one card to which two drivers give different names
  same_model,  ///< in one host, at different addresses
  replaced,    ///< another card has taken its place
  moved,       ///< it has the same UUID in another host or slot
  identical,   ///< also if two drivers offer it
};

Likeness likeness(const Card& one, const Card& other);

/// Whether it is the identical card, offered by the same kind of driver.
bool is_same_device(const Card& one, const Card& other);

/// For each of `cards`, the place in `others` of the one that it is to be compared with. The most alike are paired
/// first, and none is paired with one of several that are equally alike.
std::vector<std::optional<std::size_t>> pair_cards(const std::vector<Card>& cards, const std::vector<Card>& others);

/// A card that two drivers offer counts once.
std::size_t count_cards(const std::vector<DeviceInfo>& devices);

}  // namespace clgate::model
