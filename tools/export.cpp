#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands.hpp"
#include "fleet/shards.hpp"
#include "model/results_file.hpp"
#include "model/text.hpp"
#include "options/command_line.hpp"
#include "os/error.hpp"
#include "os/terminal.hpp"
#include "report/exports.hpp"

namespace clgate::tools {

ExitStatus export_results(const Arguments& arguments) {
  std::vector<std::string> inputs;
  std::optional<report::ExportFormat> format;
  const std::string formats = fmt::format("{}", fmt::join(names_of(report::ExportFormat{}), ", "));
  CommandLine line("clgate export RESULTS... --format FORMAT",
                   "Prints the curves and rates of results files, or folders of them, for a tool that keeps their\n"
                   "history. It touches no driver.");
  line.operands(inputs);
  line.option("format", "FORMAT", "one of " + formats, [&](const std::string& text) {
    format = model::from_name<report::ExportFormat>(model::lower_case(model::trim(text)));
    if (!format) throw Error("the formats are " + formats);
  });
  if (!line.parse(arguments)) return ExitStatus::passed;
  if (inputs.empty()) throw Error("name at least one results.json, or a folder of them");
  if (!format) throw Error("name the format with --format: one of " + formats);

  const std::vector<model::HostRun> runs = fleet::join_shards(model::read_runs({inputs.begin(), inputs.end()}));
  report::Export exported = export_rates(runs, *format);
  for (const model::HostRun& run : runs) {
    for (const model::Problem& problem : run.problems)
      exported.notes.push_back(fmt::format("{}{}{}: {}", run.host, run.started.empty() ? "" : ", ", run.started,
                                           model::gist_of(problem.message)));
  }
  if (exported.text.empty()) exported.notes.emplace_back("these results hold no rate");
  os::print_answer(exported.text);
  for (const std::string& note : exported.notes)
    os::print(stderr, fmt::format("clgate: {}\n", model::clean_line(note)));
  return exported.text.empty() ? ExitStatus::nothing_judged : ExitStatus::passed;
}

}  // namespace clgate::tools
