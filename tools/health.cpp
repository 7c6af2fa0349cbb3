#include "report/health.hpp"

#include "commands.hpp"
#include "judge/status.hpp"
#include "options/arguments.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"
#include "os/terminal.hpp"
#include "runner/health_check.hpp"
#include "runner/worker_processes.hpp"

namespace clgate::tools {
namespace {

using model::CardHealth;

/// Within the 5 s that NHC and node-problem-detector allow by default.
constexpr double kDefaultDeadlineSeconds = 4.8;

/// Of the deadline, for ending the workers and writing the files.
constexpr double kSecondsToWindUp = 0.25;

/// A card that this check left out, or whose state it could not read, keeps its last counts, or their growth would be
/// lost.
model::NodeHealth with_earlier_counts(model::NodeHealth node, const model::NodeHealth& last) {
  for (const CardHealth& before : last.cards) {
    const auto card =
        std::ranges::find_if(node.cards, [&](const CardHealth& now) { return before.is_succeeded_by(now.device); });
    if (card == node.cards.end()) {
      node.cards.push_back({before.device, {{model::Health::healthy, "not checked this time"}}, before.state});
    } else if (!card->state && before.is_of(card->device)) {
      card->state = before.state;
    }
  }
  return node;
}

}  // namespace

ExitStatus health(const Arguments& arguments) {
  model::Options options;
  double deadline = kDefaultDeadlineSeconds;
  std::string prometheus;
  std::string out;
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
  line.text("out", "DIR", "keep the error counts there, so that the next check can judge their growth", out);
  if (!line.parse(arguments)) return ExitStatus::passed;

  os::catch_stop_signals();
  options.execution.timeout_seconds = std::max(options.execution.timeout_seconds, deadline);
  runner::WorkerProcesses workers;
  workers.hurry(deadline - kSecondsToWindUp);
  std::vector<model::HealthFinding> of_files;
  const auto with_file = [&](model::Health if_it_fails, const auto& work) {
    try {
      work();
    } catch (const std::runtime_error& error) {
      of_files.push_back({if_it_fails, error.what()});
    }
  };
  const os::Path file = os::Path(out) / model::kHealthFile;
  model::NodeHealth last;
  with_file(model::Health::healthy, [&] {
    if (!out.empty() && exists(file)) last = model::parse_health(os::read_file(file), file);
  });

  model::NodeHealth node = check_node(workers, options, deadline - kSecondsToWindUp, last);
  with_file(model::Health::cannot_tell, [&] {
    if (out.empty()) return;
    os::prepare_folder(out);
    os::write_file(file, to_text(with_earlier_counts(node, last)));
  });
  std::ranges::move(std::exchange(of_files, {}), std::back_inserter(node.findings));
  with_file(model::Health::cannot_tell, [&] {
    if (!prometheus.empty()) os::write_file(prometheus, report::health_metrics(node));
  });
  std::ranges::move(of_files, std::back_inserter(node.findings));
  os::print(stdout, report::health_report(node));
  return judge::status_of(node.health());
}

}  // namespace clgate::tools
