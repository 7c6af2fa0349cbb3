#include "commands.hpp"
#include "fleet/rollout.hpp"
#include "options/arguments.hpp"
#include "os/error.hpp"
#include "output.hpp"

namespace clgate::tools {

ExitStatus compare(const Arguments& arguments) {
  model::Options options;
  std::vector<std::string> paths;
  std::string out;
  bool verbose = false;
  CommandLine line(
      "clgate compare OLD NEW [OPTION]...",
      "Judges the NEW results with the OLD ones as their baseline, and exits 1 on a regression. Each\n"
      "is a results.json, or a folder of them; folders are paired by UUID, or else by host and PCI address.");
  line.operands(paths);
  add_tolerance_options(line, options.judging);
  add_no_built_in_option(line, options.judging);
  add_strict_options(line, options.judging);
  add_out_option(line, out, "default: none");
  add_verbose_option(line, verbose);
  if (!line.parse(arguments)) return ExitStatus::passed;
  if (paths.size() != 2) throw Error("compare needs two results, OLD and NEW");

  for (const std::string& path : paths) keep_out_of(path, out);
  const auto work = [&] { return fleet::compare_files(paths[0], paths[1], options.judging); };
  return run_into(out, options, work, show_verdicts(verbose));
}

}  // namespace clgate::tools
