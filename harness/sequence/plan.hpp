#pragma once

#include <variant>
#include <vector>

#include "sequence/command.hpp"
#include "sequence/contents.hpp"

namespace clgate::sequence {

// A plan is a sequence with nothing left to decide. execute() and the C reproducer both just follow its steps.
// In a step, `memory` is the number of a command: it stands for that command's host memory, or a map's pointer.

/// Kernels run one work-item a byte, in groups of this size. It is fixed because some drivers compile anew for each.
inline constexpr std::size_t kWorkGroupSize = 64;

inline constexpr Size kGuardSize = 64;
inline constexpr std::uint8_t kGuardByte = 0xa5;

/// Host memory that starts `misalignment` bytes into a page, with guard bytes on both sides.
struct PlannedBlock {
  Id id = 0;
  Size size = 0;
  Size misalignment = 0;
  HostMemory kind = HostMemory::heap;
};

struct PlannedCall {
  CommandSpec command;
  Id buffer = 0;          ///< what it acts on: as in the command, but for unmap the mapped buffer
  std::vector<Id> waits;  ///< the events of these commands; a gated command also waits for its own user event
  ObjectKind kind = ObjectKind::buffer;  ///< of `buffer`, or of what it creates
  ObjectKind source_kind = ObjectKind::buffer;
  Format format = {};  ///< of the image that it makes or uses

  /// The row of the table of commands, for a command that is enqueued.
  model::CommandInfo info() const { return *info_of(command.op, kind); }
};

struct SyncStep {
  enum class Kind {
    flush,            ///< the queue `id`
    mark,             ///< the queue `id`, with a marker
    finish,           ///< the queue `id`
    wait,             ///< for the event of command `id`
    make_user_event,  ///< the user event of command `id`
    set_user_event,   ///< completes it
    pause             ///< `id` microseconds, in which a command that wrongly ignores its user event can complete
  };
  Kind kind = Kind::flush;
  Id id = 0;
};

/// The host writes bytes. A read-only block is written just once, and is then protected.
struct Store {
  Id memory = 0;
  Size offset = 0;
  Run run;
};

struct ExpectBytes {
  Id command = 0;  ///< the read or map that delivered them
  Id memory = 0;
  Size offset = 0;
  Run run;
};

struct ExpectGuards {
  Id memory = 0;
};

/// The command is behind a user event that is not set yet, so its event cannot be complete.
struct ExpectHeld {
  Id command = 0;
};

using Step = std::variant<PlannedCall, SyncStep, Store, ExpectBytes, ExpectGuards, ExpectHeld>;

struct Plan {
  std::vector<Queue> queues;
  std::vector<PlannedBlock> blocks;  ///< all made before the first step and kept beyond the last
  std::vector<Step> steps;           ///< they end with every queue finished and every buffer released
};

/// Works out the waits that the sequence needs and the bytes that it must deliver. Throws Error if it is invalid.
Plan plan_of(const Sequence& sequence, const Capabilities& capabilities);

/// Whether a read or a map delivers any byte that the model knows, so that wrong data could show.
bool compares_bytes(const Plan& plan);

}  // namespace clgate::sequence
