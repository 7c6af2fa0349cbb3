#include "check/context.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/running.hpp"
#include "device/discovery.hpp"
#include "host/memory_counters.hpp"
#include "model/text.hpp"
#include "os/limits.hpp"
#include "os/system.hpp"
#include "protocol/sequence_job.hpp"

namespace clgate::check {
namespace {

using model::Outcome;

constexpr std::size_t kLongestDetail = 2000;

Running* the_running = nullptr;
const Using* innermost_using = nullptr;

void require_free(std::uint64_t needed, std::uint64_t free, const char* where) {
  constexpr std::uint64_t kReserve = 128_MiB;
  if (needed > 0 && needed + kReserve > free) {
    hindered(fmt::format("too little free {}\nit needs {} MiB, and {} MiB is free", where, (needed + kReserve) >> 20,
                         free >> 20));
  }
}

}  // namespace

Running::Running(protocol::Job given, std::function<void(const protocol::Message&)> sender)
    : job(std::move(given)), send(std::move(sender)) {
  the_running = this;
}

Running::~Running() {
  for (const auto& clean_up : clean_ups) clean_up();
  if (session) clFinish(session->queue()());
  the_running = nullptr;
}

Running& Running::current() { return *the_running; }

void conclude_with(model::Observation ending) {
  model::Observation& recorded = the_running->check.observation;
  if (recorded.outcome != Outcome::completed) return;
  ending.detail = model::clean_text(ending.detail.substr(0, kLongestDetail));
  ending.trait = recorded.trait;
  ending.measurement = recorded.measurement;
  ending.facts = recorded.facts;
  ending.left_out = recorded.left_out;
  if (!ending.not_run) ending.met = recorded.met;
  recorded = std::move(ending);
}

void stop(const model::Observation& ending) { throw model::Observation(ending); }

const protocol::Job& job() { return the_running->job; }

device::Session& session() {
  if (innermost_using != nullptr) return innermost_using->session;
  if (!the_running->session) the_running->session.emplace(std::vector{device::find_device(job().device)});
  return *the_running->session;
}

const cl::CommandQueue& queue() { return innermost_using != nullptr ? innermost_using->queue : session().queue(); }

Using::Using(device::Session& other, cl::CommandQueue on)
    : session(other), queue(std::move(on)), outer_(std::exchange(innermost_using, this)) {}

Using::~Using() { innermost_using = outer_; }

void at_end_of_worker(std::function<void()> clean_up) { the_running->clean_ups.push_back(std::move(clean_up)); }

device::Session& pair_session() {
  require(job().peer.has_value(), "the platform has only one device");
  add_feature(sequence::kSecondDevice);
  meet({});
  if (!the_running->pair_session)
    the_running->pair_session.emplace(std::vector{session().device(), device::find_device(*job().peer)});
  return *the_running->pair_session;
}

std::uint32_t seed() { return the_running->check.seed; }

model::Pattern next_pattern() { return {seed(), the_running->check.patterns_taken++}; }

void require(bool supported, const std::string& reason) {
  if (!supported) stop({Outcome::unsupported, reason});
}

void require_of_host(bool given, const std::string& reason) {
  if (!given) stop({.outcome = Outcome::unsupported, .detail = reason, .external = true});
}

// A simulator is known by its name and not by its speed, since a real driver that has become very slow must fail.
void require_hardware_speed() {
  require(job().device.platform != protocol::kSimulator, "a simulator runs kernels too slowly for this size");
}

std::optional<std::uint64_t> free_device_memory() {
  if (job().device.unified_memory) return std::nullopt;
  const auto free = host::free_device_memory(job().device.pci_address);
  return free ? free : device::amd_free_memory(session().device(), session().capabilities());
}

void require_memory(std::uint64_t largest_buffer, std::uint64_t on_device, std::uint64_t on_host) {
  const device::Capabilities& capabilities = session().capabilities();
  // The specification allows no device less. Skipping every check for such limits would leave the run green.
  if (std::min(capabilities.largest_buffer, capabilities.global_memory) < 1_MiB) {
    fail("impossible memory limits",
         fmt::format(
             "CL_DEVICE_MAX_MEM_ALLOC_SIZE is {} and CL_DEVICE_GLOBAL_MEM_SIZE is {}; neither may be under 1 MiB",
             capabilities.largest_buffer, capabilities.global_memory));
  }
  // The limits of a device that shares the host's memory follow how much of that there is.
  if (largest_buffer > capabilities.largest_buffer || on_device > capabilities.global_memory)
    stop({.outcome = Outcome::unsupported,
          .detail = "the size is beyond the device's limits",
          .external = job().device.unified_memory});
  // Finding out how much memory is free takes longer than a small check does.
  if (on_device + on_host < 16_MiB) return;
  if (const auto free = free_device_memory()) require_free(on_device, *free, "device memory");
  const bool own_memory = !job().device.unified_memory && !job().device.pci_address.empty();
  require_free(on_host + (own_memory ? 0 : on_device), os::available_memory(), "host memory");
  if (const auto left = os::address_space_left())
    require_free(on_host + on_device, *left, "address space, under the limit of ulimit -v or -d");
}

void require_spare_memory(std::uint64_t size) {
  const bool is_spare = free_device_memory().value_or(os::available_memory()) > 2 * size && !os::address_space_left();
  require_of_host(
      is_spare || size > session().capabilities().largest_buffer || job().selection.profile == Profile::deep,
      "too little memory is free to spare a buffer of gigabytes");
  require_memory(size, size, 0);
}

void inconclusive(const std::string& reason) { stop({Outcome::inconclusive, reason}); }

void hindered(const std::string& reason) {
  stop({.outcome = Outcome::inconclusive, .detail = reason, .external = true});
}

void start_again_in_fresh_worker() {
  if (!the_running->report_now || job().checks.front() == the_running->check.id) return;
  the_running->send({.retired = true});
  std::_Exit(EXIT_SUCCESS);
}

void doubt(const std::string& reason) { the_running->check.doubt = reason; }

void fail(const std::string& signature, const std::string& detail, std::size_t claim) {
  stop({.outcome = Outcome::violated, .detail = detail, .signature = signature, .recorded_step = claim});
}

void suspect(const std::string& signature, const std::string& detail) {
  stop({.outcome = Outcome::violated, .detail = detail, .signature = signature, .suspect = true});
}

void record(model::Trait trait) { the_running->check.observation.trait = std::move(trait); }

void record(model::Measurement measurement) { the_running->check.observation.measurement = std::move(measurement); }

void remark(const std::string& detail) {
  if (the_running->check.observation.outcome == Outcome::completed) the_running->check.observation.detail = detail;
}

void leave_out(const std::string& what) { the_running->check.observation.left_out.push_back(what); }

void note_fact(const std::string& name, const std::string& value) {
  the_running->check.observation.facts[name] = value;
  note_in_case_of_crash(name, value);
}

void note_in_case_of_crash(const std::string& name, const std::string& value) {
  the_running->send({.facts = {{name, value}}});
}

}  // namespace clgate::check
