#include "os/signals.hpp"

#include <fmt/format.h>

#include <csignal>
#include <initializer_list>

#include "os/error.hpp"
#include "os/process.hpp"

namespace clgate::os {
namespace {

volatile std::sig_atomic_t received = 0;

bool is_ignored(int signal) {
  struct sigaction action {};
  return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  ::sigaction(signal, &action, nullptr);
}

void catch_stop_signals() {
  const auto remember = [](int signal) { received = signal; };
  handle(SIGINT, remember);
  handle(SIGTERM, remember);
  if (!is_ignored(SIGHUP)) handle(SIGHUP, remember);  // nohup
  // A handler and not SIG_IGN, which children would inherit.
  for (const int signal : {SIGPIPE, SIGXFSZ}) handle(signal, [](int) {});
  handle(SIGCHLD, SIG_DFL);  // if inherited as ignored, no child's ending could be read
}

int stop_signal() { return received; }

void throw_if_stopped(std::string_view consequence) {
  if (received == 0) return;
  throw Error(fmt::format("stopped by {}{}{}", signal_name(received), consequence.empty() ? "" : "; ", consequence));
}

}  // namespace clgate::os
