#pragma once

#include <string_view>

namespace clgate::os {

/// Installs a handler without SA_RESTART, so that the signal also ends the read of a stalled pipe.
void handle(int signal, void (*handler)(int), int flags = 0);

/// From now on SIGINT, SIGTERM and SIGHUP only set stop_signal(), and a closed pipe or a file size limit only fails a
/// write.
void catch_stop_signals();

/// The signal that asked this process to stop, or 0.
int stop_signal();

/// Throws an Error that names the signal, and ends with `consequence`, if there has been one.
void throw_if_stopped(std::string_view consequence = "");

}  // namespace clgate::os
