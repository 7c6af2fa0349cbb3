// How fast data moves between the host and the device.

#include "support/sweep.hpp"

namespace clgate::suites {
namespace {

auto readback_rates() {
  TransferCases cases = transfer_cases(large_sizes());
  for (std::size_t index = 0; index < cases.params.size(); ++index) {
    const auto [side, size, wait] = cases.params[index];
    const bool is_headline =
        side <= HostSide::pageable && wait == Wait::blocking && profile_of_size(size) == Profile::standard;
    if (is_headline) cases.labels[index].profile = Profile::quick;
  }
  return cases;
}

CLGATE_RATE(Readback, LatencyHolds, "A small read takes no longer than it did", transfer_cases(small_sizes())) {
  record_transfer(Operation::read, GetParam(), timed_read);
}

CLGATE_RATE(Readback, RateHolds, "The device-to-host rate is what it was", readback_rates()) {
  record_transfer(Operation::read, GetParam(), timed_read);
}

CLGATE_RATE(Upload, LatencyHolds, "A small write takes no longer than it did", transfer_cases(small_sizes())) {
  record_transfer(Operation::write, GetParam(), timed_write);
}

CLGATE_RATE(Upload, RateHolds, "The host-to-device rate is what it was", transfer_cases(large_sizes())) {
  record_transfer(Operation::write, GetParam(), timed_write);
}

}  // namespace
}  // namespace clgate::suites
