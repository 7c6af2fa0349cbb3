#include "os/heap.hpp"

#include <malloc.h>

#include <cstdlib>
#include <vector>

#ifdef __SANITIZE_ADDRESS__
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace clgate::os {

void trim_heap() { ::malloc_trim(0); }

void warm_heap(std::uint64_t bytes) {
  ::mallopt(M_MMAP_THRESHOLD, kLargestOnHeap);
  ::mallopt(M_TRIM_THRESHOLD, -1);
  // Small blocks fill the holes first, and a vector writes to all of its pages.
  constexpr std::size_t kBlock = 64 << 10;
  const std::vector<std::vector<char>> blocks(bytes / kBlock, std::vector<char>(kBlock));
}

std::uint64_t heap_in_use() {
#ifdef __SANITIZE_ADDRESS__
  return __sanitizer_get_current_allocated_bytes();
#elif __GLIBC_PREREQ(2, 33)
  const auto heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
#else
  const auto heap = ::mallinfo();  // its counts wrap at 4 GiB, which is a worker's usual limit
  return std::uint64_t{static_cast<unsigned>(heap.uordblks)} + static_cast<unsigned>(heap.hblkhd);
#endif
}

bool heap_is_counted() {
  constexpr std::size_t kSize = 16 << 20;  // far more than other threads free meanwhile
  const std::uint64_t before = heap_in_use();
  void* volatile block = std::malloc(kSize);
  const bool is_counted = heap_in_use() > before + kSize / 2;
  std::free(block);
  return is_counted;
}

}  // namespace clgate::os
