#pragma once

#include "device/buffer.hpp"
#include "device/pattern.hpp"
#include "device/session.hpp"

namespace clgate::device {

/// The bytes that one work-item of these kernels takes.
inline constexpr std::size_t kPatternBlock = 64;

/// A kernel with its arguments set. A pattern's position is the offset in the buffer.
struct Launch {
  void enqueue(const cl::CommandQueue& queue, const Events* wait = nullptr, cl::Event* event = nullptr) const {
    launch(queue, kernel, items, wait, event);
  }

  cl::Kernel kernel;
  std::size_t items = 0;
};

Launch pattern_writer(Session& session, const cl::Buffer& buffer, Range range, Pattern pattern);

/// Copies a range to the same place in `target`.
Launch range_copier(Session& session, const cl::Buffer& source, const cl::Buffer& target, Range range);

/// Whether a kernel finds `pattern` in the range. Blocks, and brings four bytes to the host.
bool kernel_sees(Session& session, const cl::Buffer& buffer, Range range, Pattern pattern);

/// Writes and reads a small buffer. Throws cl::Error.
void probe(const Session& session);

/// Whether probe() still succeeds.
bool responds(const Session& session);

}  // namespace clgate::device
