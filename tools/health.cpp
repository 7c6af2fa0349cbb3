#include "report/health.hpp"

#include "commands.hpp"
#include "judge/status.hpp"
#include "model/text.hpp"
#include "options/arguments.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"
#include "os/system.hpp"
#include "os/terminal.hpp"
#include "runner/health_check.hpp"
#include "runner/worker_processes.hpp"

namespace clgate::tools {
namespace {

/// Within the 5 s that NHC and node-problem-detector allow by default.
constexpr double kDefaultDeadlineSeconds = 4.8;

/// Of the deadline, for ending the workers and writing the files.
constexpr double kSecondsToWindUp = 0.25;

}  // namespace

ExitStatus health(const Arguments& arguments) {
  runner::HealthRequest request;
  model::Options& options = request.options;
  options.judging.baselines.clear();
  double deadline = kDefaultDeadlineSeconds;
  std::string prometheus;
  CommandLine line("clgate health [OPTION]...",
                   "Checks all cards of this node within seconds, and leaves those that are in use alone. It exits 0\n"
                   "if the node is healthy, 1 if it is sick, and 2 if it cannot tell. The first line is the reason.");
  add_device_options(line, options);
  add_baselines_option(line, options.judging);
  add_host_class_option(line, options.judging);
  add_expect_devices_option(line, options.judging);
  line.option("deadline", "SECONDS", "for the whole check, whatever the driver does (default: 4.8)",
              [&](const std::string& text) { deadline = to_seconds(text); });
  line.text("prometheus", "FILE", "write metrics for the node exporter's textfile collector", prometheus);
  line.text("out", "DIR", "keep the cards' state there, so that an error lasts until it is cured", options.out);
  line.list("clear", "CARD", "forget the errors of this card, or that it is missing, and then check; may be repeated",
            request.to_clear);
  // A prolog inherits its job's view of the cards. A variable that cleared them would do so at every check.
  for (const std::string& name : model::globs_of(model::kHidingVariables)) os::unset_environment(name);
  os::unset_environment("CLGATE_CLEAR");
  if (!line.parse(arguments)) return ExitStatus::passed;
  if (!request.to_clear.empty() && options.out.empty()) throw Error("--clear needs --out, the folder of the state");

  os::catch_stop_signals();
  options.execution.timeout_seconds = std::max(options.execution.timeout_seconds, deadline);
  request.deadline_seconds = deadline - kSecondsToWindUp;
  runner::WorkerProcesses workers;
  workers.hurry(request.deadline_seconds);
  model::NodeHealth node = check_node(workers, request);
  try {
    if (!prometheus.empty()) os::write_file(prometheus, report::health_metrics(node));
  } catch (const std::runtime_error& error) {
    node.findings.push_back({model::Health::cannot_tell, error.what()});
  }
  os::print(stdout, report::health_report(node));
  return judge::status_of(node.health());
}

}  // namespace clgate::tools
