#pragma once

// Working memory with undefined contents. Large blocks are kept from check to check, since the first touch of their
// pages costs more than the transfers do. A block is free again when its last pointer goes.

#include <memory>

#include "check/check.hpp"

namespace clgate::suites {

std::shared_ptr<std::byte> scratch_memory(std::size_t size);

/// At least `size` bytes.
std::shared_ptr<cl::Buffer> scratch_buffer(std::size_t size);

/// For the memory behind CL_MEM_USE_HOST_PTR, which must live until the driver destroys the object.
void keep_until_destroyed(cl::Memory& object, std::shared_ptr<void> memory);

}  // namespace clgate::suites
