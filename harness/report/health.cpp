#include "report/health.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "judge/status.hpp"
#include "model/groups.hpp"
#include "os/system.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

using model::CardHealth;
using model::Health;
using model::HealthFinding;

/// With its ellipsis and its line feed, it fits the 80 bytes that Kubernetes' node-problem-detector keeps.
constexpr std::size_t kLongestReason = 76;
constexpr std::size_t kMostFindingsShown = 12;

std::string reason_of(const model::NodeHealth& node) {
  const Health health = node.health();
  if (health == Health::healthy) {
    const auto busy = std::ranges::count(node.cards, Health::busy, &CardHealth::health);
    return model::count_of(node.cards.size(), "card", "cards") + (busy > 0 ? fmt::format(", {} busy", busy) : "");
  }
  const HealthFinding worst = node.worst();
  for (const CardHealth& card : node.cards) {
    if (std::ranges::count(card.findings, worst) == 0) continue;
    const model::DeviceInfo& device = card.device;
    return fmt::format("{}: {}", device.pci_address.empty() ? std::string(name_of(device.type)) : device.pci_address,
                       worst.text);
  }
  return worst.text;
}

std::string advice_for(const HealthFinding& finding) {
  return finding.remedy == model::Remedy::none ? "" : fmt::format("; {}", name_of(finding.remedy));
}

/// The worst first.
std::string lines_of_findings(std::vector<HealthFinding> findings, std::string_view indent) {
  std::ranges::stable_sort(findings, std::greater(), &HealthFinding::urgency);
  std::string text;
  for (std::size_t index = 0; index < std::min(findings.size(), kMostFindingsShown); ++index) {
    std::string tag(findings[index].health == Health::healthy ? "note" : name_of(findings[index].health));
    tag += ':';
    std::vector<std::string> lines = lines_of(findings[index].text);
    if (findings[index].is_latched()) lines.push_back("since " + findings[index].since);
    if (!lines.empty()) lines.front() += advice_for(findings[index]);
    for (const std::string& line : lines) text += fmt::format("{}{} {}\n", indent, std::exchange(tag, " "), line);
  }
  if (findings.size() > kMostFindingsShown)
    text += fmt::format("{}... and {} more\n", indent, findings.size() - kMostFindingsShown);
  return text;
}

std::string lines_of_card(const CardHealth& card) {
  std::vector<std::string> parts{std::string(name_of(card.health()))};
  for (const auto& [direction, rate] : card.rates)
    parts.push_back(fmt::format("{}s at {} GB/s", direction, model::format_number(rate)));
  if (card.link) parts.push_back(describe(*card.link));
  std::string text = fmt::format("{} ({}): {}\n{}", card.device.name, card.device.selector, model::join(parts, ", "),
                                 lines_of_findings(card.findings, "  "));
  if (const auto unread = card.state ? unread_in(*card.state) : std::vector<std::string>(); !unread.empty())
    text += fmt::format("  could not read: {}\n", model::join(unread, ", "));
  return text;
}

std::string label(std::string_view name, std::string_view value) {
  std::string text = model::clean_line(value);
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "\"", "\\\"");
  return fmt::format("{}=\"{}\"", name, text);
}

}  // namespace

std::string health_report(const model::NodeHealth& node) {
  const std::string reason = fmt::format("{}: {}", name_of(node.health()), model::first_line(reason_of(node)));
  const std::string advice = advice_for(node.worst());
  const std::string first_line = clip(model::clean_line(reason), kLongestReason - advice.size()) + advice + '\n';
  std::string text = lines_of_findings(node.findings, "");
  if (!text.starts_with(first_line)) text.insert(0, first_line);
  for (const CardHealth& card : node.cards) text += lines_of_card(card);
  return model::clean_text(text);
}

std::string health_metrics(const model::NodeHealth& node) {
  model::Groups<std::pair<std::string, std::string>, std::string> samples;
  const auto add = [&](const char* name, const char* help, const std::string& labels, auto value) {
    samples[{name, help}] += fmt::format("clgate_{}{} {}\n", name, labels.empty() ? "" : '{' + labels + '}', value);
  };
  add("health_status", "0 if the node is healthy, 1 if it is sick, and 2 if clgate cannot tell.", "",
      static_cast<int>(judge::status_of(node.health())));
  const auto add_remedy = [&](const char* name, const std::string& labels, model::Remedy needed) {
    for (const model::Remedy remedy :
         {model::Remedy::wait, model::Remedy::reset, model::Remedy::reboot, model::Remedy::replace})
      add(name, "1 for what the operator should do.", labels + label("remedy", name_of(remedy)),
          remedy == needed ? 1 : 0);
  };
  add_remedy("health_remedy", "", node.worst().remedy);
  add("health_start_time_seconds", "When the check began.", "", os::seconds_of(node.started));
  add("health_duration_seconds", "How long the check took.", "", node.seconds);
  for (const CardHealth& card : node.cards) {
    const model::DeviceInfo& device = card.device;
    const std::string own = label("card", device.selector);
    add("card_info", "What the card is.",
        model::join(
            {own, label("name", device.name), label("uuid", device.uuid), label("driver", device.driver_version)}, ","),
        1);
    add("card_status", "0 if the card is healthy or busy, 1 if it is sick, and 2 if clgate cannot tell.", own,
        static_cast<int>(judge::status_of(card.health())));
    add_remedy("card_remedy", own + ',', worst_of(card.findings).remedy);
    add("card_busy", "1 if the card was in use, and got no transfers.", own,
        std::ranges::count(card.findings, Health::busy, &HealthFinding::health) > 0 ? 1 : 0);
    for (const auto& [direction, rate] : card.rates)
      add("card_transfer_bytes_per_second", "The rate of pinned transfers of 16 MiB.",
          own + ',' + label("direction", direction), std::round(rate * 1e9));
    if (card.link) add("card_link_generation", "Of the PCIe link under load.", own, card.link->generation);
    if (card.link) add("card_link_lanes", "Of the PCIe link under load.", own, card.link->width);
    if (!card.state) continue;
    for (const auto& [name, count] : card.state->counts) {
      const auto [kind, part] = model::counter_and_part(name);
      add("card_errors", "What the driver and the kernel have counted.",
          own + ',' + label("kind", kind) + (part.empty() ? "" : ',' + label("part", part)), count);
    }
  }
  std::string text;
  for (const auto& [metric, lines] : samples)
    text += fmt::format("# HELP clgate_{0} {1}\n# TYPE clgate_{0} gauge\n{2}", metric.first, metric.second, lines);
  return text;
}

}  // namespace clgate::report
