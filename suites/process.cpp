// How a process that used the driver ends. The parent judges the exit.

#include "check/check.hpp"

namespace clgate::suites {
namespace {

CLGATE_CONTRACT(Process, ExitsCleanly, "A process can exit without releasing its context, queue and buffers",
                combine()) {
  // Never released, as in many applications.
  static auto* const left = new Session({session().device()});
  static const auto* const buffer = new Buffer(create_buffer(*left, Placement::device, 64_KiB, {}));
  const Pattern written = next_pattern();
  std::vector<std::byte> bytes(buffer->size);

  left->queue().enqueueWriteBuffer(*buffer, CL_TRUE, 0, bytes.size(), bytes.data());
  pattern_writer(*left, *buffer, buffer->whole(), written).enqueue(left->queue());
  left->queue().enqueueReadBuffer(*buffer, CL_TRUE, 0, bytes.size(), bytes.data());
  EXPECT_TRUE(holds(Mapping(left->queue(), *buffer, CL_MAP_READ, buffer->whole()).bytes(), written));
  left->queue().finish();

  EXPECT_TRUE(holds(bytes, written));
}

}  // namespace
}  // namespace clgate::suites
