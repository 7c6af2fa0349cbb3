#include <fmt/format.h>

#include "baseline/store.hpp"
#include "commands.hpp"
#include "judge/update.hpp"
#include "model/text.hpp"
#include "options/arguments.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"
#include "os/terminal.hpp"
#include "runner/catalogue.hpp"
#include "runner/worker_processes.hpp"

namespace clgate::tools {

ExitStatus baseline_check(const Arguments& arguments) {
  model::Judging judging;
  CommandLine line("clgate baseline check [OPTION]...",
                   "Reads each baseline file, with no driver. It exits 2 if one is not valid, and 1 if one has\n"
                   "entries for checks that do not exist.");
  add_baselines_option(line, judging);
  if (!line.parse(arguments)) return ExitStatus::passed;

  os::catch_stop_signals();  // or a closed pipe would leave the workers' folder behind
  runner::WorkerProcesses workers;
  const std::set<std::string> existing = runner::ids_of(read_catalogue(workers));
  ExitStatus status = ExitStatus::passed;
  for (const os::Path& file : baseline::files_of(judging.baselines)) {
    try {
      const std::vector<std::string> strays = judge::entries_without_check(baseline::load_file(file), existing);
      for (const std::string& id : strays) {
        os::print(stdout, fmt::format("{}: no such check: {}\n", file.string(), model::clean_line(id)));
      }
      const char* verdict =
          strays.empty() ? "valid" : "correct these ids, or drop them with 'clgate baseline update --prune'";
      os::print(stdout, fmt::format("{}: {}\n", file.string(), verdict));
      if (!strays.empty()) status = std::max(status, ExitStatus::failed);
    } catch (const Error& error) {
      os::print(stderr, fmt::format("clgate: {}\n", error.what()));
      status = ExitStatus::could_not_run;
    }
  }
  return status;
}

}  // namespace clgate::tools
