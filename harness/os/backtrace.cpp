#include "os/backtrace.hpp"

#include <backtrace.h>
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/core/demangle.hpp>
#include <csignal>
#include <cstdlib>
#include <sstream>

#include "os/descriptor.hpp"

namespace clgate::os {
namespace {

// Whatever runs in the handler keeps off the heap, in which the crash may have happened.

constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
constexpr int kRequestSignal = SIGPWR;  // of no use to a driver
constexpr int kMostFrames = 64;

/// The crash may hold a lock that unwinding needs.
constexpr unsigned kLongestBacktraceSeconds = 5;

int backtrace_descriptor = -1;
backtrace_state* symbols = nullptr;
std::atomic<bool> is_crash_wanted = false;
std::atomic<int> fatal_signal = 0;
std::atomic<int> threads_written = 0;

template <class... Arguments>
void write_line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  std::array<char, 1024> line;
  char* const end = fmt::format_to_n(line.data(), line.size() - 1, format, std::forward<Arguments>(arguments)...).out;
  *end = '\n';
  write_all(backtrace_descriptor, {line.data(), end + 1});
}

void ignore_error(void*, const char*, int) {}

/// The name comes from the debugging information if there is any, and else from the symbol table.
int write_frame(void* count, std::uintptr_t address, const char* file, int line, const char* function) {
  Dl_info library{};
  if (::dladdr(reinterpret_cast<void*>(address), &library) == 0)
    library = {.dli_fname = "?"};  // NOLINT(performance-no-int-to-ptr)
  const auto take_name = [](void* name, std::uintptr_t, const char* symbol, std::uintptr_t, std::uintptr_t) {
    *static_cast<const char**>(name) = symbol;
  };
  if (function == nullptr) backtrace_syminfo(symbols, address, take_name, ignore_error, &function);
  const std::string_view path = library.dli_fname;
  const std::string_view module = path.substr(path.rfind('/') + 1);
  const std::uintptr_t offset = address - reinterpret_cast<std::uintptr_t>(library.dli_fbase);
  if (function == nullptr) function = "?";
  file != nullptr ? write_line("  {} ({}+{:#x}) at {}:{}", function, module, offset, file, line)
                  : write_line("  {} ({}+{:#x})", function, module, offset);
  return ++*static_cast<int*>(count) < kMostFrames ? 0 : 1;
}

/// One at a time, so that their lines do not mix. A thread that blocks signals gives no answer.
void ask_other_threads() {
  const Descriptor tasks(::open("/proc/self/task", O_RDONLY | O_DIRECTORY));
  alignas(dirent64) static std::array<char, 16384> entries;
  const ssize_t size = ::getdents64(tasks.number(), entries.data(), entries.size());
  for (ssize_t at = 0; at < size;) {
    const auto* entry = reinterpret_cast<const dirent64*>(&entries.at(at));
    at += entry->d_reclen;
    const int thread = std::atoi(entry->d_name);
    const int before = threads_written;
    if (thread <= 0 || thread == ::gettid() || ::tgkill(::getpid(), thread, kRequestSignal) != 0) continue;
    for (int waits = 0; waits < 100 && threads_written == before; ++waits) ::usleep(1000);
  }
}

void end_with_fatal_signal(int = 0) {
  sigset_t all;
  ::sigfillset(&all);
  ::signal(fatal_signal, SIG_DFL);
  ::sigprocmask(SIG_UNBLOCK, &all, nullptr);
  ::raise(fatal_signal);
}

void on_fatal_signal(int signal) {
  int none = 0;
  const bool is_first = fatal_signal.compare_exchange_strong(none, signal);
  if (!is_first && signal != kRequestSignal) wait_if_crashing();
  if (is_first && signal != kRequestSignal && !is_crash_wanted) end_with_fatal_signal();
  if (is_first) {
    ::signal(SIGALRM, end_with_fatal_signal);
    ::alarm(kLongestBacktraceSeconds);
  }
  write_line("thread {}{}:", ::gettid(), ::gettid() == ::getpid() ? ", the main one" : "");
  int count = 0;
  backtrace_full(symbols, 2, write_frame, ignore_error, &count);  // less this handler and the kernel's call of it
  ++threads_written;
  if (!is_first) wait_if_crashing();
  ask_other_threads();
  end_with_fatal_signal();
}

void handle(int signal) {
  struct sigaction action {};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK;
  ::sigaction(signal, &action, nullptr);
}

}  // namespace

void prepare_backtraces(int descriptor) {
  backtrace_descriptor = descriptor;
  symbols = backtrace_create_state("/proc/self/exe", 1, ignore_error, nullptr);
  static std::array<char, 256 << 10> spare_stack;  // for a stack that has overflowed
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  ::sigaltstack(&stack, nullptr);
  std::ranges::for_each(kCrashSignals, handle);
  handle(kRequestSignal);
}

void take_back_aborts() {
  if (symbols != nullptr) handle(SIGABRT);
}

void want_backtrace_of_crash(bool wanted) {
  is_crash_wanted = wanted;
  take_back_aborts();
}

void wait_if_crashing() {
  while (fatal_signal.load(std::memory_order_relaxed) != 0) ::pause();
}

void request_backtrace(int pid) { ::kill(pid, kRequestSignal); }

std::string readable_backtrace(std::string_view written) {
  std::string text;
  std::istringstream lines{std::string(written)};
  for (std::string line; std::getline(lines, line); text += line + '\n') {
    if (!line.starts_with("  _Z")) continue;
    const std::size_t length = line.find(' ', 2) - 2;
    line.replace(2, length, boost::core::demangle(line.substr(2, length).c_str()));
  }
  return text;
}

std::vector<std::string> innermost_frames(const std::string& backtrace) {
  constexpr std::size_t kShown = 5;
  std::vector<std::string> frames;
  std::istringstream lines(backtrace.substr(backtrace.find('\n') + 1));
  const auto is_in = [](const std::string& frame, const char* module) {
    return frame.find(module) != std::string::npos;
  };
  for (std::string line; frames.size() < kShown && std::getline(lines, line) && line.starts_with(' ');) {
    if (frames.size() == 1 && is_in(frames[0], "(libc.so") && is_in(line, "(libc.so")) frames.clear();
    if (!frames.empty() && is_in(line, "(clgate-suites+")) break;
    frames.push_back(line);
  }
  return frames;
}

}  // namespace clgate::os
