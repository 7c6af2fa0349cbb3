// The layer that `capture` and `audit` load into a user's program.

#include <cstdlib>

#include "protocol/layer.hpp"
#include "uses.hpp"

namespace clgate::layer {
namespace {

Handler handler = pass_on;

}  // namespace

void set_up(cl_icd_dispatch& table) {
  if (const char* file = std::getenv(protocol::kCaptureVariable)) handler = set_up_capture(table, file);
  if (const char* folder = std::getenv(protocol::kAuditVariable)) handler = set_up_audit(table, folder);
}

cl_int run(Intercepted& c) { return handler(c); }

}  // namespace clgate::layer
