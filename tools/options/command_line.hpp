#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace clgate::tools {

/// The value of a flag, such as "1" or "off". Throws Error for any other.
bool to_switch(const std::string& value);

/// The options of one command. An option that is not on the command line is taken from its variable: --bus-limit
/// from CLGATE_BUS_LIMIT. A handler throws Error to say what is wrong with a value.
class CommandLine {
 public:
  using Handler = std::function<void(const std::string&)>;

  CommandLine(std::string usage, std::string summary) : usage_(std::move(usage)), summary_(std::move(summary)) {}

  void flag(const std::string& name, const std::string& help, bool& target);
  void option(const std::string& name, const std::string& value_name, const std::string& help, Handler handler);
  void text(const std::string& name, const std::string& value_name, const std::string& help, std::string& target);

  /// May be given several times; its variable takes a list parted by commas.
  void repeated(const std::string& name, const std::string& value_name, const std::string& help, Handler handler);
  void list(const std::string& name, const std::string& value_name, const std::string& help,
            std::vector<std::string>& target);

  /// Takes the arguments that are no options. Without this, they are refused.
  void operands(std::vector<std::string>& target) { operands_ = &target; }

  /// Takes a program and its arguments, which must follow "--".
  void program(std::vector<std::string>& target) { program_ = &target; }

  /// False if --help was asked for and printed. Throws Error for bad usage.
  bool parse(std::vector<std::string> arguments) const;

 private:
  struct Option {
    std::string name;
    std::string value_name;  ///< empty for a flag
    std::string help;
    Handler handler;
    bool repeats = false;
  };

  static void apply(const Option& option, std::vector<std::string> values);

  std::string usage_;
  std::string summary_;
  std::vector<Option> options_;
  std::vector<std::string>* operands_ = nullptr;
  std::vector<std::string>* program_ = nullptr;
};

}  // namespace clgate::tools
