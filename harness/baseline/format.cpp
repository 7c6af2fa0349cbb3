#include "baseline/format.hpp"

#include <list>

#include "model/host_class.hpp"
#include "model/json.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "sequence/rules.hpp"
#include "sequence/text.hpp"

namespace clgate::baseline {

using model::Bounds;

void fields(auto& a, StoredRate& rate) {
  a.required("value", rate.value, Bounds::rate);
  a.required("unit", rate.unit);
  a.required("spread", rate.spread, Bounds::not_negative);
  a.required("processes", rate.processes, Bounds::positive);
  a.optional("best", rate.best, Bounds::rate);
  a.optional("host_copy", rate.host_copy, Bounds::rate);
  a.optional("link_kernel", rate.link_kernel, Bounds::rate);
  a.optional("host_stores", rate.host_stores, Bounds::rate);
  a.optional("host_mimics", rate.host_mimics);
  a.optional("ratio_spread", rate.ratio_spread, Bounds::not_negative);
  a.optional("drift", rate.drift, Bounds::not_negative);
  a.optional("tolerance_percent", rate.tolerance_percent, Bounds::percent);
  a.optional("note", rate.note);
}

void fields(auto& a, StoredTrait& trait) {
  a.required("value", trait.value);
  a.required("evidence", trait.evidence);
  a.optional("ratio", trait.ratio, Bounds::positive);
  a.optional("unstable", trait.unstable);
  a.optional("note", trait.note);
}

void fields(auto& a, Symptom& symptom) {
  a.required("signature", symptom.signature);
  a.optional("bytes", symptom.bytes);
}

void fields(auto& a, KnownFailure& failure) {
  a.required("reason", failure.reason);
  a.optional("skip", failure.skip);
  if (failure.skip) {
    a.optional("signature", failure.signature);
  } else {
    a.required("signature", failure.signature);
  }
  a.optional("bytes", failure.bytes);
  a.optional("also", failure.also);
  a.optional("rule", failure.rule);
  a.optional("flaky", failure.flaky);
  a.optional("note", failure.note);
  a.optional("avoid", failure.avoid);
  a.optional("stops_checks", failure.stops_checks);
  a.optional("probe", failure.probe);
  a.optional("bug", failure.bug);
  a.optional("evidence", failure.evidence);
}

void fields(auto& a, Section& section) {
  a.optional("complete_for", section.complete_for);
  a.optional("partial_for", section.partial_for);
  a.optional("traits", section.traits);
  a.optional("tolerance_percent", section.tolerance_percent, Bounds::percent);
  a.optional("overhead_tolerance_percent", section.overhead_tolerance_percent, Bounds::percent);
  a.optional("note", section.note);
}

void fields(auto& a, Recording& recording) {
  a.optional("driver", recording.driver);
  a.optional("fingerprint", recording.fingerprint);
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
  a.optional("fingerprint", baseline.fingerprint);
  fields(a, static_cast<Section&>(baseline));
  a.optional("known_failures", baseline.known_failures);
  a.optional("ran", baseline.ran);
  a.optional("hosts", baseline.hosts);
}

void fields(auto& a, Deviation& deviation) {
  fields(a, static_cast<KnownFailure&>(deviation));
  a.required("checks", deviation.checks);
  a.optional("devices", deviation.devices);
  a.optional("from", deviation.from);
  a.optional("to", deviation.to);
}

void fields(auto& a, DriverFile& driver) {
  a.derived("format", kBaselineFormat);
  a.required("platform", driver.platform);
  a.required("releases", driver.releases, Bounds::not_empty);
  a.required("deviations", driver.deviations);
}

namespace {

/// The file, and the format that it is stored in.
template <class File>
std::pair<File, int> parse(std::string_view text, const std::string& origin) {
  const model::Document document(text, origin, model::UnknownKeys::rejected);
  const int format = document.require_format(kBaselineFormat, "baseline");
  File file;
  model::decode(document.root(), file);
  return {std::move(file), format};
}

/// Only 1.0.0 wrote format 1, and its filtered updates stored no version.
void migrate_format_1(Baseline& baseline) {
  const auto date = [](Section& section) {
    if (section.complete_for.empty()) section.partial_for = "1.0.0";
  };
  date(baseline);
  for (auto& [name, host] : baseline.hosts) date(host);

  // It blamed the call that was made last, even if that had returned. So a hang or a crash in any call was put down to
  // the thread that sets a user event meanwhile.
  constexpr std::string_view kScapegoat = "clSetUserEventStatus";
  for (auto& [id, failure] : baseline.known_failures) {
    if (!failure.signature.ends_with(fmt::format(" in {}", kScapegoat))) continue;
    failure.signature.replace(failure.signature.size() - kScapegoat.size(), kScapegoat.size(), "*");
  }
}

/// In formats 1 and 2, whatever sequences left out was left out by checks too.
void migrate_format_2(Baseline& baseline) {
  for (auto& [id, failure] : baseline.known_failures) failure.stops_checks = !failure.avoid.empty();
}

/// An entry is checked here, or a slip of the pen would fail a check as if the driver had.
void validate(const KnownFailure& failure) {
  for (const Symptom& symptom : failure.symptoms()) validate(symptom);
  sequence::check_feature_names({failure.avoid.begin(), failure.avoid.end()});
  if (!is_sequence(failure.probe)) return;
  const std::string objection = objection_to(sequence::from_text(failure.probe), sequence::any_device());
  if (!objection.empty()) throw Error("its probe is no valid sequence: " + objection);
}

bool is_structured(const model::Node& node) { return node.json.IsObject() || node.json.IsArray(); }

/// What a reviewer looks for comes first: these keys, then other plain values, then the tables, then the long list.
auto reading_order(const model::Node& node) {
  constexpr std::array kFirst{"format",         "key",    "name",  "value", "unit",
                              "known_failures", "traits", "hosts", "cards", "rates"};
  return std::tuple(is_structured(node), std::ranges::find(kFirst, node.key) - kFirst.begin(), node.key);
}

/// An entry of a table, which is a known failure or an object of plain values, takes one line. All else takes a line a
/// member.
void print(std::string& text, const model::Node& node, std::size_t depth) {
  std::list<model::Node> children;
  for (const auto& member : node.members()) children.push_back(node.child(member));
  children.sort([](const auto& one, const auto& other) { return reading_order(one) < reading_order(other); });
  if (node.json.IsArray()) for_each_element(node, [&](const model::Node& element) { children.push_back(element); });
  const auto is_reason = [](const model::Node& child) { return child.key == "reason" && child.json.IsString(); };
  const bool is_object = node.json.IsObject();
  const bool is_entry = depth > 0 && is_object &&
                        (std::ranges::any_of(children, is_reason) || std::ranges::none_of(children, is_structured));
  const std::string indent = is_entry ? "" : "\n" + std::string(2 * depth + 2, ' ');
  text += is_object ? '{' : '[';
  for (const model::Node& child : children) {
    if (&child != &children.front()) text += is_entry ? ", " : ",";
    text += indent + (is_object ? model::to_json(child.key) + ": " : "");
    if (is_entry || !is_structured(child)) {
      text += model::to_line(child.json);
    } else {
      print(text, child, depth + 1);
    }
  }
  if (!is_entry) text += indent.substr(0, indent.size() - 2);
  text += is_object ? '}' : ']';
}

}  // namespace

Baseline parse_baseline(std::string_view text, const std::string& origin) {
  auto [baseline, format] = parse<Baseline>(text, origin);
  if (format == 1) migrate_format_1(baseline);
  if (format <= 2) migrate_format_2(baseline);
  const std::map<std::string, HostClass> as_stored = std::exchange(baseline.hosts, {});
  for (const auto& [name, host] : as_stored)
    baseline.hosts[as_stored.contains(model::with_cpu_named(name)) ? name : model::with_cpu_named(name)] = host;
  for (const auto& [id, failure] : baseline.known_failures) {
    try {
      validate(failure);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: the known failure {}: {}", origin, model::clean_line(id), error.what()));
    }
  }
  return baseline;
}

DriverFile parse_driver_file(std::string_view text, const std::string& origin) {
  return parse<DriverFile>(text, origin).first;
}

std::string to_text(const Baseline& baseline) {
  std::string text;
  const std::string line = model::to_json(baseline);
  print(text, model::Document(line, "a baseline", model::UnknownKeys::ignored).root(), 0);
  return text + '\n';
}

}  // namespace clgate::baseline
