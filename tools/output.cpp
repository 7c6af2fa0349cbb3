#include "output.hpp"

#include <fmt/core.h>

#include "gate/host_run.hpp"
#include "os/files.hpp"
#include "os/signals.hpp"
#include "os/terminal.hpp"
#include "report/reports.hpp"

namespace clgate::tools {

void add_out_option(gate::CommandLine& line, std::string& out, const std::string& default_text) {
  line.text("out", "DIR",
            fmt::format("the folder for results.json, junit.xml, summary.md and report.html ({})", default_text), out);
}

report::Style console_style() { return {.colour = os::wants_colour(stdout)}; }

model::ExitStatus run_into(const std::string& out, const model::Options& options,
                           const std::function<model::Results()>& work,
                           const std::function<void(const model::Results&)>& show) {
  const auto write = [&](const model::Results& results) {
    if (!out.empty()) report::write_reports(out, results);
  };
  os::catch_stop_signals();
  if (!out.empty()) {
    // All go before any is written, so that no mix of this run's files and an earlier run's is ever there.
    std::error_code found_below;
    for (const char* name : {"results.json", "junit.xml", "summary.md", "report.html"})
      remove(os::Path(out) / name, found_below);
    os::prepare_folder(out);
  }
  write({{gate::unfinished_run(options, "the run has not finished: it is still going, or it was killed")}});

  model::Results results;
  try {
    results = work();
  } catch (const std::exception& error) {
    write({{gate::unfinished_run(options, fmt::format("clgate could not run: {}", error.what()))}});
    throw;
  }
  show(results);
  write(results);
  if (!out.empty()) os::print(stdout, fmt::format("Reports are in {}\n", out));
  return model::Tally(results).status();
}

void print_verdicts(const model::Results& results) {
  os::print(stdout, report::console_report(results, console_style()));
}

}  // namespace clgate::tools
