#pragma once

// The stacks of a process that crashes or hangs, which it writes itself as addresses. Another process names them, with
// elfutils' libdw.

#include <string>
#include <string_view>
#include <vector>

namespace clgate::os {

/// From now on, request_backtrace() makes this process write the stack of each thread to the descriptor, and end. A
/// driver that is loaded later may take the signals over.
void prepare_backtraces(int descriptor);

/// Installs the handler of SIGABRT again. LLVM takes the signals over when a driver first compiles, and passes a fault
/// on to our handler, but not an abort.
void take_back_aborts();

/// Sets whether a crash also writes the stacks before the process dies. That takes some tenths of a second.
void want_backtrace_of_crash(bool wanted);

/// Never returns while a crash is being written, so that no other thread gets on to other work meanwhile.
void wait_if_crashing();

void request_backtrace(int pid);

/// What a process wrote, with the function of each frame, and its file and line if they are known.
std::string readable_backtrace(std::string_view written);

/// The first frames of the thread that crashed, or of the first that answered, from where it entered the C library.
std::vector<std::string> innermost_frames(const std::string& backtrace);

}  // namespace clgate::os
