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
  // Only some cards have the rest.
  ecc_deferred,
  pages_retired,
  sram_worn_out,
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
                    "aer_correctable",
                    "ecc_deferred",
                    "pages_retired",
                    "sram_worn_out"};
}

/// A count is named after its counter and, unless it is of the card's memory or its own link, after the part that keeps
/// it: "ecc_uncorrected in gfx".
std::string name_of_count(Counter counter, std::string_view part = "");

/// The two halves of such a name.
std::pair<std::string, std::string> counter_and_part(const std::string& name);

struct KernelLine {
  double seconds = 0;  ///< since the machine started
  std::string text;
  std::uint64_t record = 0;  ///< its place in the log
  bool is_warning = true;

  bool operator==(const KernelLine&) const = default;
};

/// What a function on the bus is there for. A `display` may compute too. A `part` belongs to the processor, the
/// server's management or another card. `fabric` is a switch between cards, and `passed_on` is given to a virtual
/// machine.
enum class Role { compute, display, part, fabric, passed_on };
constexpr auto names_of(Role) { return std::array{"compute", "display", "part", "fabric", "passed on"}; }

/// A function of one of the vendors of cards, as the PCI bus shows it with no help from a driver.
struct BusCard {
  std::string address;
  std::string model;   ///< its vendor and device, such as "10de:2330"
  std::string driver;  ///< of the kernel; empty if none has taken it
  Role role = Role::compute;

  bool operator==(const BusCard&) const = default;
};

/// What the kernel says of a node. No hung driver can keep it from being read.
struct Survey {
  std::string boot;          ///< differs after each restart
  bool is_confined = false;  ///< to a container that was not given all cards
  std::vector<BusCard> cards;
  std::vector<KernelLine> log;               ///< all warnings, and all lines of the cards' drivers
  std::optional<std::uint64_t> next_record;  ///< absent if the log cannot be read

  bool operator==(const Survey&) const = default;
};

/// The latest warnings that name the card at this address.
std::vector<KernelLine> warnings_about(const std::string& pci_address, const std::vector<KernelLine>& log);

/// What NVML's errors say of a card.
enum class DriverFault { none, not_found, no_answer, lost, underpowered, no_interrupts, needs_reset };
constexpr auto names_of(DriverFault) {
  return std::array{"none", "not found", "no answer", "lost", "underpowered", "no interrupts", "needs reset"};
}

/// What could not be read is absent.
struct CardState {
  std::map<std::string, std::uint64_t> counts;  ///< by name_of_count()
  bool counts_ecc_since_boot = false;           ///< and not over the card's life
  std::optional<std::string> throttling;        ///< its reasons; empty if there is none
  bool is_slowed_by_hardware = false;
  std::optional<std::string> users;  ///< empty if it is idle
  std::string reserved;              ///< a setting for which OpenCL may not be able to use it
  std::optional<bool> is_permitted;  ///< whether this process may open it
  std::optional<DriverFault> fault;
  std::optional<std::uint64_t> recovery;       ///< NVML's recovery action
  std::optional<std::vector<KernelLine>> log;  ///< from warnings_about()

  bool is_in_use() const { return !users.value_or("").empty(); }

  bool operator==(const CardState&) const = default;
};

/// Such as "ecc_corrected" and "the kernel log".
std::vector<std::string> unread_in(const CardState& state);

/// From best to worst.
enum class Health { healthy, busy, cannot_tell, sick };
constexpr auto names_of(Health) { return std::array{"healthy", "busy", "cannot tell", "sick"}; }

/// What the operator should do, from the least to the most.
enum class Remedy { none, wait, reset, reboot, replace };
constexpr auto names_of(Remedy) { return std::array{"none", "wait", "reset", "reboot", "replace"}; }

struct HealthFinding {
  Health health = Health::healthy;  ///< that for a mere note
  std::string text;
  Remedy remedy = Remedy::none;

  // A finding with the name of an error is latched. Others are judged afresh by each check.
  std::string error;
  std::string since;
  bool ends_with_recovery = false;  ///< it is over as soon as the driver asks for no recovery

  bool is_latched() const { return !error.empty(); }

  /// The larger is the more urgent.
  std::pair<Health, Remedy> urgency() const { return {health, remedy}; }

  bool operator==(const HealthFinding&) const = default;
};

/// The first of the most urgent; an empty note if there is none.
HealthFinding worst_of(const std::vector<HealthFinding>& findings);

struct CardHealth {
  DeviceInfo device;  ///< with no platform, if no OpenCL driver has ever offered it
  std::vector<HealthFinding> findings;
  std::optional<CardState> state;
  std::map<std::string, double> rates;  ///< "read" and "write", in GB/s
  std::optional<Link> link;             ///< under load
  double counted_at = 0;                ///< when `state` was read, in seconds since 1970

  std::optional<Role> role;  ///< when it was last seen on the bus

  Health health() const { return worst_of(findings).health; }
  bool has_error() const { return std::ranges::any_of(findings, &HealthFinding::is_latched); }
  /// Unless it has this finding already.
  void add(HealthFinding finding);

  bool was_ever_offered() const { return !device.platform.empty(); }

  /// Whether that device is this card, or has taken its place.
  bool is_in_place_of(const DeviceInfo& other) const;

  bool operator==(const CardHealth&) const = default;
};

struct NodeHealth {
  std::string host;
  std::string started;
  double seconds = 0;
  std::vector<HealthFinding> findings;  ///< that belong to no card
  std::vector<CardHealth> cards;
  std::string boot;                          ///< as in Survey; empty in a file of 1.1.0
  std::optional<std::uint64_t> next_record;  ///< the first of the kernel's log that has not been judged

  /// The most urgent finding of the node and of its cards.
  HealthFinding worst() const;

  /// A busy card counts as healthy.
  Health health() const;

  /// Null if there is no card in the place of this device.
  const CardHealth* find(const DeviceInfo& device) const;

  /// The card in the place of this device, which is added if there is none.
  CardHealth& card_at(const DeviceInfo& device);

  bool operator==(const NodeHealth&) const = default;
};

inline constexpr const char* kHealthFile = "health.json";

std::string to_text(const NodeHealth& node);

/// Throws Error, naming `origin` and the place, for anything but such a text.
NodeHealth parse_health(std::string_view text, const std::string& origin);

}  // namespace clgate::model
