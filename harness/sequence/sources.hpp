#pragma once

#include <cstddef>
#include <string_view>

namespace clgate::sequence {

/// Kernels run one work-item a byte, in groups of this size. It is fixed because some drivers compile anew for each.
inline constexpr std::size_t kWorkGroupSize = 64;

constexpr std::size_t work_items_for(std::size_t bytes) {
  return (bytes + kWorkGroupSize - 1) / kWorkGroupSize * kWorkGroupSize;
}

/// The text of kernels/sequence.cl.
std::string_view kernel_source();

/// The C functions that every reproducer starts with.
std::string_view reproducer_support();

}  // namespace clgate::sequence
