#pragma once

// The words for memory that the checks and the random sequences share.
//
// Each enumeration has a table, `rows_of`, with its word in an id and its OpenCL flags, in the order in which checks go
// through it. `names_of` spells it in the text of a sequence, and so covers only the values that a sequence can hold.
// Those come first, from the plainest on, which is the order in which a sequence shrinks.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "model/names.hpp"

namespace clgate::model {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

template <class Enum>
struct Choice {
  Enum value;
  const char* word;
  std::uint64_t flags = 0;
  const char* flags_text = "0";  ///< the same in C
};

template <Tabled Enum>
constexpr std::uint64_t flags_of(Enum value) {
  return row_of(value).flags;
}

/// The value that has just these flags, or else the plainest.
template <Tabled Enum>
constexpr Enum with_flags(std::uint64_t flags) {
  for (const Choice<Enum>& row : rows_of(Enum{})) {
    if (row.flags == flags) return row.value;
  }
  return {};
}

/// The host pointer flags of a buffer or an image.
enum class Placement { device, copy_host, alloc_host, alloc_copy_host, use_host };
constexpr auto names_of(Placement) {
  return std::array{"device", "copy-host-ptr", "alloc-host-ptr", "alloc-copy-host-ptr", "use-host-ptr"};
}
constexpr auto rows_of(Placement) {
  return std::to_array<Choice<Placement>>({
      {Placement::device, "Default"},
      {Placement::alloc_host, "AllocHostPtr", 16, "CL_MEM_ALLOC_HOST_PTR"},
      {Placement::use_host, "UseHostPtr", 8, "CL_MEM_USE_HOST_PTR"},
      {Placement::copy_host, "CopyHostPtr", 32, "CL_MEM_COPY_HOST_PTR"},
      {Placement::alloc_copy_host, "AllocCopyHostPtr", 16 | 32, "CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR"},
  });
}

/// The placements that a driver may keep in different memory. The other two differ only in their first contents.
inline constexpr std::array kMainPlacements{Placement::device, Placement::alloc_host, Placement::use_host};

/// Whether the object takes its first contents from a host pointer.
constexpr bool takes_host_data(Placement placement) {
  return placement != Placement::device && placement != Placement::alloc_host;
}

/// What kernels and the host may do with an object.
enum class Access { any, read_only, write_only, host_read_only, host_write_only, host_no_access };
constexpr auto names_of(Access) {
  return std::array{"any", "read-only", "write-only", "host-read-only", "host-write-only", "host-no-access"};
}
constexpr auto rows_of(Access) {
  return std::to_array<Choice<Access>>({
      {Access::any, "Any"},
      {Access::host_write_only, "HostWriteOnly", 128, "CL_MEM_HOST_WRITE_ONLY"},
      {Access::host_read_only, "HostReadOnly", 256, "CL_MEM_HOST_READ_ONLY"},
      {Access::host_no_access, "HostNoAccess", 512, "CL_MEM_HOST_NO_ACCESS"},
      {Access::write_only, "WriteOnly", 2, "CL_MEM_WRITE_ONLY"},
      {Access::read_only, "ReadOnly", 4, "CL_MEM_READ_ONLY"},
  });
}

/// The driver must refuse a host command that its access flag forbids. A kernel that goes against it is undefined.
constexpr bool host_may(Access access, bool writes) {
  return access != Access::host_no_access && access != (writes ? Access::host_read_only : Access::host_write_only);
}
constexpr bool kernel_may(Access access, bool writes) {
  return access != (writes ? Access::read_only : Access::write_only);
}

/// The application's end of a transfer. Pinned memory is an ALLOC_HOST_PTR buffer that stays mapped. Read-only pages
/// and a file that is mapped read-only suit only a source, and untouched pages, which have never been used, only a
/// target.
enum class HostMemory { heap, pinned, read_only, stack, untouched, file };
constexpr auto names_of(HostMemory) { return std::array{"heap", "pinned-memory", "protected-memory"}; }
constexpr auto rows_of(HostMemory) {
  return std::to_array<Choice<HostMemory>>({
      {HostMemory::heap, "Heap"},
      {HostMemory::stack, "Stack"},
      {HostMemory::pinned, "Mapped"},
      {HostMemory::read_only, "ReadOnly"},
      {HostMemory::untouched, "Untouched"},
      {HostMemory::file, "File"},
  });
}

constexpr bool is_read_only(HostMemory kind) { return kind == HostMemory::read_only || kind == HostMemory::file; }

enum class MapMode { read, write, read_write, invalidate };
constexpr auto names_of(MapMode) { return std::array{"for-reading", "for-writing", "for-both", "invalidating"}; }
constexpr auto rows_of(MapMode) {
  return std::to_array<Choice<MapMode>>({
      {MapMode::read, "Read", 1, "CL_MAP_READ"},
      {MapMode::write, "Write", 2, "CL_MAP_WRITE"},
      {MapMode::read_write, "ReadWrite", 1 | 2, "CL_MAP_READ | CL_MAP_WRITE"},
      {MapMode::invalidate, "Invalidate", 4, "CL_MAP_WRITE_INVALIDATE_REGION"},
  });
}

enum class Migration { to_device, to_host, discarding, discarding_to_host };
constexpr auto names_of(Migration) { return std::array{"to-device", "to-host", "discarding"}; }
constexpr auto rows_of(Migration) {
  return std::to_array<Choice<Migration>>({
      {Migration::to_device, "ToDevice"},
      {Migration::to_host, "ToHost", 1, "CL_MIGRATE_MEM_OBJECT_HOST"},
      {Migration::discarding, "ToDeviceUndefined", 2, "CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED"},
      {Migration::discarding_to_host, "ToHostUndefined", 1 | 2,
       "CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED"},
  });
}

}  // namespace clgate::model
