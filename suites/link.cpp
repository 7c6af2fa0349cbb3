// The PCIe link while data crosses it. An idle link may slow down to save power, which is no fault.

#include "host/link.hpp"

#include "host/card_state.hpp"
#include "memory/suite.hpp"
#include "os/stopwatch.hpp"

namespace clgate::suites {
namespace {

/// Queues transfers for some milliseconds, and asks while they run.
host::LinkReport read_while_busy(const Buffer& buffer, Bytes target) {
  constexpr double kBusySeconds = 0.02;
  const auto enqueue_load = [&] {
    write_by_kernel(buffer);
    for (int read = 0; read < 4; ++read) queue().enqueueReadBuffer(buffer, CL_FALSE, 0, buffer.size, target.data());
    queue().flush();
  };
  for (const os::Stopwatch stopwatch; stopwatch.seconds() < kBusySeconds; queue().finish()) enqueue_load();
  enqueue_load();
  host::LinkReport report = host::current_link(job().device.pci_address);
  queue().finish();
  return report;
}

/// Also notes the link, and what else may slow the card, as facts.
model::Link link_under_load() {
  constexpr int kMostReadings = 100;
  const model::DeviceInfo& card = job().device;
  // If the driver gives the card's address, it is the host that hides the link.
  const std::string unknown = "no PCIe link to the device is known";
  require(card.link || !card.pci_address.empty(), unknown);
  require_of_host(card.link.has_value(), unknown);
  const Buffer buffer(Placement::device, 16_MiB);
  const Mapping target = pinned_memory(buffer.size);

  host::LinkReport latest;
  const auto link = host::fastest_link([&] { return (latest = read_while_busy(buffer, target.bytes())).link; },
                                       *card.link, kMostReadings);

  require_of_host(link.has_value(), latest.reason);
  note_fact(model::kLinkFact, describe(*link));
  for (const auto& [name, value] : host::gpu_conditions(card.pci_address)) note_fact(name, value);
  return *link;
}

CLGATE_LIMIT(Link, TrainsFully, "Under load, the PCIe link is as fast and as wide as card and slot allow", combine()) {
  const model::Link link = link_under_load();
  const model::DeviceInfo& card = job().device;
  const bool sees_slot = host::is_slot_in_sight(card.pci_address);
  const bool has_twin = job().peer && job().peer->key == card.key;
  const model::Link best = host::link_to_expect(
      link, *card.link, sees_slot, has_twin ? host::current_link(job().peer->pci_address).link : std::nullopt);

  const std::string figures =
      fmt::format("{} under load, and {} {}", describe(link),
                  sees_slot ? "card and slot allow" : "with no slot in sight, the card allows", describe(*card.link));
  if (const std::string lost = host::link_shortfall(link, best); !lost.empty()) {
    fail("the link trained down to " + describe(link),
         fmt::format("the link trained down in {}: {}{}", lost, figures,
                     !sees_slot && link.width < best.width ? fmt::format("; its twin has x{}", best.width) : ""));
  }
  remark(figures);
}

CLGATE_TRAIT(Link, SpeedAndWidth, "The generation and width of the PCIe link under load", combine(), .per_host = true) {
  const std::string link = describe(link_under_load());
  record({.value = link, .evidence = "link status", .meaning = "under load the link runs at " + link});
}

}  // namespace
}  // namespace clgate::suites
