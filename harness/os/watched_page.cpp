#include "os/watched_page.hpp"

#include <sys/mman.h>

#include <atomic>
#include <csignal>

#include "os/pages.hpp"

namespace clgate::os {
namespace {

constexpr std::size_t kSize = 4096;

std::atomic<std::byte*> watched;
std::atomic<void*> touched;
struct sigaction previous_action;

/// Returning repeats the access. Any other fault then meets whoever handled it before.
void on_fault(int, siginfo_t* info, void*) {
  const auto* address = static_cast<std::byte*>(info->si_addr);
  if (address < watched || address >= watched + kSize) {
    ::sigaction(SIGSEGV, &previous_action, nullptr);
    return;
  }
  touched = watched;
  ::mprotect(watched, kSize, PROT_READ | PROT_WRITE);
}

std::byte* lasting_page() {
  static const auto* const page = new Pages(kSize);
  return page->bytes().data();
}

}  // namespace

WatchedPage::WatchedPage() : page_(lasting_page()) {
  watched = lasting_page();
  touched = nullptr;
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGSEGV, &action, &previous_action);
}

WatchedPage::~WatchedPage() {
  ::mprotect(page_, kSize, PROT_READ | PROT_WRITE);
  ::sigaction(SIGSEGV, &previous_action, nullptr);
}

void WatchedPage::watch() const { ::mprotect(page_, kSize, PROT_NONE); }

bool WatchedPage::was_touched() const { return touched == page_; }

}  // namespace clgate::os
