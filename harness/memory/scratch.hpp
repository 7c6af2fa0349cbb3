#pragma once

// Working memory with undefined contents. Large blocks are kept from check to check, since the first touch of their
// pages costs more than the transfers do. A block is free again when its last pointer goes.

#include <memory>

#include "memory/buffer.hpp"

namespace clgate::memory {

std::shared_ptr<std::byte> scratch_memory(std::size_t size);

/// At least `size` bytes.
std::shared_ptr<Buffer> scratch_buffer(std::size_t size);

}  // namespace clgate::memory
