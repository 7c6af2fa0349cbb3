#include "baseline/format.hpp"

#include "model/json.hpp"

namespace clgate::baseline {

using model::Json;
using model::Range;

void fields(auto& a, StoredRate& rate) {
  a.required("value", rate.value, Range::rate);
  a.required("unit", rate.unit);
  a.required("spread", rate.spread, Range::not_negative);
  a.required("processes", rate.processes, Range::positive);
  a.optional("best", rate.best, Range::rate);
  a.optional("host_copy", rate.host_copy, Range::rate);
  a.optional("host_mimics", rate.host_mimics);
  a.optional("ratio_spread", rate.ratio_spread, Range::not_negative);
  a.optional("drift", rate.drift, Range::not_negative);
  a.optional("tolerance_percent", rate.tolerance_percent, Range::percent);
  a.optional("note", rate.note);
}

void fields(auto& a, StoredTrait& trait) {
  a.required("value", trait.value);
  a.required("evidence", trait.evidence);
  a.optional("ratio", trait.ratio, Range::positive);
  a.optional("unstable", trait.unstable);
  a.optional("note", trait.note);
}

void fields(auto& a, KnownFailure& failure) {
  a.required("reason", failure.reason);
  a.optional("skip", failure.skip);
  failure.skip ? a.optional("signature", failure.signature) : a.required("signature", failure.signature);
  a.optional("rule", failure.rule);
  a.optional("flaky", failure.flaky);
  a.optional("note", failure.note);
}

void fields(auto& a, Section& section) {
  a.optional("complete_for", section.complete_for);
  a.optional("traits", section.traits);
  a.optional("tolerance_percent", section.tolerance_percent, Range::percent);
  a.optional("overhead_tolerance_percent", section.overhead_tolerance_percent, Range::percent);
  a.optional("note", section.note);
}

void fields(auto& a, Recording& recording) {
  a.optional("driver", recording.driver);
  a.optional("kernel", recording.kernel);
  a.optional("link", recording.link);
  a.optional("cards", recording.cards);
  a.optional("rates", recording.rates);
}

void fields(auto& a, HostClass& host) {
  fields(a, static_cast<Section&>(host));
  fields(a, static_cast<Recording&>(host));
  a.optional("other_hosts", host.other_hosts);
}

void fields(auto& a, Baseline& baseline) {
  a.derived("format", kBaselineFormat);
  a.required("key", baseline.key);
  a.optional("name", baseline.name);
  a.optional("driver", baseline.driver);
  fields(a, static_cast<Section&>(baseline));
  a.optional("known_failures", baseline.known_failures);
  a.optional("ran", baseline.ran);
  a.optional("hosts", baseline.hosts);
}

void fields(auto& a, Deviation& deviation) {
  fields(a, static_cast<KnownFailure&>(deviation));
  a.required("checks", deviation.checks);
  a.optional("avoid", deviation.avoid);
}

void fields(auto& a, DriverFile& driver) {
  a.derived("format", kBaselineFormat);
  a.required("platform", driver.platform);
  a.required("versions", driver.versions);
  a.optional("devices", driver.devices);
  a.required("deviations", driver.deviations);
}

namespace {

template <class File>
File parse(std::string_view text, const std::string& origin) {
  const model::Document document(text, origin, model::UnknownKeys::rejected);
  document.require_format(kBaselineFormat, "baseline");
  File file;
  model::decode(document.root(), file);
  return file;
}

/// What a reviewer looks for comes first: these keys, then other plain values, then the tables, then the long list.
std::vector<std::string> keys_in_reading_order(const Json& object) {
  constexpr std::array kFirst{"format",         "key",    "name",  "value", "unit",
                              "known_failures", "traits", "hosts", "cards", "rates"};
  std::vector<std::string> keys;
  for (const auto& entry : object.items()) keys.push_back(entry.key());
  std::ranges::stable_sort(keys, {}, [&](const std::string& key) {
    return std::pair(object[key].is_structured(), std::ranges::find(kFirst, key) - kFirst.begin());
  });
  return keys;
}

/// An entry, which is an object of plain values in a table, takes one line. All else takes a line a member.
void print(std::string& text, const Json& json, std::size_t depth) {
  if (!json.is_structured() || json.empty()) {
    text += model::to_line(json);
    return;
  }
  const bool one_line = depth > 0 && json.is_object() && std::ranges::none_of(json, &Json::is_structured);
  const std::string indent = one_line ? "" : "\n" + std::string(2 * depth + 2, ' ');
  const std::vector<std::string> keys = json.is_object() ? keys_in_reading_order(json) : std::vector<std::string>();
  text += json.is_object() ? '{' : '[';
  for (std::size_t index = 0; index < json.size(); ++index) {
    if (index > 0) text += one_line ? ", " : ",";
    text += indent;
    if (json.is_object()) text += model::to_line(keys[index]) + ": ";
    print(text, json.is_object() ? json[keys[index]] : json[index], depth + 1);
  }
  if (!one_line) text += indent.substr(0, indent.size() - 2);
  text += json.is_object() ? '}' : ']';
}

}  // namespace

Baseline parse_baseline(std::string_view text, const std::string& origin) { return parse<Baseline>(text, origin); }

DriverFile parse_driver_file(std::string_view text, const std::string& origin) {
  return parse<DriverFile>(text, origin);
}

std::string to_text(const Baseline& baseline) {
  std::string text;
  print(text, model::encode(baseline), 0);
  return text + '\n';
}

}  // namespace clgate::baseline
