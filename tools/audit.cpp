#include "program/audit.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "model/text.hpp"
#include "options/command_line.hpp"
#include "os/signals.hpp"
#include "os/terminal.hpp"
#include "program/audit_report.hpp"

namespace clgate::tools {

ExitStatus audit(const Arguments& arguments) {
  std::vector<std::string> command;
  std::vector<std::string> compared;
  std::string out = "clgate-audit";
  CommandLine line("clgate audit [OPTION]... -- PROGRAM [ARGUMENT]...",
                   "Runs your program several times, under each behaviour that the specification allows a driver,\n"
                   "and names the calls that make its result change or that break a rule. The result is the exit\n"
                   "status, the standard output and each --compare file.\n\n"
                   "Exit status: 0 nothing was found, 1 something was found, 2 it could not tell.");
  line.list("compare", "FILE", "a file that the program writes, and that is part of its result", compared);
  line.text("out", "DIR", "where to keep the report and the output of runs that differed (default: " + out + ")", out);
  line.program(command);
  if (!line.parse(arguments)) return ExitStatus::passed;

  os::catch_stop_signals();
  os::prepare_folder(out);
  os::OwnFiles files(out);
  os::print(stderr, fmt::format("clgate: {} will be run several times, first twice as it is\n",
                                model::clean_line(command.front())));
  const auto result = program::audit::audit(command, compared, [](protocol::Behaviour behaviour) {
    os::print(stderr,
              fmt::format("clgate: trying what happens if {}\n", program::audit::behaviour_in_words(behaviour)));
  });
  const std::string report = report_of(result);
  keep_evidence(result, report, files);
  os::print(stdout, report);
  if (result.has_evidence()) os::print(stdout, fmt::format("The program's output is in {}.\n", model::clean_line(out)));
  return result.status();
}

}  // namespace clgate::tools
