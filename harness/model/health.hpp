#pragma once

// What the kernel and a vendor's library say of a card, and what `clgate health` makes of a node.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/card.hpp"

namespace clgate::model {

enum class Counter {
  ecc_uncorrected,
  ecc_corrected,
  rows_remapped_uncorrectable,
  rows_remapped_correctable,
  remap_pending,
  remap_failed,
  pcie_replays,
  aer_fatal,
  aer_nonfatal,
  aer_correctable,
};
constexpr auto names_of(Counter) {
  return std::array{"ecc_uncorrected",
                    "ecc_corrected",
                    "rows_remapped_uncorrectable",
                    "rows_remapped_correctable",
                    "remap_pending",
                    "remap_failed",
                    "pcie_replays",
                    "aer_fatal",
                    "aer_nonfatal",
                    "aer_correctable"};
}

struct KernelLine {
  double seconds = 0;  ///< since the machine started
  std::string text;

  bool operator==(const KernelLine&) const = default;
};

/// What could not be read is absent.
struct CardState {
  std::map<std::string, std::uint64_t> counts;  ///< by the name of a Counter
  std::optional<std::string> throttling;        ///< its reasons; empty if there is none
  bool is_slowed_by_hardware = false;
  std::optional<std::string> users;            ///< empty if it is idle
  std::optional<std::vector<KernelLine>> log;  ///< the latest warnings and Xids that name the card

  bool operator==(const CardState&) const = default;
};

/// Such as "ecc_corrected" and "the kernel log".
std::vector<std::string> unread_in(const CardState& state);

/// From best to worst.
enum class Health { healthy, busy, cannot_tell, sick };
constexpr auto names_of(Health) { return std::array{"healthy", "busy", "cannot tell", "sick"}; }

struct HealthFinding {
  Health health = Health::healthy;  ///< that for a mere note
  std::string text;

  bool operator==(const HealthFinding&) const = default;
};

struct CardHealth {
  DeviceInfo device;
  std::vector<HealthFinding> findings;
  std::optional<CardState> state;
  std::map<std::string, double> rates;  ///< "read" and "write", in GB/s
  std::optional<Link> link;             ///< under load

  Health health() const;

  /// Whether that device is this card, perhaps in another slot.
  bool is_of(const DeviceInfo& other) const { return likeness(device, other) >= Likeness::moved; }
  /// Whether it is this card, or has taken its place.
  bool is_succeeded_by(const DeviceInfo& other) const { return likeness(device, other) >= Likeness::replaced; }

  bool operator==(const CardHealth&) const = default;
};

struct NodeHealth {
  std::string host;
  std::string started;
  double seconds = 0;
  std::vector<HealthFinding> findings;  ///< that belong to no card
  std::vector<CardHealth> cards;

  /// A busy card counts as healthy.
  Health health() const;
};

inline constexpr const char* kHealthFile = "health.json";

std::string to_text(const NodeHealth& node);

/// Throws Error, naming `origin` and the place, for anything but such a text.
NodeHealth parse_health(std::string_view text, const std::string& origin);

}  // namespace clgate::model
