#include "os/watched_page.hpp"

#include <sys/mman.h>

#include <atomic>
#include <csignal>
#include <memory>

#include "os/pages.hpp"

namespace clgate::os {
namespace {

constexpr std::size_t kSize = 4096;

std::atomic<std::byte*> watched;
std::atomic<bool> was_touched;
struct sigaction previous_action;

/// Returning repeats the access. Any other fault then meets whoever handled it before.
void on_fault(int, siginfo_t* info, void*) {
  const auto* address = static_cast<std::byte*>(info->si_addr);
  if (address < watched || address >= watched + kSize) {
    ::sigaction(SIGSEGV, &previous_action, nullptr);
    return;
  }
  was_touched = true;
  ::mprotect(watched, kSize, PROT_READ | PROT_WRITE);
}

void stop_watching(std::byte* page) {
  ::mprotect(page, kSize, PROT_READ | PROT_WRITE);
  ::sigaction(SIGSEGV, &previous_action, nullptr);
}

}  // namespace

bool touches_page(const std::function<void(void* page, void (*watch)())>& use) {
  static const auto* const lasting = new Pages(kSize);
  watched = lasting->bytes().data();
  was_touched = false;
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGSEGV, &action, &previous_action);
  const std::unique_ptr<std::byte, void (*)(std::byte*)> page(watched, stop_watching);
  use(page.get(), [] { ::mprotect(watched, kSize, PROT_NONE); });
  return was_touched;
}

}  // namespace clgate::os
