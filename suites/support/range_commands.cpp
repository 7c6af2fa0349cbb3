#include "support/range_commands.hpp"

#include "support/box.hpp"
#include "support/calls.hpp"

namespace clgate::suites {

void run_on(RangeCommand command, const cl::Buffer& buffer, Range range) {
  const auto [offset, size] = range;
  const Triple origin{offset, 0, 0};
  const Triple row{size, 1, 1};
  const Triple zero{};
  const Buffer other = make_buffer(Placement::copy_host, size);
  std::vector<std::byte> host(size);
  const Drained queue;
  switch (command) {
    case RangeCommand::read: queue.enqueueReadBuffer(buffer, CL_TRUE, offset, size, host.data()); break;
    case RangeCommand::write: queue.enqueueWriteBuffer(buffer, CL_TRUE, offset, size, host.data()); break;
    case RangeCommand::read_rect:
      queue.enqueueReadBufferRect(buffer, CL_TRUE, origin, zero, row, 0, 0, 0, 0, host.data());
      break;
    case RangeCommand::write_rect:
      queue.enqueueWriteBufferRect(buffer, CL_TRUE, origin, zero, row, 0, 0, 0, 0, host.data());
      break;
    case RangeCommand::fill: queue.enqueueFillBuffer(buffer, cl_uchar{0}, offset, size); break;
    case RangeCommand::copy_from: queue.enqueueCopyBuffer(buffer, other, offset, 0, size); break;
    case RangeCommand::copy_to: queue.enqueueCopyBuffer(other, buffer, 0, offset, size); break;
    case RangeCommand::copy_rect_from: queue.enqueueCopyBufferRect(buffer, other, origin, zero, row, 0, 0, 0, 0); break;
    case RangeCommand::copy_rect_to: queue.enqueueCopyBufferRect(other, buffer, zero, origin, row, 0, 0, 0, 0); break;
    case RangeCommand::map: Mapping(queue, buffer, CL_MAP_READ, range).unmap(); break;
  }
}

}  // namespace clgate::suites
