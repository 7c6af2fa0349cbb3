#include "report/device_description.hpp"

#include <fmt/format.h>

#include <tuple>

#include "model/groups.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

using model::CheckResult;
using model::Unit;

/// Below this size the cost of a call outweighs that of the bytes, and a time says more than a rate.
constexpr std::uint64_t kSmallTransfer = std::uint64_t{64} << 10;

constexpr std::string_view kNothing = "-";

/// Which of a family's cases gave one answer.
std::string cases_of(const Checks& cases, std::size_t in_family) {
  if (cases.size() == in_family) return in_family == 1 ? "" : fmt::format(", in all {} cases", in_family);
  std::vector<std::string> names;
  names.reserve(cases.size());
  for (const CheckResult* check : cases) names.emplace_back(model::case_of(check->info.id));
  const auto shared = shared_parameters(cases);
  if (cases.size() <= 3 || shared.empty()) return ", for " + list_some(names, 6);
  return fmt::format(", in {} of {} cases, all with {}", cases.size(), in_family, list_some(shared, 6));
}

Finding trait_finding(std::string_view family, const Checks& cases, std::size_t in_family) {
  const model::Trait trait = cases.front()->observation.trait.value_or(model::Trait{});
  const bool wavers = std::ranges::any_of(
      cases, [](const CheckResult* check) { return check->observation.trait && !check->observation.trait->unanimous; });
  const std::string_view name = in_family == 1 ? cases.front()->info.id : family;
  return {.title = clip(trait.meaning.empty() ? trait.value : trait.meaning, 400),
          .lines = {clip(fmt::format("{}: {}{}; evidence: {}{}", name, trait.value, cases_of(cases, in_family),
                                     trait.evidence, wavers ? "; not every process agreed" : ""),
                         1000)}};
}

Row row_of(const SeriesPoint& point) {
  const model::Measurement& measurement = point.measurement;
  const Unit unit = measurement.bytes < kSmallTransfer ? Unit::microseconds : measurement.unit;
  const auto show = [&](std::optional<double> value, Unit from) {
    return value ? model::format_value(model::convert(*value, from, unit, measurement.bytes), unit)
                 : std::string(kNothing);
  };
  const auto delay = model::typical(measurement).start_delay_us;
  const auto& comparison = point.check.judgement.comparison;
  return {model::format_bytes(measurement.bytes),
          show(point.rates.wall, Unit::gigabytes_per_second),
          show(point.rates.event, Unit::gigabytes_per_second),
          show(point.rates.host_copy, Unit::gigabytes_per_second),
          delay ? model::format_value(*delay, Unit::microseconds) : std::string(kNothing),
          show(comparison ? std::optional(comparison->baseline) : std::nullopt, measurement.unit),
          comparison ? model::format_share(comparison->detectable) : std::string(kNothing),
          std::string(comparison ? name_of(point.check.judgement.verdict) : kNothing)};
}

void drop_empty_columns(Section& table) {
  for (auto column = std::ssize(table.columns); column-- > 0;) {
    if (std::ranges::any_of(table.rows, [&](const Row& row) { return row.at(column) != kNothing; })) continue;
    table.columns.erase(table.columns.begin() + column);
    for (Row& row : table.rows) row.erase(row.begin() + column);
  }
}

}  // namespace

std::vector<Series> series_of(const model::DeviceResult& result) {
  std::map<std::string_view, const CheckResult*> measured;
  for (const CheckResult& check : result.checks) {
    if (check.observation.measurement) measured.emplace(check.info.id, &check);
  }
  std::vector<Series> all;
  for (const auto& [name, curve] : judge::series_of(result.checks)) {
    Series series{.name = name};
    for (const judge::CurvePoint& point : curve) {
      const CheckResult& check = *measured.at(point.check);
      if (check.observation.measurement) series.points.push_back({point, check, *check.observation.measurement});
    }
    for (const model::Cliff& cliff : result.cliffs) {
      if (cliff.series == name) series.cliffs.push_back(cliff);
    }
    all.push_back(std::move(series));
  }
  return all;
}

Section identity_of(const Card& card) {
  const model::DeviceInfo& device = card.result.device;
  Section section{.title = card.label};
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) section.remarks.push_back(fmt::format("{}: {}", name, clip(value, 400)));
  };
  add("platform", device.platform);
  add("driver", driver_of(device) + (device.library.empty() ? "" : ", from " + device.library));
  add("PCI address", device.pci_address);
  add("link", device.link ? model::describe(*device.link) : "");
  add("ceiling", device.ceiling
                     ? fmt::format("{} GB/s ({})", model::format_number(device.ceiling->gigabytes_per_second),
                                   device.ceiling->source)
                     : device.no_ceiling_reason);
  add("host class", card.result.host_class);
  add("baseline", card.result.baseline);
  return section;
}

Section traits_of(const model::DeviceResult& result) {
  using Answer = std::tuple<std::string, std::string, std::string>;
  model::Groups<std::string_view, model::Groups<Answer, Checks>> families;
  for (const CheckResult& check : result.checks) {
    if (const auto& trait = check.observation.trait) {
      families[model::family_of(check.info.id)][{trait->value, trait->evidence, trait->meaning}].push_back(&check);
    }
  }
  Section section{.title = "Traits"};
  for (const auto& [family, answers] : families) {
    std::size_t in_family = 0;
    for (const auto& [answer, cases] : answers) in_family += cases.size();
    for (const auto& [answer, cases] : answers) section.findings.push_back(trait_finding(family, cases, in_family));
  }
  return section;
}

Section table_of(const Series& series) {
  Section table{.title = clip(series.name, 200),
                .columns = {"Size", "Wall clock", "Events", "Host memcpy", "Submit to start", "Baseline", "Detectable",
                            "Verdict"}};
  for (const SeriesPoint& point : series.points) table.rows.push_back(row_of(point));
  drop_empty_columns(table);
  return table;
}

Section lone_measurements_of(const model::DeviceResult& result) {
  Section table{.title = "Other measurements", .columns = {"Check", "Measured"}};
  for (const CheckResult& check : result.checks) {
    const auto& measurement = check.observation.measurement;
    if (!measurement || !measurement->series.empty() || measurement->samples.empty()) continue;
    table.rows.push_back({clip(check.info.id, 400), figures_of(check)});
  }
  return table;
}

Section verdicts_of_curves(const model::DeviceResult& result) {
  Section table{.title = "Curves", .columns = {"Curve", "Change", "Tolerance", "Detectable", "Verdict"}};
  for (const model::CurveResult& curve : result.curves) {
    table.rows.push_back(
        {clip(curve.name, 200), model::format_share(curve.slowdown) + (curve.slowdown > 0 ? " slower" : " faster"),
         model::format_share(curve.tolerance), model::format_share(curve.detectable),
         std::string(curve.verdict == model::Verdict::inconclusive ? name_of(curve.cause) : name_of(curve.verdict))});
  }
  return table;
}

Section cliffs_of(const model::DeviceResult& result) {
  Section section{.title = "Cliffs"};
  for (const model::Cliff& cliff : result.cliffs) section.remarks.push_back(clip(judge::describe(cliff), 1000));
  return section;
}

}  // namespace clgate::report
