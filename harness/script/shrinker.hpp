#pragma once

#include <functional>
#include <optional>
#include <string>

#include "script/script.hpp"

namespace clgate::script {

/// The script that ends with the step of this number, without the claims of assertions that the check went past.
/// For a crash or a hang, `last` may lie beyond all steps.
Script ending_at(const std::vector<Step>& recorded, std::size_t last, Fault fault);

/// A shorter script that shows the fault, or else why there is none.
struct Shrunk {
  std::optional<Script> script;
  std::string obstacle;
};

/// Every script that it returns is one for which `shows_fault` was true.
Shrunk shrink(const Script& script, const std::function<bool(const Script&)>& shows_fault,
              const std::function<bool()>& has_time);

}  // namespace clgate::script
