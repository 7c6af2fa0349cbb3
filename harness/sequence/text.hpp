#pragma once

#include <string>
#include <string_view>

#include "sequence/command.hpp"

namespace clgate::sequence {

/// One line, such as "queue; create id=1 size=64; read id=2 buffer=1 size=64". Defaults are left out.
std::string to_text(const Sequence& sequence);

/// Throws Error if the text is malformed. Whether the sequence is valid is for plan_of() to say.
Sequence from_text(std::string_view text);

}  // namespace clgate::sequence
