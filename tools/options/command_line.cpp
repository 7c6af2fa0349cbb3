#include "options/command_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <sstream>

#include "model/text.hpp"
#include "os/error.hpp"
#include "os/system.hpp"
#include "os/terminal.hpp"

namespace clgate::tools {
namespace {

namespace po = boost::program_options;

constexpr unsigned kHelpWidth = 100;

std::string variable_of(const std::string& option) {
  std::string name = "CLGATE_";
  for (const char letter : option) name += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return name;
}

}  // namespace

bool to_switch(const std::string& value) {
  const std::string word = model::lower_case(model::trim(value));
  if (word == "1" || word == "true" || word == "yes" || word == "on") return true;
  if (word == "0" || word == "false" || word == "no" || word == "off") return false;
  throw Error("expected 1 or 0, true or false, yes or no, on or off");
}

void CommandLine::flag(const std::string& name, const std::string& help, bool& target) {
  option(name, "", help, [&target](const std::string& value) { target = to_switch(value); });
}

void CommandLine::option(const std::string& name, const std::string& value_name, const std::string& help,
                         Handler handler) {
  options_.push_back({name, value_name, help, std::move(handler)});
}

void CommandLine::text(const std::string& name, const std::string& value_name, const std::string& help,
                       std::string& target) {
  option(name, value_name, help, [&target](const std::string& value) { target = value; });
}

void CommandLine::repeated(const std::string& name, const std::string& value_name, const std::string& help,
                           Handler handler) {
  options_.push_back({name, value_name, help, std::move(handler), true});
}

void CommandLine::list(const std::string& name, const std::string& value_name, const std::string& help,
                       std::vector<std::string>& target) {
  repeated(name, value_name, help, [&target](const std::string& value) { target.push_back(value); });
}

void CommandLine::apply(const Option& option, std::vector<std::string> values) {
  std::string source = "--" + option.name;
  if (values.size() > 1 && !option.repeats && !option.value_name.empty())
    throw Error(source + " is given more than once");
  if (const auto variable = os::environment(variable_of(option.name)); variable && values.empty()) {
    source = variable_of(option.name);
    values = option.repeats ? model::split(*variable, ",") : std::vector{*variable};
  }
  for (const std::string& value : values) {
    try {
      if (model::trim(value).empty()) throw Error("the value is empty");
      option.handler(value);
    } catch (const Error& error) {
      throw Error(fmt::format("{} {}: {}", source, model::shell_word(value), error.what()));
    }
  }
}

bool CommandLine::parse(std::vector<std::string> arguments) const {
  if (const auto dashes = std::ranges::find(arguments, "--"); program_ != nullptr && dashes != arguments.end()) {
    program_->assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  po::options_description described("Options", kHelpWidth);
  std::string names;
  for (const Option& option : options_) {
    names += fmt::format("--{}, ", option.name);
    if (option.value_name.empty()) {
      described.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      described.add_options()(option.name.c_str(), po::value<std::string>()->value_name(option.value_name),
                              option.help.c_str());
    }
  }
  described.add_options()("help,h", "show this help");

  std::map<std::string, std::vector<std::string>> given;
  try {
    // No abbreviations: one that works today could become ambiguous in a later release.
    const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
    for (const po::option& found : po::command_line_parser(arguments).options(described).style(style).run().options) {
      const std::string value = found.value.empty() ? "1" : found.value.front();
      if (value.starts_with("--") && found.original_tokens.size() > 1)
        throw Error(fmt::format("--{} needs a value", found.string_key));
      given[found.string_key].push_back(value);
    }
  } catch (const po::unknown_option& error) {
    throw Error(fmt::format("{}. The options are: {}--help", error.what(), names));
  } catch (const po::error& error) {
    throw Error(fmt::format("{}\nusage: {}", error.what(), usage_));
  }

  if (given.contains("help")) {
    std::ostringstream table;
    table << described;
    os::print(stdout, fmt::format("Usage: {}\n\n{}\n\n{}", usage_, summary_, table.str()));
    return false;
  }
  if (program_ != nullptr && program_->empty())
    throw Error(fmt::format("a program is needed, after --\nusage: {}", usage_));
  if (operands_ != nullptr) {
    *operands_ = given[""];
  } else if (given.contains("")) {
    throw Error(fmt::format("unexpected argument {}\nusage: {}", model::shell_word(given[""].front()), usage_));
  }
  // The variables come first, so that the command line has the last word where two options set one thing.
  for (const bool from_variable : {true, false}) {
    for (const Option& option : options_) {
      if (given[option.name].empty() == from_variable) apply(option, given[option.name]);
    }
  }
  return true;
}

}  // namespace clgate::tools
