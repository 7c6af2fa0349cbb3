#include "device/trace.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "device/errors.hpp"
#include "device/recorder.hpp"
#include "model/text.hpp"
#include "os/backtrace.hpp"
#include "os/descriptor.hpp"

namespace clgate::device {
namespace {

using protocol::Call;
using protocol::Detail;
using protocol::Value;

protocol::CallBoard unread_board;
bool is_tracing = false;
std::atomic<void (*)(const Call&)> inspector = nullptr;

// A call that succeeds takes no lock, which would order the threads of a check, and no memory from the heap, which
// would upset the checks for leaks.

/// The functions that the check has called, each in the first place that was free. The names are string literals.
std::array<std::atomic<const char*>, 256> called;

/// The type and the words of a Value. A newer object takes the place of an older one.
using MemorySlot = std::array<std::atomic<std::uint64_t>, 4>;
std::array<MemorySlot, 4093> memory_slots;

MemorySlot& slot_of(cl_mem memory) { return memory_slots.at(word_of(memory) % memory_slots.size()); }

thread_local std::array<Call, 2> commands;
thread_local CallLog* call_log = nullptr;

struct Failures {
  std::mutex mutex;
  std::map<std::string, Call> by_function;  ///< in lower case, since the bindings spell some in their own way
};

/// Never destroyed: the driver may be called until the very end of the process.
Failures& failures() {
  static auto* const all = new Failures;
  return *all;
}

void note_name(const char* name) {
  for (std::atomic<const char*>& place : called) {
    const char* there = place.load(std::memory_order_relaxed);
    if (there == nullptr && place.compare_exchange_strong(there, name, std::memory_order_relaxed)) return;
    if (there == name) return;
  }
}

/// A marker does not count, since every check may use one to drain its queue.
bool is_command(std::string_view name) {
  return name.starts_with("clEnqueue") && name != "clEnqueueMarkerWithWaitList";
}

void trace(const std::string& line) {
  static std::atomic<int> threads = 0;
  thread_local const int thread = ++threads;
  os::write_all(STDERR_FILENO, fmt::format("[clgate {}] {}\n", thread, line));
}

std::string result_text(const Call& call, const Result& result) {
  std::vector<std::string> parts;
  if (result.status) parts.push_back(error_name(*result.status));
  if (result.returned) parts.push_back(describe(*result.returned, Detail::full));
  if (result.output)
    parts.push_back((call.name().starts_with("clGet") ? "answer " : "event ") + describe(*result.output, Detail::full));
  return fmt::format("  {} returned {}", call.name(), model::join(parts, ", "));
}

}  // namespace

protocol::CallBoard* call_board = &unread_board;

void start_tracing() { is_tracing = true; }

KnownCalls::KnownCalls() {
  if (is_tracing) trace("the timed repeats of these calls are left out");
  are_running = true;
}

Guard::Guard(void (*inspect)(const Call&)) { inspector = inspect; }
Guard::~Guard() { inspector = nullptr; }

void enter(const char* name, const Call& call) {
  os::wait_if_crashing();
  const auto inspect = inspector.load(std::memory_order_relaxed);
  if (inspect != nullptr && !KnownCalls::are_running && is_command(name)) inspect(call);
  note_name(name);
  if (is_command(name)) commands = {commands.back(), call};
  if (call_log != nullptr) call_log->calls.push_back(call);
  if (is_tracing && !KnownCalls::are_running) trace(describe(call, Detail::full));
  call_board->enter(call);
}

void leave(const Call& call, const Result& result) {
  os::wait_if_crashing();
  call_board->leave(call);
  if (call.name() == "clBuildProgram" || (is_tracing && !KnownCalls::are_running)) os::take_back_aborts();
  if (is_tracing && !KnownCalls::are_running) trace(result_text(call, result));
  if (result.status.value_or(CL_SUCCESS) == CL_SUCCESS) return;
  const std::lock_guard lock(failures().mutex);
  failures().by_function[model::lower_case(call.name())] = call;
}

void note_memory(const Call& call, cl_mem made) {
  Value value{Value::Type::image, {word_of(made)}};
  if (call.name() == "clCreateSubBuffer") {
    value = {Value::Type::sub_buffer, {word_of(made), call.arguments[3].words[1], call.arguments[3].words[0]}};
  } else if (call.name().starts_with("clCreateBuffer")) {
    value = {Value::Type::buffer, {word_of(made), call.arguments.at(call.count - 3).words[0]}};
  }
  MemorySlot& slot = slot_of(made);
  for (std::size_t word = 0; word < value.words.size(); ++word)
    slot.at(word).store(value.words.at(word), std::memory_order_relaxed);
  slot.back().store(static_cast<std::uint64_t>(value.type), std::memory_order_relaxed);
}

Value memory_value(cl_mem memory) {
  const MemorySlot& slot = slot_of(memory);
  if (memory == nullptr || slot[0] != word_of(memory)) return {Value::Type::pointer, {word_of(memory)}};
  return {static_cast<Value::Type>(slot[3].load()), {slot[0], slot[1], slot[2]}};
}

std::set<std::string> take_calls() {
  std::set<std::string> names;
  for (std::atomic<const char*>& place : called) {
    const char* there = place.exchange(nullptr, std::memory_order_relaxed);
    const std::string_view name = there == nullptr ? "" : there;
    if ((is_tracing && there != nullptr) || is_command(name) || name == "clCreateSubBuffer" || name == "clCreateImage")
      names.emplace(name);
  }
  commands = {};
  const std::lock_guard lock(failures().mutex);
  failures().by_function.clear();
  return names;
}

std::string last_failed_call(const std::string& function) {
  const std::lock_guard lock(failures().mutex);
  const auto found = failures().by_function.find(model::lower_case(function));
  return found == failures().by_function.end() ? function : describe(found->second, Detail::brief);
}

std::vector<std::string> last_commands() {
  std::vector<std::string> texts;
  for (const Call& call : commands) {
    if (call.count > 0) texts.push_back(describe(call, Detail::brief));
  }
  return texts;
}

bool is_refusal_wanted() { return call_log != nullptr; }

CallLog::CallLog() { call_log = this; }

CallLog::~CallLog() { call_log = nullptr; }

}  // namespace clgate::device
