#include "program/capture.hpp"

#include "commands.hpp"
#include "options/command_line.hpp"
#include "os/error.hpp"
#include "os/guest.hpp"

namespace clgate::tools {

ExitStatus capture(const Arguments& arguments) {
  std::string file;
  Arguments command;
  CommandLine line("clgate capture --to FILE.seq -- PROGRAM [ARGUMENT]...",
                   "Runs a program, and records its memory commands with none of its data or kernels. In the folder\n"
                   "of --checks, the file is a check of data and a rate. It exits as the program does, or with 2 if\n"
                   "the program succeeded and there was nothing to record.");
  line.text("to", "FILE.seq", "the file to write", file);
  line.program(command);
  if (!line.parse(arguments)) return ExitStatus::passed;
  if (file.empty()) throw Error("--to FILE.seq is needed");

  const auto [ending, has_file] = program::capture(command, file);
  if (ending.signal != 0) os::end_by_signal(ending.signal);
  return ending.status == 0 && !has_file ? ExitStatus::could_not_run : static_cast<ExitStatus>(ending.status);
}

}  // namespace clgate::tools
