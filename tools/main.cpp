#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>

#include "commands.hpp"
#include "model/text.hpp"
#include "model/version.hpp"
#include "os/error.hpp"
#include "os/terminal.hpp"

namespace clgate::tools {
namespace {

struct Subcommand {
  std::string_view name;
  const char* summary;
  ExitStatus (*function)(const Arguments&);
};

constexpr std::array kCommands{
    Subcommand{"devices", "show each device: its key, driver, link, ceiling and baseline", devices},
    Subcommand{"list", "show each check with its kind and purpose", list},
    Subcommand{"describe", "show how a device handles memory, with no baseline", describe},
    Subcommand{"run", "run the checks, and pass or fail each device", run},
    Subcommand{"health", "check all cards of a node within seconds", health},
    Subcommand{"baseline update", "record or update the baseline of each device", baseline_update},
    Subcommand{"baseline show", "show the stored baselines", baseline_show},
    Subcommand{"baseline check", "check the baseline files, with no driver", baseline_check},
    Subcommand{"compare", "judge one set of results against another", compare},
    Subcommand{"report", "make the reports again from results, of one host or a fleet", report},
    Subcommand{"export", "print curves and rates for a tool that keeps their history", export_results},
    Subcommand{"explore", "search for driver bugs with random sequences of commands", explore},
    Subcommand{"capture", "record a program's memory commands as a check of your own", capture},
    Subcommand{"audit", "run your program under each behaviour that a driver may choose", audit},
};

std::string command_table(std::string_view prefix) {
  std::string table = "Commands:\n";
  for (const Subcommand& command : kCommands) {
    if (command.name.starts_with(prefix)) table += fmt::format("  {:<17}{}\n", command.name, command.summary);
  }
  return table;
}

std::string help(std::string_view prefix) {
  return fmt::format(
      "Usage: clgate COMMAND [OPTION]...\n\n"
      "Checks that an OpenCL driver still handles memory the way it did, and the way it must.\n\n{}\n"
      "'clgate COMMAND --help' shows a command's options, and 'clgate --version' the version.\n"
      "An option can also come from a variable: --bus-limit from CLGATE_BUS_LIMIT, and so on.\n\n"
      "Exit status: 0 passed, 1 a check failed or erred, 2 could not run or cannot vouch for the result,\n"
      "3 nothing was judged.\n",
      command_table(prefix));
}

ExitStatus dispatch(const Arguments& arguments) {
  for (const Subcommand& command : kCommands) {
    const Arguments words = model::split(command.name, " ");
    const auto [word, rest] = std::ranges::mismatch(words, arguments);
    if (word == words.end()) return command.function({rest, arguments.end()});
  }
  const std::string prefix = !arguments.empty() && arguments.front() == "baseline" ? "baseline " : "";
  const std::size_t index = prefix.empty() ? 0 : 1;
  const std::string word = index < arguments.size() ? arguments[index] : "";
  if (word == "--version") {
    os::print(stdout, fmt::format("clgate {}\n", model::version()));
  } else if (word == "--help" || word == "-h" || word == "help") {
    os::print(stdout, help(prefix));
  } else {
    const std::string problem =
        word.empty() ? "a command is needed" : fmt::format("unknown command '{}{}'", prefix, word);
    throw Error(fmt::format("{}\n{}", problem, model::trim(command_table(prefix))));
  }
  return ExitStatus::passed;
}

}  // namespace
}  // namespace clgate::tools

int main(int argc, char** argv) {
  using namespace clgate;
  try {
    return static_cast<int>(tools::dispatch({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    os::print(stderr, fmt::format("clgate: {}\n", model::clean_text(error.what())));
    return static_cast<int>(model::ExitStatus::could_not_run);
  }
}
