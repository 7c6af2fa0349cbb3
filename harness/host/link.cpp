#include "host/link.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>

namespace clgate::host {
namespace {

using model::Link;
using PciPath = std::span<const os::Path>;

enum class Moment { best, current };

LinkReport no_link(std::string reason) { return {std::nullopt, "", std::move(reason)}; }

std::optional<Link> link_of(const os::Path& function, Moment moment) {
  constexpr std::array<std::uint64_t, 7> kWholeGigatransfers{2, 5, 8, 16, 32, 64, 128};
  const bool best = moment == Moment::best;
  const auto speed = os::kernel_number(function / (best ? "max_link_speed" : "current_link_speed")).value_or(0);
  const auto width = os::kernel_number(function / (best ? "max_link_width" : "current_link_width")).value_or(0);
  const auto* const found = std::ranges::find(kWholeGigatransfers, speed);
  if (found == kWholeGigatransfers.end() || width < 1 || width > 32) return std::nullopt;
  return Link{static_cast<int>(found - kWholeGigatransfers.begin()) + 1, static_cast<int>(width)};
}

std::optional<Link> link_of(const Nvml& nvml, Moment moment) {
  const bool best = moment == Moment::best;
  const auto speed = nvml.ask<int>(best ? "nvmlDeviceGetMaxPcieLinkGeneration" : "nvmlDeviceGetCurrPcieLinkGeneration");
  const auto width = nvml.ask<int>(best ? "nvmlDeviceGetMaxPcieLinkWidth" : "nvmlDeviceGetCurrPcieLinkWidth");
  return speed > 0 && width > 0 ? std::optional(Link{*speed, *width}) : std::nullopt;
}

/// Hops inside Intel's cards, Thunderbolt tunnels and emulated ports all claim Gen1, whatever they carry.
bool is_placeholder(const std::optional<Link>& best) { return best && best->generation == 1; }

/// What both ends of one link allow. An end that does not tell sets no limit.
std::optional<Link> link_between(PciPath ends, Moment moment) {
  std::optional<Link> link;
  for (const os::Path& end : ends) {
    if (is_placeholder(link_of(end, Moment::best))) return std::nullopt;
    const auto own = link_of(end, moment);
    if (!own) continue;
    const Link other = link.value_or(*own);
    link = Link{std::min(own->generation, other.generation), std::min(own->width, other.width)};
  }
  return link;
}

/// On the way to the host, each two functions form a link: a device or the upstream port of a switch, and the port
/// that it is plugged in.
std::optional<Link> narrowest_link(PciPath path, Moment moment) {
  std::optional<Link> narrowest;
  for (std::size_t lower = 0; lower < path.size(); lower += 2) {
    const PciPath ends = path.subspan(lower, std::min<std::size_t>(2, path.size() - lower));
    const bool inside_amd_card =
        lower + 2 < path.size() && os::kernel_number(ends.back() / "vendor") == kAmdGraphicsVendor;
    if (inside_amd_card) continue;
    const auto link = link_between(ends, moment);
    if (link && (!narrowest || capacity_of(*link) < capacity_of(*narrowest))) narrowest = link;
  }
  return narrowest;
}

bool cpu_info_mentions(std::string_view word, const os::Path& root) {
  return os::read_kernel_file(root / "proc/cpuinfo").value_or("").find(word) != std::string::npos;
}

bool has_emulated_bridges(PciPath path, const os::Path& root) {
  const auto emulated = [](const os::Path& bridge) {
    constexpr std::uint64_t kQemu = 0x1b36, kVmware = 0x15ad;
    const auto vendor = os::kernel_number(bridge / "vendor").value_or(0);
    return vendor == kQemu || vendor == kVmware;
  };
  return path.size() > 1 && (std::ranges::any_of(path.subspan(1), emulated) || cpu_info_mentions(" hypervisor", root));
}

bool may_use_nvlink(const Card& card) {
  if (card.nvml.ask<unsigned>("nvmlDeviceGetC2cModeInfoV").value_or(0) != 0) return true;
  if (card.number("vendor") != kNvidiaVendor) return false;
  constexpr std::array<std::uint64_t, 5> kGraceSuperchips{0x2342, 0x2345, 0x2348, 0x2941, 0x31c2};
  return std::ranges::count(kGraceSuperchips, card.number("device").value_or(0)) > 0 ||
         cpu_info_mentions("POWER", card.root);
}

LinkReport find_link(const Card& card, Moment moment) {
  constexpr unsigned kVirtualGuest = 2;
  const auto& [address, root, path, nvml] = card;
  if (address.empty()) return no_link("the driver gives no PCI address");
  if (may_use_nvlink(card)) return no_link("the GPU may reach the host over NVLink, not PCIe");
  if (nvml.ask<unsigned>("nvmlDeviceGetVirtualizationMode") == kVirtualGuest)
    return no_link("a virtual GPU does not show the real link");

  const bool emulated = has_emulated_bridges(path, root);
  // NVML's best link allows for the slot's speed, and an emulated slot can claim anything.
  if (!(emulated && moment == Moment::best) && !is_placeholder(link_of(nvml, Moment::best))) {
    if (auto link = link_of(nvml, moment)) {
      // It does not always allow for the slot's width.
      if (const auto of_slot = moment == Moment::best && path.size() > 1 ? link_of(path[1], moment) : std::nullopt;
          of_slot && !is_placeholder(of_slot))
        link->width = std::min(link->width, of_slot->width);
      return {link, "NVML", ""};
    }
  }
  if (std::error_code absent; !exists(path.front(), absent))
    return no_link(fmt::format("sysfs does not list {}", address));
  if (const auto link = narrowest_link(PciPath(path).first(emulated ? 1 : path.size()), moment)) {
    return {link, "sysfs", ""};
  }
  if (std::ranges::any_of(path, [](const os::Path& hop) { return is_placeholder(link_of(hop, Moment::best)); })) {
    return no_link("sysfs shows only Gen1, which tunnels, virtual ports and hops inside a card claim at any speed");
  }
  return no_link(fmt::format("sysfs gives no link speed and width for {}", address));
}

}  // namespace

LinkReport best_link(const Card& card) {
  LinkReport best = find_link(card, Moment::best);
  const auto current = current_link(card).link;
  if (best.link && current && capacity_of(*current) > capacity_of(*best.link)) {
    return no_link(fmt::format("the link runs at {}, above the {} that {} calls its best", describe(*current),
                               describe(*best.link), best.source));
  }
  return best;
}

LinkReport current_link(const Card& card) { return find_link(card, Moment::current); }

bool is_slot_in_sight(const std::string& pci_address, const os::Path& root) {
  const std::vector<os::Path> path = path_to_host(pci_address, root);
  return path.size() > 1 && !has_emulated_bridges(path, root);
}

std::vector<std::string> addresses_in_any_domain(int bus, int device, int function, const os::Path& root) {
  // AMD's query gives signed bytes.
  const std::string tail = fmt::format(":{:02x}:{:02x}.{:x}", bus & 0xff, device & 0xff, function & 0xff);
  const std::uint64_t location = (bus & 0xff) << 8 | (device & 0x1f) << 3 | (function & 7);
  std::map<std::string, std::uint64_t> node_of;
  for (const os::Path& node : os::kernel_folder(root / "sys/class/kfd/kfd/topology/nodes")) {
    if (os::kernel_number(node / "properties", "location_id") != location) continue;
    node_of[fmt::format("{:04x}{}", os::kernel_number(node / "properties", "domain").value_or(0), tail)] =
        os::leading_number(node.filename().string()).value_or(0);
  }
  std::vector<std::string> addresses;
  for (const os::Path& entry : os::kernel_folder(root / "sys/bus/pci/devices")) {
    if (entry.string().ends_with(tail) &&
        os::kernel_number(entry / "vendor").value_or(kAmdGraphicsVendor) == kAmdGraphicsVendor)
      addresses.push_back(entry.filename());
  }
  std::ranges::sort(addresses, {}, [&](const std::string& address) { return std::pair(node_of[address], address); });
  return addresses;
}

std::string link_shortfall(const model::Link& actual, const model::Link& best) {
  const bool narrower = actual.width < best.width;
  if (actual.generation < best.generation) return narrower ? "speed and width" : "speed";
  return narrower ? "width" : "";
}

model::Link link_to_expect(const model::Link& actual, const model::Link& best, bool is_slot_in_sight,
                           const std::optional<model::Link>& twin) {
  return is_slot_in_sight ? best : model::Link{best.generation, std::max(actual.width, twin.value_or(actual).width)};
}

std::optional<model::Link> fastest_link(const std::function<std::optional<model::Link>()>& read,
                                        const model::Link& best, int readings) {
  std::optional<model::Link> fastest;
  for (int reading = 0; reading < readings; ++reading) {
    const auto link = read();
    if (!link) continue;
    if (link_shortfall(*link, best).empty()) return link;
    if (!fastest || capacity_of(*link) > capacity_of(*fastest)) fastest = link;
  }
  return fastest;
}

}  // namespace clgate::host
