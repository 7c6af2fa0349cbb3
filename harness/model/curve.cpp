#include "model/curve.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace clgate::model {

std::string title_of(Operation operation) {
  constexpr std::array kTitles{"Readback",    "Upload",        "Map",           "Unmap",       "Two-way transfer",
                               "Migration",   "Device copy",   "Fill",          "Kernel read", "Kernel write",
                               "Kernel copy", "Kernel access", "Private array", "Other rates"};
  static_assert(kTitles.size() == names_of(Operation{}).size());
  return kTitles.at(static_cast<std::size_t>(operation));
}

std::string title_of(const Curve& curve) {
  const std::string operation = title_of(curve.operation);
  if (!curve.object.empty()) return fmt::format("{} of {}", operation, curve.object);
  constexpr std::array kForms{"{0}", "Sustained {1}", "End of a long {1} run", "Processor time of {1}",
                              "Idle processor time after {1}"};
  static_assert(kForms.size() == names_of(Aspect{}).size());
  const std::string title =
      fmt::format(fmt::runtime(kForms.at(static_cast<std::size_t>(curve.aspect))), operation, lower_case(operation));
  return curve.memory ? fmt::format("{}, {} memory", title, lower_case(name_of(*curve.memory))) : title;
}

}  // namespace clgate::model
