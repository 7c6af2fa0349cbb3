#include "report/exports.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "fleet/history.hpp"
#include "model/groups.hpp"
#include "model/json.hpp"
#include "model/text.hpp"

namespace clgate::report {
namespace {

using fleet::Figure;
using model::Json;

/// What one run measured on one card.
struct Record {
  const model::HostRun* run;
  const model::DeviceInfo* device;
  std::vector<Figure> figures;

  std::string card() const { return fmt::format("{} {}", run->host, device->selector); }
};

/// The oldest first.
std::vector<Record> records_of(const std::vector<model::HostRun>& runs) {
  std::vector<Record> records;
  for (const model::HostRun& run : runs) {
    for (const model::DeviceResult& result : run.devices) {
      Record record{&run, &result.device, fleet::curves_of(result)};
      std::ranges::move(fleet::rates_of(result), std::back_inserter(record.figures));
      if (!record.figures.empty()) records.push_back(std::move(record));
    }
  }
  std::ranges::stable_sort(records, {}, [](const Record& record) { return record.run->started; });
  return records;
}

double rounded(double value) { return model::round_to_digits(value, 5); }

bool is_time(const Figure& figure) { return figure.unit == model::Unit::microseconds; }

/// A spreadsheet would take text that begins like a formula for one.
std::string csv_cell(std::string_view raw) {
  std::string text = model::clean_line(raw);
  if (text.find_first_of("=+-@") == 0) text.insert(0, "'");
  return text.find_first_of(",;\"") == std::string::npos ? text
                                                         : '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

Export as_csv(const std::vector<Record>& records) {
  model::Groups<std::string, std::map<const Record*, double>> columns;
  for (const Record& record : records) {
    for (const Figure& figure : record.figures)
      columns[fmt::format("{} [{}]", figure.name, name_of(figure.unit))][&record] = figure.value;
  }
  Export csv{"time,host,device,card,driver"};
  std::size_t with_gaps = 0;
  for (const auto& [name, values] : columns) {
    csv.text += ',' + csv_cell(name);
    with_gaps += values.size() < records.size() ? 1 : 0;
  }
  for (const Record& record : records) {
    const model::DeviceInfo& device = *record.device;
    csv.text += '\n' + csv_cell(record.run->started);
    for (const std::string& text : {record.run->host, device.name, device.selector, device.driver_version})
      csv.text += ',' + csv_cell(text);
    for (const auto& [name, values] : columns)
      csv.text += values.contains(&record) ? fmt::format(",{}", rounded(values.at(&record))) : ",";
  }
  csv.text += '\n';
  if (with_gaps > 0) {
    csv.notes.push_back(model::count_of(with_gaps, "column has", "columns have") +
                        " empty cells, since not every run measured the same");
  }
  return csv;
}

/// The action takes one direction a file, so a time becomes operations a second.
Json for_benchmark_action(const std::string& name, Figure figure, const Record& record) {
  if (is_time(figure)) {
    figure = {.unit = figure.unit,
              .value = 1e6 / figure.value,
              .lowest = 1e6 / figure.highest,
              .highest = 1e6 / figure.lowest};
  }
  return {
      {"name", name},
      {"unit", is_time(figure) ? "operations/s" : name_of(figure.unit)},
      {"value", rounded(figure.value)},
      {"range", fmt::format("{} to {}", rounded(figure.lowest), rounded(figure.highest))},
      {"extra", model::clean_line(fmt::format("{}, driver {}", record.device->name, record.device->driver_version))}};
}

/// Bencher's own `latency` is in nanoseconds. Its `throughput` counts operations, so bandwidth is a measure of ours.
Json for_bencher(const Figure& figure) {
  const double scale = is_time(figure) ? 1e3 : 1;
  const Json metric{{"value", rounded(scale * figure.value)},
                    {"lower_value", rounded(scale * figure.lowest)},
                    {"upper_value", rounded(scale * figure.highest)}};
  return {{is_time(figure) ? "latency" : figure.unit == model::Unit::percent ? "percent" : "bandwidth", metric}};
}

/// These tools keep the history themselves, and take one value for each name.
Export as_json(const std::vector<Record>& records, ExportFormat format) {
  std::set<std::string> cards;
  for (const Record& record : records) cards.insert(record.card());
  model::Groups<std::string, std::pair<const Figure*, const Record*>> latest;
  std::size_t replaced = 0;
  for (const Record& record : records) {
    for (const Figure& figure : record.figures) {
      auto& entry = latest[model::clean_line(cards.size() > 1 ? record.card() + ": " + figure.name : figure.name)];
      replaced += entry.first == nullptr ? 0 : 1;
      entry = {&figure, &record};
    }
  }
  Json json;
  for (const auto& [name, entry] : latest) {
    format == ExportFormat::bencher ? void(json[name] = for_bencher(*entry.first))
                                    : json.push_back(for_benchmark_action(name, *entry.first, *entry.second));
  }
  Export exported{json.dump(1) + '\n'};
  if (replaced > 0) exported.notes.emplace_back("this format holds one run, so only the latest figures are exported");
  return exported;
}

}  // namespace

Export export_rates(const std::vector<model::HostRun>& runs, ExportFormat format) {
  const std::vector<Record> records = records_of(runs);
  if (records.empty()) return {};
  return format == ExportFormat::csv ? as_csv(records) : as_json(records, format);
}

}  // namespace clgate::report
