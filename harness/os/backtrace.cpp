#include "os/backtrace.hpp"

#include <dirent.h>
#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <execinfo.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <boost/core/demangle.hpp>
#include <csignal>
#include <cstdlib>
#include <map>
#include <memory>
#include <sstream>

#include "os/descriptor.hpp"
#include "os/signals.hpp"
#include "os/system.hpp"

namespace clgate::os {
namespace {

// Whatever runs in the handler keeps off the heap, in which the crash may have happened.

constexpr int kRequestSignal = SIGPWR;  // of no use to a driver
constexpr int kMostFrames = 64;

/// The crash may hold a lock that unwinding needs.
constexpr unsigned kLongestBacktraceSeconds = 5;

int backtrace_descriptor = -1;
const char* own_path = nullptr;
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

/// Writes each frame as its address within its file, and that file. All frames but the first hold a return address,
/// which lies just after the call.
[[gnu::always_inline]] inline void write_frames() {
  constexpr int kOwnFrames = 2;  // the handler, and the kernel's call of it
  std::array<void*, kMostFrames> frames{};
  const int count = ::backtrace(frames.data(), kMostFrames);
  for (int index = kOwnFrames; index < count; ++index) {
    Dl_info ignored{};
    link_map* module = nullptr;
    const auto address = reinterpret_cast<std::uintptr_t>(frames.at(index)) - (index == kOwnFrames ? 0 : 1);
    if (::dladdr1(frames.at(index), &ignored, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) {
      write_line("  {:x} ?", address);
    } else {
      write_line("  {:x} {}", address - module->l_addr, *module->l_name != '\0' ? module->l_name : own_path);
    }
  }
}

/// Asks one thread at a time, so that their lines do not mix. A thread that blocks signals gives no answer.
void ask_other_threads() {
  const Descriptor tasks(::open("/proc/self/task", O_RDONLY | O_DIRECTORY));
  alignas(dirent64) static std::array<char, 16384> entries;
  const ssize_t size = ::syscall(SYS_getdents64, tasks.number(), entries.data(), entries.size());
  for (ssize_t at = 0; at < size;) {
    const auto* entry = reinterpret_cast<const dirent64*>(&entries.at(at));
    at += entry->d_reclen;
    const int thread = std::atoi(entry->d_name);
    const int before = threads_written;
    if (thread <= 0 || thread == thread_id() || ::syscall(SYS_tgkill, ::getpid(), thread, kRequestSignal) != 0)
      continue;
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
  write_line("thread {}{}:", thread_id(), thread_id() == ::getpid() ? ", the main one" : "");
  write_frames();
  ++threads_written;
  if (!is_first) wait_if_crashing();
  ask_other_threads();
  end_with_fatal_signal();
}

/// The symbols of one program or library.
class Symbols {
 public:
  explicit Symbols(const Path& file) : name_(file.filename()) {
    module_ = ::dwfl_report_elf(session_.get(), name_.c_str(), file.c_str(), -1, 0, true);
    ::dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  std::string frame_at(std::uint64_t address) const {
    const char* function = module_ == nullptr ? nullptr : ::dwfl_module_addrname(module_, address);
    std::string frame = fmt::format("  {} ({}+{:#x})", function == nullptr ? "?" : demangled(function), name_, address);
    Dwfl_Line* const source = module_ == nullptr ? nullptr : ::dwfl_module_getsrc(module_, address);
    int line = 0;
    const char* file = source == nullptr ? nullptr : ::dwfl_lineinfo(source, nullptr, &line, nullptr, nullptr, nullptr);
    return file == nullptr ? frame : fmt::format("{} at {}:{}", frame, file, line);
  }

 private:
  static std::string demangled(const std::string& name) {
    return name.starts_with("_Z") ? boost::core::demangle(name.c_str()) : name;
  }

  /// Only what the file itself holds: libdw's own search may ask servers.
  static constexpr Dwfl_Callbacks kCallbacks{.find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr,
                                                                  const char*, const char*, GElf_Word,
                                                                  char**) { return -1; }};

  std::string name_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{::dwfl_begin(&kCallbacks), ::dwfl_end};
  Dwfl_Module* module_ = nullptr;
};

}  // namespace

void prepare_backtraces(int descriptor) {
  backtrace_descriptor = descriptor;
  static const auto* const program = new std::string(own_executable());
  own_path = program->c_str();
  void* frame = nullptr;
  ::backtrace(&frame, 1);                          // its first call loads the unwinder
  static std::array<char, 256 << 10> spare_stack;  // for a stack that has overflowed
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  ::sigaltstack(&stack, nullptr);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, kRequestSignal})
    handle(signal, on_fatal_signal, SA_ONSTACK);
}

void take_back_aborts() {
  if (own_path != nullptr) handle(SIGABRT, on_fatal_signal, SA_ONSTACK);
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
  std::map<std::string, Symbols> by_file;
  std::string text;
  std::istringstream lines{std::string(written)};
  for (std::string line; std::getline(lines, line); text += line + '\n') {
    const std::size_t gap = line.find(' ', 2);
    if (!line.starts_with("  ") || gap == std::string::npos) continue;
    const std::string file = line.substr(gap + 1);
    line = by_file.try_emplace(file, file).first->second.frame_at(std::strtoull(line.c_str(), nullptr, 16));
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
