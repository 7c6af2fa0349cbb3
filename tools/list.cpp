#include <fmt/format.h>

#include <algorithm>

#include "commands.hpp"
#include "model/fields.hpp"
#include "options/arguments.hpp"
#include "os/signals.hpp"
#include "os/terminal.hpp"
#include "runner/catalogue.hpp"
#include "runner/worker_processes.hpp"

namespace clgate::tools {

ExitStatus list(const Arguments& arguments) {
  model::Selection selection{.profile = model::Profile::deep, .exhaust_memory = true};
  bool json = false;
  CommandLine line("clgate list [OPTION]...",
                   "Shows each check with its kind, the smallest profile that runs it, and its purpose. It\n"
                   "touches no driver.");
  add_filter_options(line, selection);
  add_calls_option(line, selection);
  add_checks_option(line, selection);
  line.flag("json", "print JSON", json);
  if (!line.parse(arguments)) return ExitStatus::passed;

  os::catch_stop_signals();  // or a closed pipe would leave the workers' folder behind
  runner::WorkerProcesses workers;
  const std::vector<model::CheckInfo> checks =
      runner::select_checks(read_catalogue(workers, selection.checks), selection);
  if (json) {
    os::print_answer(fmt::format("{{\"checks\":{}}}\n", model::to_json(checks)));
    return ExitStatus::passed;
  }
  std::map<std::string_view, std::size_t> widths;
  for (const model::CheckInfo& check : checks) {
    std::size_t& width = widths[model::suite_of(check.id)];
    width = std::max(width, check.id.size());
  }
  std::string text;
  for (const model::CheckInfo& check : checks) {
    text +=
        fmt::format("{:<{}}  {:<8}  {:<8}  {}{}\n", check.id, widths[model::suite_of(check.id)], name_of(check.kind),
                    name_of(check.profile), check.purpose, check.exhausts_memory ? " (with --exhaust-memory)" : "");
  }
  os::print_answer(text);
  return ExitStatus::passed;
}

}  // namespace clgate::tools
