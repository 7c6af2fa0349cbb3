#pragma once

#include <cstdint>
#include <optional>

#include "model/observation.hpp"
#include "sequence/plan.hpp"

namespace clgate::sequence {

/// The OpenCL calls of one plan. A function whose call fails throws the observation of that. The plan then stops
/// short, so the destructor must set every user event and finish the queues before it frees host memory.
class Driver {
 public:
  virtual ~Driver() = default;

  /// Whole pages of writable memory, aligned to a page unless pinned, that last as long as this object and its buffers.
  virtual std::uint8_t* allocate(Size size, HostMemory kind) = 0;

  /// Makes the allocation read-only that holds this address.
  virtual void protect(std::uint8_t* address) = 0;

  /// `host` is the call's host pointer, a fill's pattern or pixel (valid only during the call) or the pointer to unmap.
  /// Returns the pointer that a map gives, else null.
  virtual std::uint8_t* call(const PlannedCall& call, std::uint8_t* host) = 0;

  /// execute() makes each pause itself.
  virtual void sync(const SyncStep& sync) = 0;

  /// Whether the command's event says CL_COMPLETE, without waiting.
  virtual bool is_complete(Id command) = 0;

  /// For a driver that records its calls: the steps that show a wrong byte, and that is_complete() was true too early.
  virtual std::size_t claim_bytes(const std::uint8_t* /*first_wrong*/, model::ConstBytes /*expected*/) { return 0; }
  virtual std::size_t claim_held() { return 0; }
};

/// Follows the plan to its end, and returns the first thing that went wrong. Its signature has no figures that
/// shrinking would change, and its detail names the command by its number.
std::optional<model::Observation> execute(const Plan& plan, Driver& driver);

}  // namespace clgate::sequence
