#pragma once

// Recorded calls, as plain data. A script is written as a C program, or is replayed in a worker; both make the same
// calls, to OpenCL and to the functions of support.c.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/json.hpp"
#include "model/memory.hpp"

namespace clgate::script {

/// An argument.
struct Term {
  enum class Kind { number, variable, address_of, compound, text, function };

  Kind kind = Kind::number;
  std::uint64_t number = 0;   ///< or the bytes that are added to a variable
  std::string name;           ///< of a variable or a function; how C spells a number, if not in digits; or the text
  std::string type;           ///< in C: of the parameter, or of a compound, such as "size_t[]" or "cl_image_desc"
  std::vector<Term> parts;    ///< of a compound; or further variables, each of which is added `number` times
  std::string member;         ///< in a structure
  std::uint64_t width = 8;    ///< in a compound
  bool is_only_read = false;  ///< the command does not change the memory that this names

  bool operator==(const Term&) const = default;
};
constexpr auto names_of(Term::Kind) {
  return std::array{"number", "variable", "address", "compound", "text", "function"};
}

Term number(std::uint64_t value, std::string spelling = "");
Term variable(std::string name, std::uint64_t offset = 0);
Term address_of(std::string name);
Term array_of(const std::string& type, std::uint64_t width, std::vector<Term> items);
Term array_of(model::ConstBytes bytes);
std::vector<std::byte> bytes_of(const Term& array);

/// What a step is there for, which decides when a script can do without it.
enum class Role {
  other,
  make,    ///< it defines its result, and does nothing else
  set_up,  ///< it concerns only its first argument, as when a program is built
  retain,
  release,
  command,  ///< it moves data, or runs a kernel
  map,
  unmap,
  wait,
  query,
  store,  ///< the host writes to memory
  pause,
  watch,
  repeat,  ///< all later steps are repeated while this one returns true
  claim,   ///< it fails the program unless the driver did what it must
};
constexpr auto names_of(Role) {
  return std::array{"other", "make",  "set-up", "retain", "release", "command", "map",  "unmap",
                    "wait",  "query", "store",  "pause",  "watch",   "repeat",  "claim"};
}

/// What the status of a call must be for the script to go on.
enum class Expects { nothing, success, refusal };
constexpr auto names_of(Expects) { return std::array{"nothing", "success", "refusal"}; }

/// The variable that takes the status of every call.
inline constexpr const char* kStatus = "error";

struct Step {
  std::size_t number = 0;  ///< gives the order; a step replaces an earlier one with its number
  Role role = Role::other;
  std::string function;
  std::vector<Term> arguments;
  std::string result;  ///< the variable for what it returns
  Expects expects = Expects::nothing;
  bool blocks = false;
  std::string flaw;  ///< why it cannot be repeated, so that a script must do without it

  bool operator==(const Step&) const = default;
};

/// How a script shows its fault.
enum class Fault { claim, crash, hang };
constexpr auto names_of(Fault) { return std::array{"claim", "crash", "hang"}; }

struct Script {
  Fault fault = Fault::claim;
  std::vector<Step> steps;
  std::string call;  ///< in which it crashes or hangs; empty for a crash outside any
};

/// A variable is named by a stem, which gives its type, and a number: "buffer2".
std::string_view stem_of(std::string_view variable);
std::string_view type_of(std::string_view variable);

/// The variables that name the device under test and its peer.
inline constexpr std::array kDevices{"device1", "device2"};

/// The variables in a value or in the arguments of a step, in their order.
std::vector<std::string> variables_in(const Term& value);
std::vector<std::string> variables_in(const Step& step);

/// Whether a driver gives the function only through clGetExtensionFunctionAddressForPlatform.
bool is_extension(std::string_view function);

void fields(auto& a, Term& value) {
  a.optional("kind", value.kind);
  a.optional("number", value.number);
  a.optional("name", value.name);
  a.optional("type", value.type);
  a.optional("parts", value.parts);
  a.optional("member", value.member);
  a.optional("width", value.width, model::Bounds::positive, std::uint64_t{8});
  a.optional("only_read", value.is_only_read);
}

void fields(auto& a, Step& step) {
  a.required("number", step.number);
  a.optional("role", step.role);
  a.required("function", step.function);
  a.optional("arguments", step.arguments);
  a.optional("result", step.result);
  a.optional("expects", step.expects);
  a.optional("blocks", step.blocks);
  a.optional("flaw", step.flaw);
}

}  // namespace clgate::script
