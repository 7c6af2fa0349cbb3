#pragma once

// What must be true of any object and any command, each written once.

#include "memory/routes.hpp"

namespace clgate::memory {

/// Whether the reader finds the expected bytes in the region.
Assertion shows(const Object& object, const Reader& reader, const Region& region, Sync sync = Sync::blocking,
                const HostPlace& place = {}, std::optional<Range> changed = {});

/// The same for the whole object, by default with its plain read. If the last command was to change only `changed`,
/// damage elsewhere is named so.
Assertion is_intact(const Object& object, const std::optional<Reader>& reader = {}, std::optional<Range> changed = {});

/// A writer and a reader of different kinds, since errors that are the same both ways cancel.
struct RoundTrip {
  Writer writer;
  Reader reader;
  std::string name = writer.name + "_" + reader.name;
};

/// Every writer and every reader of a buffer.
std::vector<RoundTrip> round_trips();

/// Writes new data to the range and reads it back. The rest of the buffer is then compared too.
Assertion arrives(const Buffer& buffer, const RoundTrip& trip, Range range, Sync sync = Sync::blocking,
                  const HostPlace& place = {});

/// Whether a map of a USE_HOST_PTR object returns the region's place in the application's memory, made current.
Assertion maps_user_memory(const Object& object, const Region& region);

/// Whether a kernel's writes to the start of the object, up to a whole row, show where the last map was, with no new
/// map.
bool maps_in_place(const Object& object, std::size_t size);

/// Has a kernel of kernels/indirect.cl swap the bytes of a linear object with those of a new buffer, and looks at that
/// buffer. `pass` gives the kernel its way to the object.
Assertion kernel_swaps(const Object& object, const char* kernel, const std::function<void(const cl::Kernel&)>& pass);

/// The same through the object's address in a table, which is declared with this execution info unless that is 0.
Assertion kernel_swaps_through(const Object& object, cl_ulong address, cl_kernel_exec_info declaration);

inline constexpr std::array kHostAccessFlags{Access::host_write_only, Access::host_read_only, Access::host_no_access};
inline constexpr std::array kAccessFlags{Access::host_write_only, Access::host_read_only, Access::host_no_access,
                                         Access::write_only, Access::read_only};

/// Whether the command is refused if the access flag forbids it, and works if not.
Assertion obeys(Access access, const Writer& writer, const Buffer& buffer, Range range);
Assertion obeys(Access access, const Reader& reader, const Buffer& buffer);

/// Spells out the default, CL_MEM_READ_WRITE, which a query may or may not report if it was left out.
cl_mem_flags with_kernel_access(Access access);

/// A command that names a range of a buffer or a region of an image, at one of its ends.
struct RangeUse {
  RangeUse(Command by, bool as_target);

  /// All that the table has.
  static std::vector<RangeUse> all(Storage object = Storage::buffer);

  /// Enqueues one of a buffer. The other end is `other` or `host`, from its start; a fill repeats the first byte of
  /// `host`.
  Operand enqueue(const cl::Buffer& buffer, Range range, const cl::Buffer& other, Bytes host, const Call& call) const;

  Command command;
  bool writes;
  std::string name;
};

inline constexpr Invalid kBeyondEnd{"a range beyond the end of its buffer", CL_INVALID_VALUE};

/// Whether the command is refused. The range need not be valid, and the other end is always large enough.
Assertion is_refused(const Invalid& invalid, const RangeUse& use, const cl::Buffer& buffer, Range range);

}  // namespace clgate::memory
