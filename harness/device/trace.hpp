#pragma once

#include <set>
#include <string>

#include "protocol/call_board.hpp"

namespace clgate::device {

/// Where calls are shown. A worker points it at the board that it shares with its parent.
extern protocol::CallBoard* call_board;

/// Takes note of a call, and gives the commands, and the calls that make sub-buffers and images, since it last did.
void note_call(const char* name);
std::set<std::string> take_calls();

/// A function that is shown on the call board while it runs.
template <class Result, class... Arguments>
struct Traced {
  Result operator()(Arguments... arguments) const {
    struct Leave {
      ~Leave() { call_board->leave(); }
    };
    note_call(name);
    call_board->enter(name);
    const Leave on_return;
    return function(arguments...);
  }

  /// The bindings pass some functions by address and call them through it.
  constexpr Traced operator&() const { return *this; }

  const char* name;
  Result (*function)(Arguments...);
};

template <class Result, class... Arguments>
constexpr Traced<Result, Arguments...> traced(const char* name, Result (*function)(Arguments...)) {
  return {name, function};
}

}  // namespace clgate::device
