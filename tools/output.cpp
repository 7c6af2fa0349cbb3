#include "output.hpp"

#include <fmt/format.h>

#include "fleet/inputs.hpp"
#include "judge/status.hpp"
#include "model/journal.hpp"
#include "model/results_file.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "os/lock.hpp"
#include "os/signals.hpp"
#include "os/terminal.hpp"
#include "report/causes.hpp"
#include "report/reports.hpp"
#include "runner/host_run.hpp"

namespace clgate::tools {
namespace {

void remove_journal(const os::Path& out) {
  std::error_code absent;
  remove(out / model::kJournalFile, absent);
}

/// Waits for a run that is writing in the folder, whose green would else land on this run's reports. Then all reports
/// go before any is written, so that no mix of two runs is ever there.
std::optional<os::Lock> take_over(const os::Path& out, const model::Execution& execution) {
  std::optional<os::Lock> lock;
  try {
    create_directories(out);
    lock.emplace(
        out,
        [&] { os::print(stderr, fmt::format("waiting for {}: another clgate process is using it\n", out.string())); },
        execution.lock_timeout_seconds);
  } catch (const std::runtime_error&) {
    // Some cluster file systems have no locks. A folder that is of no use is named below.
  }
  if (lock && !lock->is_held()) {
    os::throw_if_stopped("the folder is left to the other process");
    throw Error(fmt::format("--lock-timeout {}: {} is still in use by {}", execution.lock_timeout_seconds.value_or(0),
                            out.string(), os::holder_of_lock(out)));
  }
  report::remove_reports(out);
  if (!execution.resume) remove_journal(out);
  os::prepare_folder(out);
  return lock;
}

}  // namespace

void add_out_option(CommandLine& line, std::string& out, const std::string& default_text) {
  line.text("out", "DIR",
            fmt::format("the folder for results.json, junit.xml, summary.md and report.html ({})", default_text), out);
}

void keep_out_of(const std::string& path, const std::string& out) {
  for (const os::Path& file : fleet::find_results({path})) {
    if (std::error_code absent; !out.empty() && equivalent(file, os::Path(out) / model::kResultsFile, absent)) {
      throw Error(fmt::format("--out {} would overwrite {}, which is being compared", out, file.string()));
    }
  }
}

void add_verbose_option(CommandLine& line, bool& verbose) {
  line.flag("verbose", "print each step, every remark and the tables of rates", verbose);
}

report::Style console_style(bool verbose) { return {.colour = os::wants_colour(stdout), .verbose = verbose}; }

model::ExitStatus run_into(const std::string& out, const model::Options& options,
                           const std::function<model::Results()>& work, const Show& show) {
  const auto write = [&](const model::Results& results) {
    if (!out.empty()) report::write_reports(out, results);
  };
  os::catch_stop_signals();
  const std::optional<os::Lock> lock = out.empty() ? std::nullopt : take_over(out, options.execution);
  write({{runner::unfinished_run(
      options, "the run has not finished: it is still going, it was killed, or its reports could not be written")}});

  model::Results results;
  try {
    results = work();
    report::put_into_words(results);
  } catch (const std::exception& error) {
    write({{runner::unfinished_run(options, fmt::format("clgate could not run: {}", error.what()))}});
    throw;
  }
  try {
    write(results);
  } catch (const Error&) {
    show(results, "");
    throw;
  }
  const auto is_unfinished = [](const model::HostRun& run) {
    return run.has_problem(model::kUnfinished) || run.has_problem(model::kFailedFast);
  };
  if (!out.empty() && std::ranges::none_of(results.runs, is_unfinished)) remove_journal(out);
  show(results, out);
  const model::ExitStatus status = judge::Tally(results).status();
  if (status != model::ExitStatus::failed) os::throw_if_stopped("the reports are complete");
  return status;
}

Show show_verdicts(bool verbose) {
  return [verbose](const model::Results& results, const std::string& folder) {
    report::Style style = console_style(verbose);
    style.folder = folder;
    os::print(stdout, report::console_report(results, style));
  };
}

}  // namespace clgate::tools
