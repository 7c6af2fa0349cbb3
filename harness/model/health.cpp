#include "model/health.hpp"

#include "model/fields.hpp"

namespace clgate::model {

void fields(auto& a, HealthFinding& finding) {
  a.required("health", finding.health);
  a.required("text", finding.text);
}

void fields(auto& a, CardHealth& card) {
  fields(a, card.device);
  a.derived("health", name_of(card.health()));
  a.optional("findings", card.findings);
  a.optional("state", card.state);
  a.optional("gb_per_s", card.rates, Bounds::rate);
  a.optional("link_under_load", card.link);
}

void fields(auto& a, NodeHealth& node) {
  a.derived("format", 1);
  a.derived("health", name_of(node.health()));
  a.required("host", node.host);
  a.required("started", node.started);
  a.required("seconds", node.seconds, Bounds::not_negative);
  a.optional("findings", node.findings);
  a.required("cards", node.cards);
}

namespace {

Health worst_of(const std::vector<HealthFinding>& findings) {
  return findings.empty() ? Health::healthy : std::ranges::max(findings, {}, &HealthFinding::health).health;
}

}  // namespace

std::vector<std::string> unread_in(const CardState& state) {
  std::vector<std::string> unread;
  for (const char* name : names_of(Counter{})) {
    if (!state.counts.contains(name)) unread.emplace_back(name);
  }
  if (!state.throttling) unread.emplace_back("throttling");
  if (!state.log) unread.emplace_back("the kernel log with its Xids");
  if (!state.users) unread.emplace_back("whether it is in use");
  return unread;
}

Health CardHealth::health() const { return worst_of(findings); }

Health NodeHealth::health() const {
  Health worst = worst_of(findings);
  for (const CardHealth& card : cards) worst = std::max(worst, card.health());
  return worst == Health::busy ? Health::healthy : worst;
}

std::string to_text(const NodeHealth& node) { return to_json(node) + '\n'; }

NodeHealth parse_health(std::string_view text, const std::string& origin) {
  const Document document(text, origin, UnknownKeys::ignored);
  document.require_format(1, "health");
  NodeHealth node;
  decode(document.root(), node);
  return node;
}

}  // namespace clgate::model
