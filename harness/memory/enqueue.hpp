#pragma once

// The OpenCL call behind each row of model/command.hpp, and the ways to learn that a command is done.

#include <functional>

#include "memory/kernels.hpp"

namespace clgate::memory {

/// One end of a command. The call takes the object or the pointer, whichever it needs.
struct Operand {
  cl_mem object = nullptr;
  void* pointer = nullptr;  ///< to host memory or SVM; for an unmap, the source has what the map returned
  Layout at;                ///< in an image, an origin in pixels; for a pointer, only what a box needs
  ObjectKind kind = ObjectKind::buffer;
};

struct Operands {
  Operand source;
  Operand target;  ///< also what a migration or a free acts on
  Triple size = {};
  ConstBytes pattern;     ///< of a fill
  cl_bitfield flags = 0;  ///< of a map or a migration
  Launch launch;
  std::span<const cl_mem> migrated;  ///< a list of over four must outlive the command, since drivers read it late
};

/// The arrays that a call takes, besides its data. A pattern may be a colour, and a list is one of objects.
enum class Argument { wait_list, pattern, list, box, work_sizes };
constexpr auto names_of(Argument) { return std::array{"WaitList", "Pattern", "List", "OriginAndRegion", "WorkSizes"}; }

/// A page in which a call gets the arrays of one argument.
struct Loan {
  Argument argument = Argument::wait_list;
  void* page = nullptr;
};

/// An argument that a call is given as null or as 0, which makes it invalid. The pitches are those that a map returns.
enum class Missing {
  nothing,
  source_origin,
  target_origin,
  region,
  pattern,
  list,
  list_count,
  wait_list,
  wait_count,
  row_pitch,
  slice_pitch
};

class CommandBuffer;

/// The arguments that every enqueue has. A command that cannot block ignores `blocking`.
struct Call {
  const cl::CommandQueue& queue = check::queue();
  cl_bool blocking = CL_FALSE;
  const Events* wait = nullptr;
  cl::Event* event = nullptr;
  Loan loan;
  CommandBuffer* recording = nullptr;  ///< it records the command, which is then not enqueued
  Missing missing = Missing::nothing;
};

/// A further reference to a queue, such as an application's wrapper holds during an enqueue. Its release flushes the
/// queue on some drivers, so the stored verdicts of the checks of data depend on it.
using QueueReference = cl::CommandQueue;

/// Makes the call, and throws cl::Error if it fails. A map returns its pointer, with the pitches of an image. Ends the
/// check if a known failure avoids the command.
Operand enqueue(Command command, const Operands& operands, const Call& call = {});

/// Only `event` and `blocking_event` ask for an output event.
enum class Sync { blocking, event, finish, blocking_event };
constexpr auto names_of(Sync) { return std::array{"Blocking", "Event", "Finish", "BlockingWithEvent"}; }

inline constexpr std::array kMainSyncs{Sync::blocking, Sync::event, Sync::finish};
inline constexpr std::array kBlockingOrEvent{Sync::blocking, Sync::event};

/// Has `issue` make a call on the current queue, and waits for it only as `sync` says.
void submit(Sync sync, const std::function<void(const Call&)>& issue);

/// A new one. It skips the check on a device that has none.
cl::CommandQueue out_of_order_queue();

/// Waits for a queue in two ways, so that memory may be freed even if the driver gets one wrong. It may be null.
void drain(const cl::CommandQueue& queue) noexcept;

/// Drains a queue at the end of its scope. Declare it after the host memory that the queue's commands use.
class Drained : public cl::CommandQueue, boost::noncopyable {
 public:
  explicit Drained(const cl::CommandQueue& queue = check::queue()) : cl::CommandQueue(queue) {}
  ~Drained() { drain(*this); }
};

}  // namespace clgate::memory
