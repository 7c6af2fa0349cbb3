#pragma once

// What must be true of any call that the specification forbids.

#include <functional>
#include <string>

#include "memory/enqueue.hpp"

namespace clgate::memory {

/// A bit that no set of flags defines.
inline constexpr cl_bitfield kUnknownFlag = 1 << 20;

/// A second context on the device, whose objects no call may mix with those of session().
Session& foreign_session();

/// Ends the check unless the call is refused with one of these errors, again and again, and leaves nothing on the heap.
/// `issue` gets a wait list that holds a command back. The queue is held too, in case the list is what is invalid.
void assert_refused(const Invalid& invalid, const std::function<void(const Call&)>& issue);

/// A row of a table of invalid calls.
struct BadCall {
  /// `call` is the function without "cl", and `flaw` what is wrong, both in the style of an id.
  BadCall(const std::string& call, const std::string& flaw, std::initializer_list<cl_int> errors,
          std::function<cl_int(const Call&)> attempt);

  void assert_refused() const;

  std::string name;
  std::string function;
  std::string what;
  std::vector<cl_int> allowed;
  std::function<cl_int(const Call&)> make;  ///< returns the status
};

/// The last arguments of an enqueue that `held` holds back.
#define CLGATE_HELD(held) cl_uint{1}, &(held).wait->front()(), static_cast<cl_event*>(nullptr)

/// The status of a function that takes a pointer to it as its last argument.
cl_int status_of(auto function, auto... arguments) {
  cl_int status = CL_SUCCESS;
  function(arguments..., &status);
  return status;
}

}  // namespace clgate::memory
