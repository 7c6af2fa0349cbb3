#pragma once

#include "gate/call_board.hpp"

namespace clgate::device {

/// Where calls are shown. A worker points it at the board that it shares with its parent.
extern gate::CallBoard* call_board;

/// A function that is shown on the call board while it runs.
template <class Result, class... Arguments>
struct Traced {
  Result operator()(Arguments... arguments) const {
    struct Leave {
      ~Leave() { call_board->leave(); }
    };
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
