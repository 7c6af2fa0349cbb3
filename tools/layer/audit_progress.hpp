// Whether commands get on without the program's help. Only then may the layer hold them, or wait for them.
#pragma once

#include <atomic>

#include "layer/intercepted.hpp"

namespace clgate::layer::audit {

// Looks for user events in the command's wait list.
void watch_user_events(const Intercepted& c);

// From now on the program may talk to running commands, or enqueue some that the layer does not see.
void lose_sight();
bool has_lost_sight();

// Set once the program may have shared memory that the layer does not know, which a buffer could be made over.
inline std::atomic<bool> may_have_unseen_memory = false;

// False also while a command waits for a user event.
bool commands_run_freely();

// Waits for a flushed command, and tells whether it ended. It gives up after a while, and sooner each time, since the
// caller may be a callback that keeps the driver from its work.
bool await_end(cl_event event);

// Runs the command that has just been enqueued to its end, if that cannot block the program.
bool settle(const Intercepted& c);

}  // namespace clgate::layer::audit
