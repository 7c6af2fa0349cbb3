#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands.hpp"
#include "fleet/host_names.hpp"
#include "fleet/inputs.hpp"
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

  report::Export exported;
  std::vector<std::string> notes;
  fleet::RunFilter filter;
  fleet::HostNames names;
  fleet::for_each_results(fleet::find_results({inputs.begin(), inputs.end()}), fleet::read_results,
                          [&](model::Results results, bool is_merge) {
                            for (model::HostRun& run : results.runs) {
                              run.host = names.identify(run.host);
                              if (!filter.is_new(run, is_merge)) continue;
                              exported.add(run);
                              for (const model::Problem& problem : run.problems)
                                notes.push_back(fmt::format("{}{}{}: {}", run.host, run.started.empty() ? "" : ", ",
                                                            run.started, model::gist_of(problem.message)));
                            }
                          });
  if (exported.empty()) {
    notes.emplace_back("these results hold no rate");
  } else {
    std::ranges::move(exported.write(*format, os::print_answer), std::back_inserter(notes));
  }
  for (const std::string& note : notes) os::print(stderr, fmt::format("clgate: {}\n", model::clean_line(note)));
  return exported.empty() ? ExitStatus::nothing_judged : ExitStatus::passed;
}

}  // namespace clgate::tools
