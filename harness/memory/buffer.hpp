#pragma once

#include "memory/object.hpp"

namespace clgate::memory {

struct BufferOptions {
  std::optional<Pattern> contents;  ///< by default a new pattern
  cl_mem_flags access = CL_MEM_READ_WRITE;
  bool unused = false;                        ///< no command is enqueued, so it is undefined unless it takes host data
  Bytes host;                                 ///< the check's own memory for the host pointer, which holds `contents`
  std::vector<cl_mem_properties> properties;  ///< with their closing 0
};
inline const BufferOptions kUnused{.unused = true};

class Buffer : public cl::Buffer, public Object {
 public:
  Buffer() = default;

  /// It gets its contents from a host pointer, or else from a command. Skips the check if that does not fit.
  Buffer(Placement placement, std::size_t bytes, const BufferOptions& options = {});

  Range whole() const { return {0, size}; }

  /// It shares the expected bytes with its parent.
  Buffer sub_buffer(Range range, cl_mem_flags flags = 0) const;

  Operand at(const Triple& origin) const override { return {get(), nullptr, {origin[0]}, kind}; }
  Part partner_for(const Region& region) const override;
  Launch pattern_kernel(const Region& region, Pattern pattern) const override;
  Launch copy_kernel(const Region& region, const cl::Buffer& target) const override;
  Launch touch_kernel() const override { return page_marker(*this, size); }
  std::size_t fill_width(const Region& region, Pattern pattern) const override;
};

/// Enqueues a kernel that writes a new pattern, and returns the pattern. The host spends no time on the bytes.
Pattern write_by_kernel(const Buffer& buffer, std::optional<Range> range = {});

std::vector<std::byte> read_back(const Buffer& buffer, std::optional<Range> range = {});

}  // namespace clgate::memory
