#pragma once

#include <cstdio>
#include <string_view>

namespace clgate::os {

/// A terminal that can redraw a line.
bool is_terminal(std::FILE* stream);

/// A terminal, unless NO_COLOR is set.
bool wants_colour(std::FILE* stream);

int terminal_width(std::FILE* stream);

/// Writes and flushes. A reader that has gone away is no reason to lose a run, so errors are dropped.
void print(std::FILE* stream, std::string_view text);

}  // namespace clgate::os
