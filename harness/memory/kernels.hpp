#pragma once

// Kernels with their arguments set, in the current session.

#include "memory/words.hpp"

namespace clgate::memory {

/// The bytes that one work-item of pattern_writer() and range_copier() takes.
inline constexpr std::size_t kPatternBlock = 64;

struct Launch {
  /// Enqueues at least `items` work-items, so the kernel must guard its range.
  void enqueue(const cl::CommandQueue& on = queue(), const Events* wait = nullptr, cl::Event* event = nullptr) const;

  /// The global size and the size of a work-group.
  std::array<std::size_t, 2> work_sizes(const cl::CommandQueue& on) const;

  cl::Kernel kernel;
  std::size_t items = 0;
  /// 0 stands for 64, or less if the kernel needs that. The driver never chooses, since PoCL compiles anew for each
  /// size.
  std::size_t group = 0;
  cl::Buffer owned;  ///< an argument that nothing else keeps until the enqueue
};

Launch launch_of(const cl::Kernel& kernel, std::size_t items, const auto&... arguments) {
  Launch launch{kernel, items};
  cl_uint index = 0;
  (launch.kernel.setArg(index++, arguments), ...);
  return launch;
}

/// A kernel of kernels/<file>.cl.
Launch launch_of(const char* file, const char* name, std::size_t items, const auto&... arguments) {
  return launch_of(session().kernel(file, name), items, arguments...);
}

/// A pattern's position is the offset in the buffer.
Launch pattern_writer(const cl::Buffer& buffer, Range range, Pattern pattern);

/// Copies a range to the same place in `target`.
Launch range_copier(const cl::Buffer& source, const cl::Buffer& target, Range range);

/// Writes `mark` to the first word of each 4 KiB.
Launch page_marker(const cl::Buffer& buffer, std::size_t size, cl_uint mark = 1);

/// Whether a kernel finds `pattern` in the range. Blocks, and brings four bytes to the host.
Assertion kernel_sees(const cl::Buffer& buffer, Range range, Pattern pattern);

}  // namespace clgate::memory
