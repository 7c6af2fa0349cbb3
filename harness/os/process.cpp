#include "os/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "os/error.hpp"
#include "os/system.hpp"

namespace clgate::os {
namespace {

using namespace std::chrono_literals;

[[noreturn]] void give_up(const Launch& launch) {
  std::string cause = std::strerror(errno);
  if (errno == ENOEXEC) cause += "; it may be built for another machine";
  if (errno == ENOENT && ::access(launch.program.c_str(), F_OK) == 0) cause = "its interpreter or loader is missing";
  write_all(STDERR_FILENO, fmt::format("cannot run {}: {}\n", launch.program.string(), cause));
  ::_exit(127);
}

/// The child dies with its parent, but what a driver forks from it does not. So this process kills the child's group
/// when the parent dies. It waits inside the group, which keeps the group's number from being reused.
[[noreturn]] void guard(pid_t group, pid_t parent) {
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  close_descriptors_but(-1);
  if (::setpgid(0, group) == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    while (::getppid() == parent) ::sigwaitinfo(&all, nullptr);
    ::kill(-group, SIGKILL);
  }
  ::_exit(1);
}

}  // namespace

// It may allocate, since the C library's fork leaves the heap usable whatever other threads do.
void become(const Launch& launch, int parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);

  // Moved out of the way first, since a number that is wanted may be in use by another that is passed on.
  const int out_of_the_way = launch.descriptors.empty() ? 0 : launch.descriptors.rbegin()->first + 1;
  std::map<int, int> moved;
  for (const auto& [theirs, ours] : launch.descriptors) {
    moved[theirs] = ::fcntl(ours, F_DUPFD_CLOEXEC, out_of_the_way);
    if (moved[theirs] < 0) give_up(launch);
  }
  for (const auto& [theirs, ours] : moved) ::dup2(ours, theirs);

  for (const auto& [name, value] : launch.environment) {
    ::unsetenv(name.c_str());
    if (!value.empty()) ::setenv(name.c_str(), value.c_str(), 1);
  }
  std::vector<char*> arguments{
      const_cast<char*>(launch.called_as.empty() ? launch.program.c_str() : launch.called_as.c_str())};
  for (const std::string& argument : launch.arguments) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  ::execv(launch.program.c_str(), arguments.data());
  give_up(launch);
}

std::string signal_name(int signal) {
  // As Linux numbers them on x86 and on Arm. glibc has these names only from 2.32 on.
  constexpr std::array kNames{"HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",  "FPE",
                              "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM", "STKFLT",
                              "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",  "XCPU",
                              "XFSZ", "VTALRM", "PROF", "WINCH", "POLL", "PWR",  "SYS"};
  return signal >= 1 && signal <= std::ssize(kNames) ? fmt::format("SIG{}", kNames.at(signal - 1))
                                                     : fmt::format("signal {}", signal);
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot create a pipe");
  reading = Descriptor(ends[0]);
  writing = Descriptor(ends[1]);
  ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
}

std::string Pipe::read_some() {
  std::array<char, 65536> block;
  const ssize_t count = ::read(reading.number(), block.data(), block.size());
  if (count == 0) reading = Descriptor();
  return count > 0 ? std::string(block.data(), count) : std::string();
}

void wait_for_input(const std::vector<const Pipe*>& pipes, std::chrono::milliseconds longest) {
  std::vector<pollfd> watched;
  for (const Pipe* pipe : pipes) {
    if (pipe->reading.is_open()) watched.push_back({pipe->reading.number(), POLLIN, 0});
  }
  ::poll(watched.data(), watched.size(), static_cast<int>(longest.count()));
}

Descriptor memory_file(std::string_view content) {
  Descriptor file(::memfd_create("clgate", MFD_CLOEXEC));
  if (!file.is_open() || !write_all(file.number(), content)) throw_errno("cannot create a file in memory");
  ::lseek(file.number(), 0, SEEK_SET);
  return file;
}

std::string content_of(const Descriptor& file) {
  std::string content(std::size_t{1} << 20, '\0');
  content.resize(std::max<ssize_t>(::pread(file.number(), content.data(), content.size(), 0), 0));
  return content;
}

void close_descriptors_but(int kept) {
  for (const Path& descriptor : kernel_folder("/proc/self/fd")) {
    if (const int number = std::atoi(descriptor.filename().c_str()); number != kept) ::close(number);
  }
}

void keep_from_children(int descriptor) { ::fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

void volunteer_for_oom_kill() { write_all(Descriptor(::open("/proc/self/oom_score_adj", O_WRONLY)).number(), "1000"); }

Child::Child(const Launch& launch) {
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ < 0) throw_errno("cannot start " + launch.program.string());
  if (pid_ == 0) {
    ::setpgid(0, 0);
    become(launch, parent);
  }
  ::setpgid(pid_, pid_);
  guard_ = ::fork();
  if (guard_ == 0) guard(pid_, parent);
}

Child::~Child() { kill(); }

void Child::end_group() {
  ::kill(-pid_, SIGKILL);
  if (guard_ < 0) return;
  ::kill(guard_, SIGKILL);
  ::waitpid(std::exchange(guard_, -1), nullptr, 0);
}

std::optional<Ending> Child::poll() {
  siginfo_t info{};
  if (ending_ || ::waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) return ending_;
  end_group();  // what it left running; until it is reaped, its number cannot be another's
  ::waitpid(pid_, nullptr, 0);
  ending_ = info.si_code == CLD_EXITED ? Ending{.status = info.si_status} : Ending{.signal = info.si_status};
  return ending_;
}

void Child::kill(std::chrono::milliseconds patience) {
  if (ending_) return;
  end_group();
  ::kill(pid_, SIGKILL);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!poll() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
  if (!ending_) ending_ = Ending{.signal = SIGKILL};
}

}  // namespace clgate::os
