#include "judge/compare.hpp"

#include <algorithm>

#include "commands.hpp"
#include "fleet/shards.hpp"
#include "model/results_file.hpp"
#include "options/arguments.hpp"
#include "os/error.hpp"
#include "output.hpp"

namespace clgate::tools {

ExitStatus compare(const Arguments& arguments) {
  model::Options options;
  std::vector<std::string> paths;
  std::string out;
  bool verbose = false;
  CommandLine line("clgate compare OLD NEW [OPTION]...",
                   "Judges the NEW results with the OLD ones as their baseline, and exits 1 on a regression. Each\n"
                   "is a results.json, or a folder of them; folders are paired by host and PCI address.");
  line.operands(paths);
  add_tolerance_options(line, options.judging);
  add_no_built_in_option(line, options.judging);
  line.flag("strict", "what was not compared fails, and too much that is inconclusive exits 2", options.judging.strict);
  add_out_option(line, out, "default: none");
  add_verbose_option(line, verbose);
  if (!line.parse(arguments)) return ExitStatus::passed;
  if (paths.size() != 2) throw Error("compare needs two results, OLD and NEW");

  const std::vector<os::Path> old_files = results_outside(paths[0], out);
  const std::vector<os::Path> new_files = results_outside(paths[1], out);
  const auto work = [&] {
    bool has_shards = false;
    const auto read = [&](const std::vector<os::Path>& files) {
      std::vector<model::HostRun> runs = model::read_runs(files);
      for (const model::HostRun& run : runs) has_shards |= run.options.selection.shard.has_value();
      return model::Results{fleet::join_shards(std::move(runs))};
    };
    const model::Results old_results = read(old_files);
    if (std::ranges::all_of(old_results.runs, [](const model::HostRun& run) { return run.devices.empty(); })) {
      throw Error(paths[0] + ": these results hold no device; did that run finish?");
    }
    model::Results new_results = read(new_files);
    const bool folders = std::filesystem::is_directory(paths[0]) && std::filesystem::is_directory(paths[1]);
    model::Judging judging = options.judging;
    judging.against_results = paths[0];
    return judge::compare(old_results, std::move(new_results), judging,
                          folders && !has_shards ? judge::Pairing::by_host : judge::Pairing::by_device);
  };
  return run_into(out, options, work, show_verdicts(verbose));
}

}  // namespace clgate::tools
