#include "commands.hpp"
#include "os/error.hpp"
#include "os/terminal.hpp"
#include "output.hpp"
#include "report/merged_reports.hpp"

namespace clgate::tools {

ExitStatus report(const Arguments& arguments) {
  std::vector<std::string> inputs;
  std::string out;
  std::string expect_hosts;
  bool verbose = false;
  CommandLine line("clgate report RESULTS... --out DIR [OPTION]...",
                   "Merges results files, or folders of them, into one set of reports, with a table of hosts and\n"
                   "the cards that are slower than their peers. It touches no driver.");
  line.operands(inputs);
  add_out_option(line, out, "required");
  line.text("expect-hosts", "FILE", "host names, one a line; a host with no result fails", expect_hosts);
  add_verbose_option(line, verbose);
  if (!line.parse(arguments)) return ExitStatus::passed;
  if (inputs.empty()) throw Error("name at least one results.json, or a folder of them");
  if (out.empty()) throw Error("name the folder for the reports with --out DIR");

  report::MergeRequest request{.inputs = {inputs.begin(), inputs.end()}, .out = out, .style = console_style(verbose)};
  if (!expect_hosts.empty()) request.expect_hosts = expect_hosts;
  const report::MergeResult outcome = report::merge_reports(request);
  os::print(stdout, outcome.console);
  return outcome.status;
}

}  // namespace clgate::tools
