#include "os/guest.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/algorithm/string.hpp>
#include <csignal>
#include <set>

#include "os/error.hpp"
#include "os/signals.hpp"
#include "os/system.hpp"

namespace clgate::os {
namespace {

constexpr std::array kStoppingSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
constexpr std::array kPassedSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

/// The keeper hears of a signal to pass on through this one, and so tells it from one that the whole group got.
const int kRelaySignal = SIGRTMIN;

std::atomic<int> present_keeper = 0;
std::atomic<int> last_interruption = 0;
std::array<struct sigaction, kPassedSignals.size()> former_actions;

void relay(int signal) {
  if (std::ranges::count(kStoppingSignals, signal) > 0) last_interruption = signal;
  if (present_keeper > 0) ::sigqueue(present_keeper, kRelaySignal, {.sival_int = signal});
}

/// Whether there was one.
bool kill_children() {
  bool found = false;
  for (const Path& process : kernel_folder("/proc")) {
    const auto number = leading_number(process.filename().string());
    if (number && kernel_number(process / "status", "PPid:") == ::getpid())
      found |= ::kill(static_cast<pid_t>(*number), SIGKILL) == 0;
  }
  return found;
}

/// Runs with all signals blocked, and writes the guest's status once no process of it is left.
[[noreturn]] void keep(const Launch& launch, pid_t parent, const sigset_t& guests_mask, int report) {
  sigset_t all;
  ::sigfillset(&all);
  ::prctl(PR_SET_NAME, "keeper");  // so that `pkill clgate` does not look like a signal to the group
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_PDEATHSIG, SIGCHLD);
  const pid_t keeper = ::getpid();
  const pid_t guest = ::fork();
  if (guest == 0) {
    ::sigprocmask(SIG_SETMASK, &guests_mask, nullptr);
    become(launch, keeper);
  }
  // The guest would never see the end of a pipe that this process held open.
  close_descriptors_but(report);
  int status = W_EXITCODE(127, 0);
  std::set<int> sent_to_group;
  for (bool is_running = guest > 0; is_running && ::getppid() == parent;) {
    siginfo_t info{};
    const int signal = ::sigwaitinfo(&all, &info);
    // One that reached this process too was sent to the whole group, as by a terminal, and is not given twice.
    if (signal != kRelaySignal && ::getpgid(guest) == ::getpgrp()) sent_to_group.insert(signal);
    if (signal == kRelaySignal && sent_to_group.erase(info.si_value.sival_int) == 0)
      ::kill(guest, info.si_value.sival_int);
    for (pid_t ended = 0; is_running && (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) is_running = ended != guest;
  }
  while (::waitpid(-1, nullptr, WNOHANG) >= 0 && kill_children()) ::wait(nullptr);
  write_all(report, std::to_string(status));
  ::_exit(0);
}

}  // namespace

Path find_program(const std::string& word) {
  std::vector<std::string> folders{""};
  if (word.find('/') == std::string::npos)
    boost::split(folders, environment("PATH").value_or("/usr/bin:/bin"), boost::is_any_of(":"));
  for (const std::string& folder : folders) {
    Path file = Path(folder) / word;
    if (::access(file.c_str(), X_OK) == 0 && !std::filesystem::is_directory(file)) return file;
  }
  if (!std::filesystem::is_regular_file(word)) throw Error(fmt::format("there is no program {}", word));
  if (::access(word.c_str(), X_OK) != 0) throw Error(fmt::format("{} is not executable", word));
  throw Error(fmt::format("{0} is not on PATH; for the one in this folder, write ./{0}", word));
}

Guest::Guest(const Launch& launch) {
  sigset_t all;
  sigset_t mask;
  ::sigfillset(&all);
  ::signal(SIGCHLD, SIG_DFL);  // if inherited as ignored, no child's ending could be read
  ::sigprocmask(SIG_SETMASK, &all, &mask);
  const pid_t parent = ::getpid();
  keeper_ = ::fork();
  if (keeper_ == 0) keep(launch, parent, mask, report_.writing.number());
  present_keeper = keeper_;

  for (std::size_t index = 0; keeper_ > 0 && index < kPassedSignals.size(); ++index) {
    ::sigaction(kPassedSignals.at(index), nullptr, &former_actions.at(index));
    if (former_actions.at(index).sa_handler != SIG_IGN) handle(kPassedSignals.at(index), relay);
  }
  ::sigprocmask(SIG_SETMASK, &mask, nullptr);
  if (keeper_ < 0) throw_errno("cannot start " + launch.program.string());
}

Guest::~Guest() {
  kill();
  for (std::size_t index = 0; index < kPassedSignals.size(); ++index)
    ::sigaction(kPassedSignals.at(index), &former_actions.at(index), nullptr);
}

std::optional<Ending> Guest::poll() { return wait(WNOHANG); }

void Guest::kill() {
  if (!ending_) ::sigqueue(keeper_, kRelaySignal, {.sival_int = SIGKILL});
  while (!wait(0)) {
  }
}

int Guest::interruption() { return last_interruption; }

std::optional<Ending> Guest::wait(int flags) {
  if (ending_ || ::waitpid(keeper_, nullptr, flags) != keeper_) return ending_;
  present_keeper = 0;
  const int status = static_cast<int>(leading_number(report_.read_some()).value_or(SIGKILL));
  return ending_ = WIFEXITED(status) ? Ending{.status = WEXITSTATUS(status)} : Ending{.signal = WTERMSIG(status)};
}

void end_by_signal(int signal) {
  const rlimit none{};
  ::setrlimit(RLIMIT_CORE, &none);
  ::signal(signal, SIG_DFL);
  ::raise(signal);
  ::_exit(128 + signal);
}

}  // namespace clgate::os
