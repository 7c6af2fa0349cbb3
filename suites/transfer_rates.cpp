// How fast data moves between the host and the device.

#include "memory/suite.hpp"
#include "memory/sweep.hpp"

namespace clgate::suites {
namespace {

auto readback_rates() {
  return transfer_cases(large_sizes()).profiles([](HostSide side, std::size_t size, Blocking blocking) {
    const bool is_headline =
        side <= HostSide::pageable && blocking == Blocking::yes && profile_of_size(size) == Profile::standard;
    return is_headline ? Profile::quick : profile_of_transfer(side, size, blocking);
  });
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
