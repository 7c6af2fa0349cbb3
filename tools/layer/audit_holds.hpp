// The behaviours that hold a command, behind a user event, until the program waits for it, polls it or sets a callback
// on it.
#pragma once

#include "audit_notes.hpp"

namespace clgate::layer::audit {

// Whether this run has such a behaviour.
bool holds_commands();

// Holds an enqueue, or runs it at once, if the plan says so. For any call, lets go of what it waits for.
void hold_or_let_go(Intercepted& c, Site& site);

// Each lets go of commands, with those that they depend on.
void let_go_of(cl_event event);
void let_go_of_all();

// Lets go of the queue's commands and gives them time to end. They would long have done so without the layer, and a
// driver may crash if it runs them while the process exits.
void run_out(cl_command_queue queue);

}  // namespace clgate::layer::audit
