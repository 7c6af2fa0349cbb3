#include <random>

#include "commands.hpp"
#include "options/arguments.hpp"
#include "output.hpp"
#include "runner/exploration.hpp"
#include "runner/worker_processes.hpp"

namespace clgate::tools {

ExitStatus explore(const Arguments& arguments) {
  model::Options options{.execution = {.seed = std::random_device()()}};
  std::string out = kDefaultOut;
  double minutes = 1;
  CommandLine line("clgate explore [OPTION]...",
                   "Runs random sequences of valid memory commands, seed after seed. Each distinct failure is\n"
                   "shrunk to a few steps, and written into --out as a C program.");
  add_device_options(line, options);
  line.option("minutes", "N", "how long to search on each device (default: 1)",
              [&](const std::string& text) { minutes = to_positive_number(text); });
  add_seed_option(line, options.execution, "the first seed (default: a random one)");
  add_known_failure_options(line, options.judging);
  add_baselines_option(line, options.judging);
  add_lock_timeout_option(line, options.execution);
  add_out_option(line, out, "default: " + out);
  if (!line.parse(arguments)) return ExitStatus::passed;

  const auto work = [&] {
    runner::WorkerProcesses workers;
    return model::Results{{explore_host(workers, options, minutes, out)}};
  };
  return run_into(out, options, work, show_verdicts());
}

}  // namespace clgate::tools
