// How a process that used the driver ends. The parent judges the exit.

#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

CLGATE_CONTRACT(Process, ExitsCleanly, "A process can exit without releasing its context, queue and buffers",
                combine()) {
  // Never released, as in many applications.
  static auto* const left = new Session({session().device()});
  const Using in_left(*left);
  static const auto* const buffer = new Buffer(Placement::device, 64_KiB, kUnused);

  write_by(Command::write, *buffer, buffer->whole());
  write_by_kernel(*buffer);

  assert_that(is_intact(*buffer));
  assert_that(is_intact(*buffer, Command::map));
  queue().finish();
}

}  // namespace
}  // namespace clgate::suites
