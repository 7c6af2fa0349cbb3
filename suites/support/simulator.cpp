#include "support/simulator.hpp"

#include "check/context.hpp"
#include "protocol/sequence_job.hpp"

namespace clgate::suites {

// Known by name and not by its speed: a real driver that has become very slow must be measured, and fail.
void require_hardware_speed() {
  check::require(check::job().device.platform != protocol::kSimulator, "a simulator runs kernels too slowly for this size");
}

}  // namespace clgate::suites
