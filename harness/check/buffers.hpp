#pragma once

// Everyday steps on the worker's own session and queue.

#include <vector>

#include "device/buffer.hpp"
#include "device/pattern.hpp"

namespace clgate::check {

/// A buffer that holds `contents`, from its host pointer or else from a kernel. Skips if it does not fit.
device::Buffer make_buffer(device::Placement placement, std::size_t size, device::Pattern contents);
device::Buffer make_buffer(device::Placement placement, std::size_t size);

/// Enqueues a kernel that writes a new pattern, and returns the pattern.
device::Pattern write_by_kernel(const cl::Buffer& buffer, device::Range range);
device::Pattern write_by_kernel(const device::Buffer& buffer);

device::Mapping map(const device::Buffer& buffer, cl_map_flags flags);

std::vector<std::byte> read_back(const cl::Buffer& buffer, device::Range range);

/// What a kernel sees in the range: it copies it to a new buffer, which is read.
std::vector<std::byte> read_by_kernel(const cl::Buffer& buffer, device::Range range);

}  // namespace clgate::check
