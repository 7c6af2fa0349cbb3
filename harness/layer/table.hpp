#pragma once

#include <sys/mman.h>

#include <map>
#include <memory_resource>

#include "layer/intercepted.hpp"

namespace clgate::layer {

class MappedPages : public std::pmr::memory_resource {
  void* do_allocate(size_t size, size_t /*alignment*/) override {
    void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return pages;
  }
  void do_deallocate(void* pages, size_t size, size_t /*alignment*/) override { ::munmap(pages, size); }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

// What the layer knows of handles. An entry stays until the driver uses its handle again, so on the heap it would be a
// leak, which the checks would find. It takes its memory from pages of its own.
template <typename Handle, typename Value>
class Table : private std::pmr::monotonic_buffer_resource, public std::pmr::map<Handle, Value> {
 public:
  Table() : monotonic_buffer_resource(1 << 16, &immortal<MappedPages>()), std::pmr::map<Handle, Value>(this) {}
};

}  // namespace clgate::layer
