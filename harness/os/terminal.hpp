#pragma once

#include <cstdio>
#include <string_view>

namespace clgate::os {

/// A terminal that can redraw a line.
bool is_terminal(std::FILE* stream);

/// A terminal, unless NO_COLOR is set.
bool wants_colour(std::FILE* stream);

int terminal_width(std::FILE* stream);

/// Writes at once. A reader that has gone away is no reason to lose a run, so errors are dropped, and one that has
/// stalled is not waited for after a stop signal.
void print(std::FILE* stream, std::string_view text);

/// The same on standard output, for text that is all that a command gives. Throws Error if it is lost, unless the
/// reader has left, as `head` does.
void print_answer(std::string_view text);

}  // namespace clgate::os
