#include "commands.hpp"
#include "judge/status.hpp"
#include "options/arguments.hpp"
#include "os/terminal.hpp"
#include "output.hpp"
#include "runner/host_run.hpp"
#include "runner/worker_processes.hpp"

namespace clgate::tools {

ExitStatus describe(const Arguments& arguments) {
  model::Options options;
  std::string out;
  CommandLine line("clgate describe [OPTION]...",
                   "Shows how each device handles memory: its traits in plain words, rate against size on both\n"
                   "clocks, and its cliffs. It needs no baseline, and runs no contract or limit.");
  add_run_options(line, options);
  add_baselines_option(line, options.judging);
  add_out_option(line, out, "default: none");
  if (!line.parse(arguments)) return ExitStatus::passed;

  const auto work = [&] {
    runner::WorkerProcesses workers;
    runner::Progress progress;
    return model::Results{{run_host(workers, progress, options, runner::Purpose::describe)}};
  };
  const auto show = [](const model::Results& results, const std::string& folder) {
    os::print(stdout, report::describe_report(results));
    if (judge::Tally(results).status() == ExitStatus::failed) return show_verdicts()(results, folder);
    if (!folder.empty()) os::print(stdout, "Reports are in " + folder + '\n');
  };
  const ExitStatus status = run_into(out, options, work, show);
  return status == ExitStatus::nothing_judged ? ExitStatus::passed : status;
}

}  // namespace clgate::tools
