#pragma once

// Records the calls of a check as a script, from which the parent makes a C program. Calls are seen as they pass
// device/trace.hpp. What the host does between them, and what an assertion found wrong, is told here. Unless a
// recording has been started, nothing in this file does anything.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "device/c_api.hpp"
#include "model/layout.hpp"

namespace clgate::script {
struct Step;
}

namespace clgate::device {

/// Each step goes to `send` before its call is made, so that it outlives a crash.
void start_recording(std::function<void(const script::Step&)> send);

inline bool is_recording = false;

struct RawArgument {
  void* place;
  std::size_t width;
  const char* type;  ///< in C; "void *" for any pointer whose type says nothing
};

/// Returns the number of the step, or 0 if the call is of no use to a script. It may replace a callback.
std::size_t record_call(const char* function, std::span<const RawArgument> arguments, const char* returns);
void record_return(std::size_t step, std::uint64_t returned, std::optional<cl_int> status);

/// Whatever the host writes to this memory is recorded for as long as the result lives. Of other host memory, only
/// what a call is given is.
[[nodiscard]] std::shared_ptr<void> note_host_memory(model::Bytes bytes);
void note_read_only(model::ConstBytes bytes);

/// `copy` holds the rows of a box of `original`, so that a claim about it is one about those.
void note_copy(model::ConstBytes copy, const std::byte* original, const model::Layout& layout,
               const model::Triple& box);

/// Arrays of arguments that lie in this page are recorded as lying in a page, which is guarded from the second call on.
void note_lent_page(const void* page);
void note_page_is_guarded();

/// Another thread is about to set the user event.
void note_set_later(cl_event event);

/// Objects whose destruction is watched as one `group`, which is any address.
void note_watch(cl_mem object, const void* group);

/// The calls that follow cannot be repeated, for this reason.
void note_flaw(const std::string& reason);

/// Records `round` as steps that are repeated for as long as the heap grows.
std::size_t claim_level_heap(const std::function<void()>& round);

// Each of these states what the driver had to do, and returns the number of its step for the failure's observation.
// That is 0 if the claim cannot be put as a step.

/// `expected` may go on beyond the wrong bytes.
std::size_t claim_bytes(const std::byte* first_wrong, model::ConstBytes expected);

/// Where several values are right.
std::size_t claim_other_bytes(model::ConstBytes wrong);

/// Of the last call of the function, or with no name of this thread's last query.
std::size_t claim_status(const std::string& function, cl_int expected, cl_int other);
std::size_t claim_allocation(const std::string& function, bool is_expected);

/// Of this thread's last query.
std::size_t claim_answer(const std::string& what, std::uint64_t least, std::uint64_t most);

/// Of two queries that gave these answers.
std::size_t claim_order(const std::string& what, std::uint64_t earlier, std::uint64_t later);

std::size_t claim_mapped_at(const void* mapped, const void* expected);
std::size_t claim_aligned(const void* pointer, std::size_t alignment);
std::size_t claim_page_untouched();
std::size_t claim_complete(cl_event event);
std::size_t claim_destroyed(const void* group, cl_command_queue queue);
std::size_t claim_alive(const void* group, std::size_t objects);

/// Of the callback of an event that was set with this user data.
std::size_t claim_called(const void* user_data, bool is_expected);

/// The call that another thread is in.
std::size_t claim_return();

}  // namespace clgate::device
