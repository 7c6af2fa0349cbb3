#pragma once

// Every OpenCL call passes through here, so that a failure can name it with its arguments.

#include <boost/core/noncopyable.hpp>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "device/arguments.hpp"
#include "device/recording.hpp"
#include "protocol/call_board.hpp"

namespace clgate::device {

/// Where calls are shown. A worker points it at the board that it shares with its parent.
extern protocol::CallBoard* call_board;

/// From now on each call, and then its result, is a line on the standard error, among the driver's own.
void start_tracing();

/// While this lives, no call is traced or counts as avoided. It is for calls that were made before, and that are now
/// timed: their time must not depend on an option, or on the driver's list.
struct KnownCalls : boost::noncopyable {
  KnownCalls();
  ~KnownCalls() { are_running = false; }

  static inline bool are_running = false;
};

/// While this lives, `inspect` sees each command before the driver does, and may throw in its place. It may be null.
struct Guard : boost::noncopyable {
  explicit Guard(void (*inspect)(const protocol::Call&));
  ~Guard();
};

/// The commands, and the calls that make sub-buffers and images, since this was last asked; with tracing, all calls. It
/// forgets all that the functions below remember.
std::set<std::string> take_calls();

/// The last call of the function that gave an error, with its arguments; else only the name.
std::string last_failed_call(const std::string& function);

/// This thread's last few commands, the oldest first.
std::vector<std::string> last_commands();

/// Collects this thread's calls while it lives.
struct CallLog : boost::noncopyable {
  CallLog();
  ~CallLog();

  std::vector<protocol::Call> calls;
};

/// What a call gave.
struct Result {
  std::optional<cl_int> status;
  std::optional<protocol::Value> returned;
  std::optional<protocol::Value> output;  ///< an event, or the answer to a query
};

void enter(const char* name, const protocol::Call& call);
void leave(const protocol::Call& call, const Result& result);

/// Remembers the object that the call made, for memory_value().
void note_memory(const protocol::Call& call, cl_mem made);

/// Takes the status and the outputs of a call from its arguments.
template <class... Arguments>
void add_outputs(Result& result, Arguments... arguments) {
  const auto each = [&]([[maybe_unused]] auto take) { (take(arguments), ...); };
  each([&]<class T>(T argument) {
    if constexpr (std::is_same_v<T, cl_int*>)
      result.status = argument != nullptr ? std::optional(*argument) : std::nullopt;
  });
  if (result.status != CL_SUCCESS) return;
  each([&]<class T>(T argument) {
    if constexpr (std::is_same_v<T, cl_event*>) {
      if (argument != nullptr) result.output = value_of(*argument, 0, {});
    }
  });
  if constexpr (sizeof...(Arguments) == 5) {
    const auto [object, query, size, answer, answer_size] = std::tuple(arguments...);
    if constexpr (std::is_same_v<std::tuple<decltype(size), decltype(answer), decltype(answer_size)>,
                                 std::tuple<const std::size_t, void* const, std::size_t* const>>)
      result.output = content_of(answer, size);
  }
}

/// A function that is shown on the call board while it runs.
template <class Returned, class... Arguments>
struct Traced {
  Returned operator()(Arguments... arguments) const {
    const protocol::Call call = call_of(name, arguments...);
    enter(name, call);
    std::array<RawArgument, sizeof...(Arguments)> given;
    if (is_recording) given = {RawArgument{&arguments, kWidthOf<Arguments>, c_type_of<Arguments>()}...};
    const std::size_t step = is_recording ? record_call(name, given, c_type_of<Returned>()) : 0;
    if constexpr (std::is_void_v<Returned>) {
      function(arguments...);
      if (step != 0) record_return(step, 0, {});
      leave(call, {});
    } else {
      const Returned returned = function(arguments...);
      Result result;
      if constexpr (std::is_same_v<Returned, cl_mem>) note_memory(call, returned);
      if constexpr (std::is_same_v<Returned, cl_int>) {
        result.status = returned;
      } else {
        result.returned = value_of(returned, 0, {});
      }
      add_outputs(result, arguments...);
      if (step != 0) record_return(step, result.returned.value_or(protocol::Value()).words[0], result.status);
      leave(call, result);
      return returned;
    }
  }

  /// The bindings pass some functions by address and call them through it.
  constexpr Traced operator&() const { return *this; }

  const char* name;
  Returned (*function)(Arguments...);
};

template <class Returned, class... Arguments>
constexpr Traced<Returned, Arguments...> traced(const char* name, Returned (*function)(Arguments...)) {
  return {name, function};
}

}  // namespace clgate::device
