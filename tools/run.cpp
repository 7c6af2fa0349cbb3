#include "commands.hpp"
#include "options/arguments.hpp"
#include "os/error.hpp"
#include "output.hpp"
#include "runner/host_run.hpp"
#include "runner/opening.hpp"
#include "runner/worker_processes.hpp"

namespace clgate::tools {

ExitStatus run(const Arguments& arguments) {
  model::Options options;
  std::string out = kDefaultOut;
  bool verbose = false;
  CommandLine line("clgate run [OPTION]...",
                   "Runs the checks on each device, and judges them against the OpenCL specification, physical\n"
                   "limits and the device's baseline.");
  add_run_options(line, options);
  add_judging_options(line, options.judging);
  line.text("against", "DRIVER",
            "judge against this library or prefix, which is run in turn, and not against a baseline",
            options.judging.against);
  line.text("against-results", "RESULTS", "judge against these results, as 'clgate compare' does",
            options.judging.against_results);
  add_calls_option(line, options.selection);
  line.flag("fail-fast", "stop at the first failure that is confirmed", options.execution.fail_fast);
  add_checks_option(line, options.selection);
  add_shard_option(line, options.selection);
  line.flag("trace", "write every OpenCL call of each check into --out", options.execution.trace);
  line.flag("resume", "go on with the run whose journal is in --out; the check that it ended in is an error",
            options.execution.resume);
  add_out_option(line, out, "default: " + out);
  add_verbose_option(line, verbose);
  if (!line.parse(arguments)) return ExitStatus::passed;
  if (!options.judging.against_results.empty()) {
    if (!options.judging.against.empty())
      throw Error("--against and --against-results each name the old side; give one");
    keep_out_of(options.judging.against_results, out);
  }
  if (std::error_code absent; std::filesystem::equivalent(options.selection.checks, out, absent))
    throw Error("--checks and --out name one folder, whose reproducers a run replaces; copy them to another");

  const std::set<std::string> failed_last_time = runner::red_checks_in(out);
  const auto work = [&] {
    runner::WorkerProcesses workers;
    runner::Progress progress(verbose);
    return model::Results{{run_host(workers, progress, options, runner::Purpose::gate, out, {}, failed_last_time)}};
  };
  return run_into(out, options, work, show_verdicts(verbose));
}

}  // namespace clgate::tools
