// Conditions and effects that several modes share.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <utility>

#include "faults/layer/mode.hpp"
#include "faults/layer/timeline.hpp"
#include "layer/effects.hpp"
#include "layer/objects.hpp"

namespace clgate::faults {

inline bool always(const Intercepted&) { return true; }
inline bool blocking(const Intercepted& c) { return c.blocking; }
inline bool non_blocking(const Intercepted& c) { return !c.blocking; }
inline bool without_event(const Intercepted& c) { return !c.wants_event; }
inline bool on_sub_buffer(const Intercepted& c) { return c.buffer.origin != 0; }
inline bool writing_map(const Intercepted& c) { return (c.flags & kWritingMap) != 0; }
// Whether the host pointer lies in a mapped buffer.
bool pinned(const Intercepted& c);
inline bool pageable(const Intercepted& c) { return !pinned(c); }

template <cl_mem_flags Flags>
bool buffer_has(const Intercepted& c) {
  return (c.buffer.flags & Flags) != 0;
}
template <cl_bitfield Flags>
bool flagged(const Intercepted& c) {
  return (c.flags & Flags) != 0;
}
template <cl_uint... Params>
bool asks(const Intercepted& c) {
  return ((c.param == Params) || ...);
}
template <size_t Count>
bool waits_for(const Intercepted& c) {
  return c.waits.size() >= Count;
}

// The command succeeds in its turn and does nothing.
void drop(Intercepted& c, const Mode& mode);
// The command leaves out what is beyond the last multiple of the key `unit`.
void round_size_down(Intercepted& c, const Mode& mode);
// The rate falls by the key `percent`.
void slow(Intercepted& c, const Mode& mode);
// The command takes at least `us` microseconds plus its size at `rate` GB/s.
void pace(Intercepted& c, const Mode& mode);
[[noreturn]] void hang(Intercepted& c, const Mode& mode);
[[noreturn]] void hang_forever();
[[noreturn]] void crash_now();

template <cl_int Status>
void fail_with(Intercepted& c, const Mode&) {
  refuse(c, Status);
}
// The call returns To where the driver says From.
template <cl_int From, cl_int To>
void turn_error(Intercepted& c, const Mode&) {
  c.afterwards.emplace_back([](Intercepted& done) {
    if (done.status == From) done.status = To;
  });
}

// As a driver does that keeps the caller's pointer: the array of a command that has to wait is read in the next
// clFinish.
template <const void* Intercepted::*Array>
void read_late(Intercepted& c, const Mode&) {
  static std::atomic<const void*> kept;
  if (!c.waits.empty()) kept = c.*Array;
  const void* const array = c.op == kFinish ? kept.exchange(nullptr) : nullptr;
  if (array != nullptr) [[maybe_unused]]
    const char first = *static_cast<const volatile char*>(array);
}

// Zeroes part of a buffer just before the command.
void wipe(Intercepted& c, cl_mem buffer, size_t offset, size_t size);
// Keeps the command from starting for a moment, so that whoever does not wait for it is sure to be too early.
void hold_back(Intercepted& c);

// Runs the action on another thread after a delay, or at exit if that comes first.
void later(Clock::duration delay, std::function<void()> action);
// Memory that counts as resident until the last owner lets go.
std::shared_ptr<void> resident_memory(size_t size);

// Refuses an allocation of SVM while a free is under way and, if the key `lasts` is 1, all later ones.
void refuse_during_free(Intercepted& c, const Mode& mode);

}  // namespace clgate::faults
