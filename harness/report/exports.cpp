#include "report/exports.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "model/json.hpp"
#include "model/text.hpp"

namespace clgate::report {
namespace {

using model::Unit;

double rounded(double value) { return model::round_to_digits(value, 5); }

/// A spreadsheet would take text that begins like a formula for one.
std::string csv_cell(std::string_view raw) {
  std::string text = model::clean_line(raw);
  if (text.find_first_of("=+-@") == 0) text.insert(0, "'");
  return text.find_first_of(",;\"") == std::string::npos ? text
                                                         : '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

/// The action takes one direction a file, so a time becomes operations a second.
std::string for_benchmark_action(const fleet::Figure& figure, const model::DeviceInfo& device) {
  const bool is_time = figure.unit == Unit::microseconds;
  const auto shown = [&](double value) { return rounded(is_time ? 1e6 / value : value); };
  const auto [lowest, highest] = std::minmax({shown(figure.lowest), shown(figure.highest)});
  return fmt::format(
      R"({{"name": {}, "unit": "{}", "value": {}, "range": "{} to {}", "extra": {}}})", model::to_json(figure.name),
      is_time ? "operations/s" : name_of(figure.unit), shown(figure.value), lowest, highest,
      model::to_json(model::clean_line(fmt::format("{}, driver {}", device.name, device.driver_version))));
}

/// Bencher's own `latency` is in nanoseconds. Its `throughput` counts operations, so bandwidth is a measure of ours.
std::string for_bencher(const fleet::Figure& figure) {
  const bool is_time = figure.unit == Unit::microseconds;
  const auto shown = [&](double value) { return rounded(is_time ? 1e3 * value : value); };
  return fmt::format(R"({}: {{"{}": {{"value": {}, "lower_value": {}, "upper_value": {}}}}})",
                     model::to_json(figure.name),
                     is_time                        ? "latency"
                     : figure.unit == Unit::percent ? "percent"
                                                    : "bandwidth",
                     shown(figure.value), shown(figure.lowest), shown(figure.highest));
}

}  // namespace

void Export::add(const model::HostRun& run) {
  for (const model::DeviceResult& result : run.devices) {
    Record record{run.host, result.device};
    for (const auto& figures : {fleet::curves_of(result), fleet::rates_of(result)}) {
      for (const fleet::Figure& figure : figures) {
        const auto [place, is_new] = places_.try_emplace({figure.name, figure.unit}, names_.size());
        if (is_new) names_.push_back(place->first);
        members_[place->second].insert(figure.ids);
        record.figures.push_back({place->second, {figure.value, figure.lowest, figure.highest}});
      }
    }
    if (!record.figures.empty()) records_.emplace(run.started, std::move(record));
  }
}

std::vector<std::string> Export::write_csv(const std::function<void(const std::string&)>& print) const {
  std::string line = "time,host,device,card,driver";
  for (const auto& [name, unit] : names_) line += ',' + csv_cell(fmt::format("{} [{}]", name, name_of(unit)));
  print(line + '\n');
  std::set<std::size_t> with_gaps;
  for (const auto& [started, record] : records_) {
    line = csv_cell(started);
    for (const std::string& text :
         {record.host, record.device.name, record.device.selector, record.device.driver_version})
      line += ',' + csv_cell(text);
    const std::map<std::size_t, Values> figures(record.figures.begin(), record.figures.end());
    for (std::size_t column = 0; column < names_.size(); ++column) {
      line += figures.contains(column) ? fmt::format(",{}", rounded(figures.at(column).value)) : ",";
      if (!figures.contains(column)) with_gaps.insert(column);
    }
    print(line + '\n');
  }
  std::vector<std::string> notes;
  if (!with_gaps.empty()) {
    notes.push_back(model::count_of(with_gaps.size(), "column has", "columns have") +
                    " empty cells, since not every run measured the same");
  }
  const auto mixed = std::ranges::count_if(members_, [](const auto& entry) { return entry.second.size() > 1; });
  if (mixed > 0)
    notes.push_back(model::count_of(mixed, "curve is", "curves are") + " not the mean of the same rates in every run");
  return notes;
}

std::vector<std::string> Export::write(ExportFormat format,
                                       const std::function<void(const std::string&)>& print) const {
  if (format == ExportFormat::csv) return write_csv(print);
  // The other tools keep the history themselves, and take one value for each name.
  const auto card_of = [](const Record& record) { return fmt::format("{} {}: ", record.host, record.device.selector); };
  const bool is_one_card = std::ranges::all_of(
      records_, [&](const auto& entry) { return card_of(entry.second) == card_of(records_.begin()->second); });
  const bool is_bencher = format == ExportFormat::bencher;
  std::set<std::string> written;
  bool has_older = false;
  for (auto latest = records_.rbegin(); latest != records_.rend(); ++latest) {
    const Record& record = latest->second;
    for (const auto& [place, values] : record.figures) {
      const auto& [name, unit] = names_[place];
      const fleet::Figure figure{model::clean_line(is_one_card ? name : card_of(record) + name), unit, values.value,
                                 values.lowest, values.highest};
      const char* before = !written.empty() ? ",\n " : is_bencher ? "{\n " : "[\n ";
      const bool is_latest = written.insert(figure.name).second;
      if (is_latest) print(before + (is_bencher ? for_bencher(figure) : for_benchmark_action(figure, record.device)));
      has_older = has_older || !is_latest;
    }
  }
  print(is_bencher ? "\n}\n" : "\n]\n");
  if (!has_older) return {};
  return {"this format holds one run, so only the latest figures are exported"};
}

}  // namespace clgate::report
