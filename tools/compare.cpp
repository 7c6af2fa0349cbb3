#include "baseline/compare.hpp"

#include <algorithm>

#include "commands.hpp"
#include "gate/arguments.hpp"
#include "model/results_file.hpp"
#include "os/error.hpp"
#include "output.hpp"

namespace clgate::tools {
namespace {

model::Results read_all(const std::string& path) {
  model::Results all;
  for (const os::Path& file : model::find_results(path))
    std::ranges::move(model::read_results(file).runs, std::back_inserter(all.runs));
  if (std::ranges::all_of(all.runs, [](const model::HostRun& run) { return run.devices.empty(); })) {
    throw Error(path + ": these results hold no device; did that run finish?");
  }
  return all;
}

}  // namespace

ExitStatus compare(const Arguments& arguments) {
  model::Options options;
  std::vector<std::string> paths;
  std::string out;
  gate::CommandLine line(
      "clgate compare OLD NEW [OPTION]...",
      "Judges the NEW results with the OLD ones as their baseline, and exits 1 on a regression. Each\n"
      "is a results.json, or a folder of them; folders are paired by host and PCI address.");
  line.operands(paths);
  add_tolerance_option(line, options);
  add_out_option(line, out, "default: none");
  if (!line.parse(arguments)) return ExitStatus::passed;
  if (paths.size() != 2) throw Error("compare needs two results, OLD and NEW");

  // Read before --out is touched, which may be where one of them lies.
  const model::Results old_results = read_all(paths[0]);
  model::Results new_results = read_all(paths[1]);
  const bool folders = std::filesystem::is_directory(paths[0]) && std::filesystem::is_directory(paths[1]);
  const auto work = [&] {
    return baseline::compare(old_results, std::move(new_results), options.tolerance_percent,
                             folders ? baseline::Pairing::by_host : baseline::Pairing::by_device);
  };
  return run_into(out, options, work, print_verdicts);
}

}  // namespace clgate::tools
