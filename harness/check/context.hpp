#pragma once

// What the body of a check can ask for and report. One check runs at a time, so these are free functions.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "check/known_bugs.hpp"
#include "device/session.hpp"
#include "model/observation.hpp"
#include "model/pattern.hpp"
#include "protocol/messages.hpp"

namespace clgate::check {

/// The device (job().device), the options and whatever else the parent gave this worker.
const protocol::Job& job();

/// One context and queue, shared by the checks of a worker. The queue is finished after each check.
device::Session& session();
const cl::CommandQueue& queue();

/// A context of the device (index 0) and its peer (index 1), shared likewise. Skips the check if there is no peer.
device::Session& pair_session();

/// Replaces what session() and queue() return until the end of its scope. It finishes no queue.
class Using : boost::noncopyable {
 public:
  explicit Using(device::Session& other) : Using(other, other.queue()) {}
  Using(device::Session& other, cl::CommandQueue on);
  ~Using();

  device::Session& session;
  const cl::CommandQueue queue;

 private:
  const Using* outer_;
};

/// Runs `clean_up` when the worker's checks are over, while its sessions still exist.
void at_end_of_worker(std::function<void()> clean_up);

/// The one `T` that the checks of a worker share, for what is too dear to make for each.
template <class T>
T& kept() {
  static std::optional<T> instance;
  if (!instance) {
    instance.emplace();
    at_end_of_worker([] { instance.reset(); });
  }
  return *instance;
}

/// The seed of this check, which follows from --seed and its id.
std::uint32_t seed();

/// A pattern that differs in every byte from the 127 that this check took before it.
model::Pattern next_pattern();

/// Skips the check, with the reason, unless the device has what it needs.
void require(bool supported, const std::string& reason);

/// Skips the check unless an option or the host provides what it needs. Such a skip is never blamed on the driver.
void require_of_host(bool given, const std::string& reason);

/// Skips if one buffer cannot be `largest_buffer` bytes. Inconclusive if the totals are not free; on a device that
/// shares the host's memory, both come out of the host's.
void require_memory(std::uint64_t largest_buffer, std::uint64_t on_device, std::uint64_t on_host);

/// For a buffer of gigabytes that is hardly touched. Only a deep run asks for one where memory is not to spare, as on a
/// small host or a card that is shared.
void require_spare_memory(std::uint64_t size);

/// On a simulator, skips a check whose kernels cover megabytes.
void require_hardware_speed();

/// What NVML, the driver or sysfs says is free on a device with memory of its own.
std::optional<std::uint64_t> free_device_memory();

/// Ends the check, as do the functions below, by throwing the observation. That is no std::exception, so nothing takes
/// it for a fault of the harness.
[[noreturn]] void stop(const model::Observation& ending);

[[noreturn]] void inconclusive(const std::string& reason);

/// Ends the check as inconclusive, where an option or the host is the cause.
[[noreturn]] void hindered(const std::string& reason);

/// For a check that earlier ones have got in the way of. It returns if there were none, or if this is no worker.
void start_again_in_fresh_worker();

/// The check goes on and may still fail, but is inconclusive if it does not.
void doubt(const std::string& reason);

/// Fails the check and ends it. See Assertion for the signature and the claim.
[[noreturn]] void fail(const std::string& signature, const std::string& detail, std::size_t claim = 0);

/// The same, for a failure that rests on timing: it counts only if fresh processes repeat it.
[[noreturn]] void suspect(const std::string& signature, const std::string& detail);

void record(model::Trait trait);
void record(model::Measurement measurement);

/// A line for people about a check that passes, such as the figures behind it.
void remark(const std::string& detail);

/// Something that the check had to do without. Its pass then proves no known failure fixed.
void leave_out(const std::string& what);

/// A side finding. It reaches the parent at once, and so outlives a crash.
void note_fact(const std::string& name, const std::string& value);

/// A fact that is reported only if the check crashes or hangs, such as how far it had come.
void note_in_case_of_crash(const std::string& name, const std::string& value);

}  // namespace clgate::check
