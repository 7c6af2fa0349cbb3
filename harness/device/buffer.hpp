#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "device/opencl.hpp"
#include "device/pattern.hpp"
#include "device/session.hpp"

namespace clgate::device {

/// The host pointer flags of a buffer.
enum class Placement { device, alloc_host, use_host, copy_host, alloc_copy_host };
constexpr auto names_of(Placement) {
  return std::array{"Default", "AllocHostPtr", "UseHostPtr", "CopyHostPtr", "AllocCopyHostPtr"};
}

inline constexpr std::array kPlacements{Placement::device, Placement::alloc_host, Placement::use_host,
                                        Placement::copy_host, Placement::alloc_copy_host};

cl_mem_flags flags_of(Placement placement);

/// Whether the buffer takes its first contents from a host pointer.
bool takes_host_data(Placement placement);

/// Bytes of a buffer.
struct Range {
  std::size_t offset = 0;
  std::size_t size = 0;

  std::size_t end() const { return offset + size; }
};

struct Buffer : cl::Buffer {
  Range whole() const { return {0, size}; }

  std::size_t size = 0;
  Bytes host;  ///< the user's memory of a USE_HOST_PTR buffer, which lives until the driver destroys the buffer
};

/// Enqueues nothing. The buffer holds `initial` if its placement takes host data, and else is undefined.
Buffer create_buffer(const Session& session, Placement placement, std::size_t size, Pattern initial,
                     cl_mem_flags access = CL_MEM_READ_WRITE);

/// A blocking map, undone at unmap() or at the end of its scope.
class Mapping {
 public:
  Mapping(const cl::CommandQueue& queue, const cl::Buffer& buffer, cl_map_flags flags, Range range,
          cl_bool blocking = CL_TRUE, const Events* wait = nullptr, cl::Event* event = nullptr);
  Mapping(Mapping&& other) noexcept;
  ~Mapping();

  Bytes bytes() const { return bytes_; }

  /// Only enqueues.
  void unmap(const Events* wait = nullptr, cl::Event* event = nullptr);

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  Bytes bytes_;
};

/// Host memory that the driver may have pinned: an ALLOC_HOST_PTR buffer that stays mapped.
Mapping pinned_memory(const Session& session, std::size_t size);

}  // namespace clgate::device
