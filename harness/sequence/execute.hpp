#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "sequence/plan.hpp"

namespace clgate::sequence {

/// An OpenCL call failed. The message names the call and the error, and has no figures that shrinking would change.
struct CallFailed : std::runtime_error {
  explicit CallFailed(const std::string& message, std::string name = "", std::string result = "")
      : runtime_error(message), function(std::move(name)), error(std::move(result)) {}

  std::string function;  ///< and the next, if it returned an error
  std::string error;
};

/// The OpenCL calls of one plan. Each function may throw CallFailed, and the plan then stops short:
/// the destructor must set every user event and finish the queues before it frees host memory.
class Driver {
 public:
  virtual ~Driver() = default;

  /// Whole pages of writable memory, aligned to a page unless pinned, that last as long as this object and its buffers.
  virtual std::uint8_t* allocate(Size size, HostMemory kind) = 0;
  virtual void protect(std::uint8_t* pages, Size size) = 0;

  /// `host` is the call's host pointer, a fill's pattern or pixel (valid only during the call) or the pointer to unmap.
  /// Returns the pointer that a map gives, else null.
  virtual std::uint8_t* call(const Call& call, std::uint8_t* host) = 0;

  /// Never called to pause.
  virtual void sync(const Sync& sync) = 0;

  /// Whether the command's event says CL_COMPLETE, without waiting.
  virtual bool is_complete(Id command) = 0;
};

struct Failure {
  std::string signature;  ///< has no figures, such as "wrong bytes"; a shrunk sequence should keep it
  std::string message;    ///< names the command by its number
  std::string call;       ///< and the next, if a function returned an error
  std::string error;
};

/// Follows the plan to its end, and returns the first thing that went wrong.
std::optional<Failure> execute(const Plan& plan, Driver& driver);

}  // namespace clgate::sequence
