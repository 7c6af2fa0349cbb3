#include "support/range_commands.hpp"

#include "support/box.hpp"
#include "support/gate.hpp"

namespace clgate::suites {

testing::AssertionResult is_refused(const Invalid& invalid, RangeCommand command, const cl::Buffer& buffer,
                                    Range range) {
  const std::size_t offset = range.offset;
  const std::size_t size = range.size;
  const Triple origin{offset, 0, 0};
  const Triple row{size, 1, 1};
  const Triple zero{};
  const Buffer other = make_buffer(Placement::copy_host, size);
  std::vector<std::byte> host(size);
  const cl::CommandQueue& on = queue();
  return is_refused_unrun(invalid, [&](const Events* held) {
    switch (command) {
      case RangeCommand::read: on.enqueueReadBuffer(buffer, CL_FALSE, offset, size, host.data(), held); break;
      case RangeCommand::write: on.enqueueWriteBuffer(buffer, CL_FALSE, offset, size, host.data(), held); break;
      case RangeCommand::read_rect:
        on.enqueueReadBufferRect(buffer, CL_FALSE, origin, zero, row, 0, 0, 0, 0, host.data(), held);
        break;
      case RangeCommand::write_rect:
        on.enqueueWriteBufferRect(buffer, CL_FALSE, origin, zero, row, 0, 0, 0, 0, host.data(), held);
        break;
      case RangeCommand::fill: on.enqueueFillBuffer(buffer, cl_uchar{0}, offset, size, held); break;
      case RangeCommand::copy_from: on.enqueueCopyBuffer(buffer, other, offset, 0, size, held); break;
      case RangeCommand::copy_to: on.enqueueCopyBuffer(other, buffer, 0, offset, size, held); break;
      case RangeCommand::copy_rect_from:
        on.enqueueCopyBufferRect(buffer, other, origin, zero, row, 0, 0, 0, 0, held);
        break;
      case RangeCommand::copy_rect_to:
        on.enqueueCopyBufferRect(other, buffer, zero, origin, row, 0, 0, 0, 0, held);
        break;
      case RangeCommand::map: on.enqueueMapBuffer(buffer, CL_FALSE, CL_MAP_READ, offset, size, held); break;
    }
  });
}

}  // namespace clgate::suites
