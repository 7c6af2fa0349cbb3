#include "script/script.hpp"

#include <algorithm>
#include <map>

namespace clgate::script {

Term number(std::uint64_t value, std::string spelling) { return {.number = value, .name = std::move(spelling)}; }

Term variable(std::string name, std::uint64_t offset) { return {Term::Kind::variable, offset, std::move(name)}; }

Term address_of(std::string name) { return {.kind = Term::Kind::address_of, .name = std::move(name)}; }

Term array_of(const std::string& type, std::uint64_t width, std::vector<Term> items) {
  for (Term& item : items) {
    item.width = width;
    item.type = type;
  }
  return {.kind = Term::Kind::compound, .type = type + "[]", .parts = std::move(items)};
}

Term array_of(model::ConstBytes bytes) {
  std::vector<Term> items;
  for (const std::byte byte : bytes)
    items.push_back(number(std::to_integer<unsigned>(byte), fmt::format("{:#04x}", std::to_integer<unsigned>(byte))));
  return array_of("cl_uchar", 1, std::move(items));
}

std::vector<std::byte> bytes_of(const Term& array) {
  std::vector<std::byte> bytes(array.parts.size());
  std::ranges::transform(array.parts, bytes.begin(),
                         [](const Term& byte) { return static_cast<std::byte>(byte.number); });
  return bytes;
}

std::string_view stem_of(std::string_view variable) { return variable.substr(0, variable.find_first_of("0123456789")); }

std::string_view type_of(std::string_view variable) {
  static const std::map<std::string_view, std::string_view> types{
      {"answer", "cl_ulong"},    {"buffer", "cl_mem"},       {"calls", "cl_ulong"},      {"commands", "void *"},
      {"context", "cl_context"}, {"device", "cl_device_id"}, {"error", "cl_int"},        {"event", "cl_event"},
      {"host", "cl_uchar *"},    {"image", "cl_mem"},        {"kernel", "cl_kernel"},    {"mapped", "cl_uchar *"},
      {"pitch", "size_t"},       {"point", "cl_uint"},       {"program", "cl_program"},  {"queue", "cl_command_queue"},
      {"shared", "cl_uchar *"},  {"size", "size_t"},         {"user_event", "cl_event"}, {"watched", "struct watched"}};
  return types.at(stem_of(variable));
}

std::vector<std::string> variables_in(const Term& value) {
  std::vector<std::string> names;
  if ((value.kind == Term::Kind::variable || value.kind == Term::Kind::address_of) && value.name != kStatus)
    names.push_back(value.name);
  for (const Term& part : value.parts) std::ranges::move(variables_in(part), std::back_inserter(names));
  return names;
}

std::vector<std::string> variables_in(const Step& step) {
  std::vector<std::string> names;
  for (const Term& argument : step.arguments) std::ranges::move(variables_in(argument), std::back_inserter(names));
  return names;
}

bool is_extension(std::string_view function) {
  return std::ranges::any_of(std::array{"KHR", "EXT", "INTEL", "NV"},
                             [&](const char* suffix) { return function.ends_with(suffix); });
}

}  // namespace clgate::script
