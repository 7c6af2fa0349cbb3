#include "commands.hpp"
#include "options/arguments.hpp"
#include "output.hpp"
#include "runner/host_run.hpp"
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
  add_out_option(line, out, "default: " + out);
  add_verbose_option(line, verbose);
  if (!line.parse(arguments)) return ExitStatus::passed;

  const auto work = [&] {
    runner::WorkerProcesses workers;
    runner::Progress progress(verbose);
    return model::Results{{run_host(workers, progress, options, runner::Purpose::gate, out)}};
  };
  return run_into(out, options, work, show_verdicts(verbose));
}

}  // namespace clgate::tools
