#include <fmt/format.h>

#include <algorithm>

#include "baseline/store.hpp"
#include "commands.hpp"
#include "fleet/inputs.hpp"
#include "fleet/merger.hpp"
#include "judge/update.hpp"
#include "model/text.hpp"
#include "options/arguments.hpp"
#include "os/error.hpp"
#include "os/lock.hpp"
#include "os/signals.hpp"
#include "os/terminal.hpp"
#include "output.hpp"
#include "runner/catalogue.hpp"
#include "runner/discovery.hpp"
#include "runner/host_run.hpp"
#include "runner/worker_processes.hpp"

namespace clgate::tools {
namespace {

constexpr std::size_t kMostRefusalsShown = 20;

/// More new entries of one kind than this are only counted.
constexpr std::size_t kMostAdditionsShown = 4;

void validate_selectors(const std::vector<model::HostRun>& runs, const std::vector<std::string>& selectors) {
  runner::Discovery recorded;
  std::set<std::pair<std::string, std::string>> seen;  // a fleet repeats each many times
  for (const model::HostRun& run : runs) {
    for (const model::DeviceResult& result : run.devices) {
      if (seen.emplace(result.device.selector, result.device.name).second) recorded.devices.push_back(result.device);
    }
  }
  if (recorded.devices.empty()) throw Error("--from: the results hold no device; did that run finish?");
  if (const auto missing = missing_devices(recorded, selectors)) throw Error(*missing);
}

/// A card that is slower than its peers must not teach them its rates.
void drop_rates_of_outliers(std::vector<model::HostRun>& runs) {
  fleet::Merger merger(0);
  fleet::HostNames names;
  for (const model::HostRun& run : runs) merger.add({{run}});
  std::set<std::pair<std::string, std::string>> slow;
  for (const model::Outlier& outlier : merger.finish().results.outliers) slow.emplace(outlier.host, outlier.device);
  for (model::HostRun& run : runs) {
    const std::string host = names.identify(run.host);
    for (model::DeviceResult& result : run.devices) {
      if (!slow.contains({host, result.device.selector})) continue;
      if (std::erase_if(result.checks, [](const model::CheckResult& check) {
            return check.info.per_host || check.info.kind == model::Kind::rate;
          }) == 0)
        continue;
      os::print(stdout,
                model::clean_text(fmt::format("the rates of {} in {} are left out: it is slower than its peers\n",
                                              result.device.selector, run.host)));
    }
  }
}

/// The runs in the files, cut down to the selected devices and checks. The profile is the results' own.
std::vector<model::HostRun> selected_runs(const std::vector<std::string>& paths, model::Selection selection) {
  selection.profile = model::Profile::deep;
  selection.exhaust_memory = true;
  std::vector<model::HostRun> runs = fleet::read_runs({paths.begin(), paths.end()});
  validate_selectors(runs, selection.devices);
  drop_rates_of_outliers(runs);
  for (model::HostRun& run : runs) {
    for (model::DeviceResult& device : run.devices) {
      std::erase_if(device.checks, [&](const model::CheckResult& check) { return !selects(selection, check.info); });
    }
    std::erase_if(run.devices, [&](const model::DeviceResult& device) {
      return device.checks.empty() || runner::select_devices({device.device}, selection.devices).empty();
    });
  }
  if (std::ranges::all_of(runs, [](const model::HostRun& run) { return run.devices.empty(); })) {
    throw Error("--from: the results hold no check of a selected device");
  }
  return runs;
}

/// Prints what went wrong with the runs, and says whether any of it left checks out.
bool print_errors(const std::vector<model::HostRun>& runs) {
  bool any = false;
  const auto print = [&](const model::HostRun& run, const std::vector<model::Problem>& problems) {
    for (const model::Problem& problem : problems) {
      if (!is_red(problem.verdict) || is_about_reference(problem)) continue;
      os::print(stdout,
                model::clean_text(fmt::format("{} {}{}: {}\n", model::upper_case(name_of(problem.verdict)), problem.id,
                                              runs.size() > 1 ? " on " + run.host : "", problem.message)));
      any = any || problem.verdict == model::Verdict::error;
    }
  };
  for (const model::HostRun& run : runs) {
    print(run, run.problems);
    for (const model::DeviceResult& device : run.devices) print(run, device.problems);
  }
  return any;
}

void print_update(const os::Path& file, const char* outcome, const judge::Update& update, bool verbose) {
  std::vector<std::string> lines = update.changes;
  std::size_t changes = lines.size();
  for (const auto& [what, added] : update.additions) {
    changes += added.size();
    if (verbose || added.size() <= kMostAdditionsShown) {
      lines.insert(lines.end(), added.begin(), added.end());
    } else {
      lines.push_back(fmt::format("+ {} {}", added.size(), what));
    }
  }
  std::string text;
  for (const std::string& line : lines) text += fmt::format("  {}\n", line);
  text += fmt::format("{}: {} ({}{})\n", file.string(), outcome, model::count_of(changes, "change", "changes"),
                      lines.size() < changes ? "; --verbose lists them all" : "");
  if (!update.slower_hosts.empty()) {
    text += fmt::format(
        "the host's own copy is {} than it was{}, so the rates that this explains were kept; update again when the "
        "host is quiet, or with --host-changed\n",
        update.slower_hosts.front(), update.slower_hosts.size() > 1 ? ", and on others" : "");
  } else if (!update.disturbed.empty()) {
    text += fmt::format("the host's own copy was disturbed in {}{}; update again when the host is quiet\n",
                        update.disturbed.front(), update.disturbed.size() > 1 ? " and in other runs" : "");
  }
  for (const auto& [reason, count] : update.inconclusive) {
    text += fmt::format("not recorded, so a run may miss an entry: {} inconclusive: {}\n",
                        model::count_of(count, "check was", "checks were"), reason);
  }
  if (!update.refused.empty()) {
    text += fmt::format("{} not recorded. To list them as known, add --accept-failures REASON\n",
                        model::count_of(update.refused.size(), "failure was", "failures were"));
    for (std::size_t index = 0; index < std::min(update.refused.size(), kMostRefusalsShown); ++index) {
      text += fmt::format("  FAIL {}\n", update.refused[index]);
    }
  }
  os::print(stdout, text);
}

/// Returns whether every failure was recorded.
bool apply(const std::vector<model::HostRun>& runs, const os::Path& folder, const judge::UpdateRequest& request,
           bool dry_run, bool verbose) {
  std::map<std::string, std::vector<judge::Source>> sources;
  for (const model::HostRun& run : runs) {
    for (const model::DeviceResult& device : run.devices) sources[device.device.key].push_back({&run, &device});
  }
  // The files are read again under the lock, so that what another update wrote meanwhile is kept.
  std::optional<os::Lock> lock;
  if (!dry_run) lock.emplace(folder, [] { os::print(stderr, "waiting for another update of these baselines\n"); });
  os::throw_if_stopped("no baseline was changed");

  // All are worked out before any is written, since a conflict in one stops all.
  std::vector<std::pair<std::optional<baseline::Baseline>, judge::Update>> updates;
  for (const auto& [key, of_device] : sources) {
    std::optional<baseline::Baseline> old = baseline::load(folder, key);
    judge::Update updated = update(old, of_device, request);
    updates.emplace_back(std::move(old), std::move(updated));
  }
  bool all_recorded = true;
  for (const auto& [old, updated] : updates) {
    const bool differs = old != updated.baseline;
    if (differs && !dry_run) baseline::save(folder, updated.baseline);
    print_update(baseline::path_of(folder, updated.baseline.key),
                 !differs  ? "unchanged"
                 : dry_run ? "not written, a dry run"
                 : old     ? "updated"
                           : "created",
                 updated, verbose);
    all_recorded = all_recorded && updated.refused.empty();
  }
  return all_recorded;
}

}  // namespace

ExitStatus baseline_update(const Arguments& arguments) {
  model::Options options;
  judge::UpdateRequest request;
  std::vector<std::string> from;
  bool dry_run = false;
  bool prune = false;
  bool verbose = false;
  CommandLine line("clgate baseline update [OPTION]...",
                   "Measures each device in several fresh processes and stores its traits and rates. It prints\n"
                   "what changes, and keeps what it did not measure, your tolerances and your notes.");
  add_run_options(line, options);
  add_checks_option(line, options.selection);
  add_baselines_option(line, options.judging);
  add_host_class_option(line, options.judging);
  line.list("from", "RESULTS", "take a results.json, or a folder of them, and use no driver; may be repeated", from);
  line.flag("dry-run", "print the changes and write nothing", dry_run);
  line.flag("prune", "drop entries for checks that no longer exist", prune);
  line.flag("host-changed", "store the rates even if the host itself is slower than it was", request.host_changed);
  line.text("accept-failures", "REASON", "list failed contracts and limits, crashes and hangs as known",
            request.accept_failures);
  add_verbose_option(line, verbose);
  if (!line.parse(arguments)) return ExitStatus::passed;

  os::catch_stop_signals();
  if (!dry_run) os::prepare_folder(options.judging.baselines);
  runner::WorkerProcesses workers;
  const std::vector<model::CheckInfo> catalogue = read_catalogue(workers, options.selection.checks);
  runner::validate_filters(catalogue, options.selection);
  if (prune) request.existing = runner::ids_of(catalogue);
  request.host_class = options.judging.host_class;
  request.no_built_in = options.judging.no_built_in;
  request.filtered = !selects_every_suite(options.selection);

  runner::Progress progress(verbose);
  const std::vector<model::HostRun> runs =
      from.empty() ? std::vector{run_host(workers, progress, options, runner::Purpose::record)}
                   : selected_runs(from, options.selection);
  progress.clear();
  const bool all_recorded = apply(runs, options.judging.baselines, request, dry_run, verbose);
  return print_errors(runs) || !all_recorded ? ExitStatus::failed : ExitStatus::passed;
}

}  // namespace clgate::tools
