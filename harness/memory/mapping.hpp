#pragma once

#include "memory/buffer.hpp"

namespace clgate::memory {

/// A map of a region, undone at unmap() or at the end of its scope. For memory that needs no map, a marker stands in
/// for each of the two commands.
class Mapping {
 public:
  Mapping(const Object& object, MapMode mode, std::optional<Region> region = {},
          const Call& call = {.blocking = CL_TRUE});
  Mapping(Mapping&&) noexcept = default;
  ~Mapping();

  Bytes bytes() const { return bytes_; }

  /// The pitches of an image's map.
  const Layout& layout() const { return layout_; }

  /// Enqueues the unmap and does not wait. By default it goes on the queue of the map.
  void unmap() { unmap({queue_}); }
  void unmap(const Call& call);

 private:
  cl::CommandQueue queue_;  ///< null once this has been moved from
  ObjectKind kind_;
  cl::Memory object_;
  Layout layout_;
  Bytes bytes_;
};

/// Host memory that the driver may have pinned: an ALLOC_HOST_PTR buffer that stays mapped.
Mapping pinned_memory(std::size_t size);

}  // namespace clgate::memory
