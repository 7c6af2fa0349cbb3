#include "device/trace.hpp"

#include <array>
#include <atomic>

namespace clgate::device {
namespace {

protocol::CallBoard unread_board;

/// The names are literals, each of which has the first free place. A lock here would order the threads of a check.
std::array<std::atomic<const char*>, 256> called;

}  // namespace

protocol::CallBoard* call_board = &unread_board;

void note_call(const char* name) {
  for (std::atomic<const char*>& place : called) {
    const char* there = place.load(std::memory_order_relaxed);
    if (there == nullptr && place.compare_exchange_strong(there, name, std::memory_order_relaxed)) return;
    if (there == name) return;
  }
}

std::set<std::string> take_calls() {
  std::set<std::string> names;
  for (std::atomic<const char*>& place : called) {
    const char* there = place.exchange(nullptr, std::memory_order_relaxed);
    const std::string_view name = there == nullptr ? "" : there;
    if (name == "clEnqueueMarkerWithWaitList") continue;  // checks use it to tidy up, whatever they ask
    if (name.starts_with("clEnqueue") || name == "clCreateSubBuffer" || name == "clCreateImage") names.emplace(name);
  }
  return names;
}

}  // namespace clgate::device
