#pragma once

// What must be true of any object and any command, each written once.

#include "memory/routes.hpp"

namespace clgate::memory {

/// Whether the reader finds the expected bytes in the region.
Finding shows(const Object& object, const Reader& reader, const Region& region, Sync sync = Sync::blocking,
              const HostPlace& place = {}, std::optional<Range> changed = {});

/// The same for the whole object, by default with its plain read. If the last command was to change only `changed`,
/// damage elsewhere is named so.
Finding is_intact(const Object& object, const std::optional<Reader>& reader = {}, std::optional<Range> changed = {});

/// A writer and a reader of different kinds, since errors that are the same both ways cancel.
struct RoundTrip {
  Writer writer;
  Reader reader;
  std::string name = writer.name + "_" + reader.name;
};

/// Every writer and every reader of a buffer.
std::vector<RoundTrip> round_trips();

/// Writes new data to the range and reads it back. The rest of the buffer is then compared too.
Finding arrives(const Buffer& buffer, const RoundTrip& trip, Range range, Sync sync = Sync::blocking,
                const HostPlace& place = {});

/// Whether a map of a USE_HOST_PTR object returns the region's place in the application's memory, made current.
Finding maps_user_memory(const Object& object, const Region& region);

/// Whether a kernel's writes to the start of the buffer show where the last map was, with no new map.
bool maps_in_place(const Buffer& buffer, std::size_t size);

inline constexpr std::array kHostAccessFlags{Access::host_write_only, Access::host_read_only, Access::host_no_access};
inline constexpr std::array kAccessFlags{Access::host_write_only, Access::host_read_only, Access::host_no_access,
                                         Access::write_only, Access::read_only};

/// Whether the command is refused if the access flag forbids it, and works if not.
Finding obeys(Access access, const Writer& writer, const Buffer& buffer, Range range);
Finding obeys(Access access, const Reader& reader, const Buffer& buffer);

/// Spells out the default, CL_MEM_READ_WRITE, which a query may or may not report if it was left out.
cl_mem_flags with_kernel_access(Access access);

/// Ends the check unless the buffer's queries give its size, its host memory and these.
void assert_queries(const Buffer& buffer, cl_mem_flags flags, cl_mem parent = nullptr, std::size_t offset = 0);

/// A command that names a range of a buffer, at one of its ends.
struct RangeUse {
  RangeUse(Command by, bool as_target);

  /// All that the table has.
  static std::vector<RangeUse> all();

  /// Enqueues it. The other end is `other` or `host`, from its start; a fill repeats the first byte of `host`.
  Operand enqueue(const cl::Buffer& buffer, Range range, const cl::Buffer& other, Bytes host, const Call& call) const;

  Command command;
  bool writes;
  std::string name;
};

inline constexpr Invalid kBeyondEnd{"a range beyond the end of its buffer", CL_INVALID_VALUE};

/// Whether the command is refused. The range need not be valid, and the other end is always large enough.
Finding is_refused(const Invalid& invalid, const RangeUse& use, const cl::Buffer& buffer, Range range);

}  // namespace clgate::memory
