#include "os/heap.hpp"

#include <malloc.h>

namespace clgate::os {

void trim_heap() { ::malloc_trim(0); }

std::uint64_t heap_in_use() {
  const auto heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

}  // namespace clgate::os
