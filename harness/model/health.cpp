#include "model/health.hpp"

#include "model/fields.hpp"
#include "os/system.hpp"

namespace clgate::model {

void fields(auto& a, HealthFinding& finding) {
  a.required("health", finding.health);
  a.required("text", finding.text);
  a.optional("remedy", finding.remedy);
  a.optional("error", finding.error);
  a.optional("since", finding.since);
  a.optional("ends_with_recovery", finding.ends_with_recovery);
}

void fields(auto& a, CardHealth& card) {
  fields(a, card.device);
  a.derived("health", name_of(card.health()));
  a.optional("findings", card.findings);
  a.optional("state", card.state);
  a.optional("gb_per_s", card.rates, Bounds::rate);
  a.optional("link_under_load", card.link);
  a.optional("counted_at", card.counted_at);
  a.optional("role", card.role);
}

void fields(auto& a, NodeHealth& node) {
  a.derived("format", 1);
  a.derived("health", name_of(node.health()));
  a.derived("remedy", name_of(node.worst().remedy));
  a.required("host", node.host);
  a.optional("boot", node.boot);
  a.optional("next_record", node.next_record);
  a.required("started", node.started);
  a.required("seconds", node.seconds, Bounds::not_negative);
  a.optional("findings", node.findings);
  a.required("cards", node.cards);
}

namespace {

constexpr std::string_view kBeforePart = " in ";

}  // namespace

std::string name_of_count(Counter counter, std::string_view part) {
  return fmt::format("{}{}{}", name_of(counter), part.empty() ? "" : kBeforePart, part);
}

std::pair<std::string, std::string> counter_and_part(const std::string& name) {
  const std::size_t end = name.find(kBeforePart);
  return {name.substr(0, end), end == std::string::npos ? "" : name.substr(end + kBeforePart.size())};
}

std::vector<KernelLine> warnings_about(const std::string& pci_address, const std::vector<KernelLine>& log) {
  constexpr std::size_t kMostLines = 200;
  const std::string slot = pci_address.substr(0, pci_address.rfind('.'));  // an Xid names no function
  std::vector<KernelLine> lines;
  for (auto line = log.rbegin(); !slot.empty() && line != log.rend() && lines.size() < kMostLines; ++line) {
    if (line->is_warning && line->text.find(slot) != std::string::npos) lines.push_back(*line);
  }
  std::ranges::reverse(lines);
  return lines;
}

std::vector<std::string> unread_in(const CardState& state) {
  std::vector<std::string> unread;
  for (const char* name : names_of(Counter{})) {
    if (from_name<Counter>(name) <= Counter::aer_correctable && !state.counts.contains(name)) unread.emplace_back(name);
  }
  if (!state.throttling) unread.emplace_back("throttling");
  if (!state.log) unread.emplace_back("the kernel log with its Xids");
  if (!state.users) unread.emplace_back("whether it is in use");
  return unread;
}

HealthFinding worst_of(const std::vector<HealthFinding>& findings) {
  return findings.empty() ? HealthFinding() : std::ranges::max(findings, {}, &HealthFinding::urgency);
}

void CardHealth::add(HealthFinding finding) {
  if (std::ranges::count(findings, finding) == 0) findings.push_back(std::move(finding));
}

bool CardHealth::is_in_place_of(const DeviceInfo& other) const {
  const Likeness alike = likeness(device, other);
  return alike == Likeness::identical || alike == Likeness::replaced;
}

HealthFinding NodeHealth::worst() const {
  std::vector<HealthFinding> all;
  for (const CardHealth& card : cards) all.push_back(worst_of(card.findings));
  all.push_back(worst_of(findings));
  return worst_of(all);
}

Health NodeHealth::health() const {
  const Health health = worst().health;
  return health == Health::busy ? Health::healthy : health;
}

const CardHealth* NodeHealth::find(const DeviceInfo& device) const {
  const auto found = std::ranges::find_if(cards, [&](const CardHealth& card) { return card.is_in_place_of(device); });
  return found == cards.end() ? nullptr : &*found;
}

CardHealth& NodeHealth::card_at(const DeviceInfo& device) {
  const CardHealth* found = find(device);
  return found == nullptr ? cards.emplace_back(CardHealth{device}) : cards[found - cards.data()];
}

std::string to_text(const NodeHealth& node) { return to_json(node) + '\n'; }

NodeHealth parse_health(std::string_view text, const std::string& origin) {
  const Document document(text, origin, UnknownKeys::ignored);
  document.require_format(1, "health");
  NodeHealth node;
  decode(document.root(), node);
  for (CardHealth& card : node.cards) {
    if (card.state && card.counted_at == 0) card.counted_at = os::seconds_of(node.started);
  }
  return node;
}

}  // namespace clgate::model
