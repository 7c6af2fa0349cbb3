#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "model/names.hpp"

namespace clgate::sequence {

using Size = std::uint64_t;

/// A command's number, from 1. It also names what the command makes: its buffer, mapping, host memory, event and data.
using Id = std::uint32_t;

enum class Op {
  create,
  sub_buffer,
  release,
  write,
  read,
  copy,
  write_rect,
  read_rect,
  copy_rect,
  fill,
  map,
  unmap,
  stamp,      ///< the kernel sequence_stamp
  increment,  ///< the kernel sequence_increment
  migrate
};
constexpr auto names_of(Op) {
  return std::array{"create",       "sub-buffer",       "release",   "write", "read", "copy",
                    "write-rect",   "read-rect",        "copy-rect", "fill",  "map",  "unmap",
                    "stamp-kernel", "increment-kernel", "migrate"};
}

enum class Placement { device, copy_host, alloc_host, alloc_copy_host, use_host };
constexpr auto names_of(Placement) {
  return std::array{"device", "copy-host-ptr", "alloc-host-ptr", "alloc-copy-host-ptr", "use-host-ptr"};
}

enum class Access { any, read_only, write_only, host_read_only, host_write_only, host_no_access };
constexpr auto names_of(Access) {
  return std::array{"any", "read-only", "write-only", "host-read-only", "host-write-only", "host-no-access"};
}

/// Pinned memory is a mapped ALLOC_HOST_PTR buffer. Protected pages cannot be written, so they are only ever a source.
enum class HostMemory { heap, pinned, protected_pages };
constexpr auto names_of(HostMemory) { return std::array{"heap", "pinned-memory", "protected-memory"}; }

enum class MapMode { read, write, read_write, invalidate };
constexpr auto names_of(MapMode) { return std::array{"for-reading", "for-writing", "for-both", "invalidating"}; }

enum class Migration { to_device, to_host, discarding };
constexpr auto names_of(Migration) { return std::array{"to-device", "to-host", "discarding"}; }

/// How a command is kept behind earlier ones that its queue does not order. Without their events it is by clFinish.
enum class Ordering { finish, wait_list, host_wait };
constexpr auto names_of(Ordering) { return std::array{"finish", "wait-list", "host-wait"}; }

/// Where a box of bytes lies, as the rect calls say it. A plain range has only an offset.
struct Layout {
  Size offset = 0;
  Size row = 0;
  Size slice = 0;
  Size row_pitch = 0;  ///< 0 is OpenCL's default, as for the next
  Size slice_pitch = 0;

  bool operator==(const Layout&) const = default;
};

/// One OpenCL call. Fields that mean nothing to its op keep their defaults.
struct Command {
  Id id = 0;
  Op op = Op::create;
  Id buffer = 0;  ///< what it acts on: a sub-buffer's parent, a copy's target, and for unmap the map command
  Id source = 0;  ///< the buffer that a copy or an increment reads

  Size size = 0;  ///< bytes, or bytes a row; for unmap, what the host first stores in the mapping
  Size rows = 1;
  Size slices = 1;
  Layout at;     ///< in `buffer`
  Layout other;  ///< in `source`, or in host memory

  Placement placement = Placement::device;
  Access access = Access::any;
  HostMemory host = HostMemory::heap;
  Size misalignment = 0;  ///< of the host pointer, from the start of a page
  Size period = 1;        ///< the size of a fill's pattern
  MapMode mode = MapMode::read;
  Migration migration = Migration::to_device;

  Id queue = 0;               ///< an index into Sequence::queues
  bool non_blocking = false;  ///< for reads, writes and maps; no other call can block
  bool event = false;
  bool gated = false;  ///< waits for a user event, which is set when the host next has to wait
  Ordering ordering = Ordering::finish;
  Size extra_waits = 0;  ///< how many of the latest events join its wait list without need

  bool operator==(const Command&) const = default;
};

struct Queue {
  Id device = 0;  ///< 0 is the device under test, 1 its peer
  bool out_of_order = false;

  bool operator==(const Queue&) const = default;
};

struct Sequence {
  std::vector<Queue> queues{Queue{}};
  std::vector<Command> commands;

  bool operator==(const Sequence&) const = default;
};

/// All that generated sequences depend on, besides the seed.
struct Capabilities {
  int devices = 1;
  Size sub_buffer_alignment = 128;  ///< in bytes, and good for every device
  Size largest_buffer = Size{65} << 20;
  bool out_of_order = false;
  std::set<std::string> left_out;  ///< from feature_names(); "fill+on-sub-buffer" leaves out commands that have both
};

inline constexpr Size kPageSize = 4096;

/// Calls `visit(name, member...)` for each field but id and op, with that member of each command.
template <class Visit, class... Commands>
void for_each_field(Visit visit, Commands&... command) {
  visit("buffer", command.buffer...);
  visit("source", command.source...);
  visit("slices", command.slices...);
  visit("rows", command.rows...);
  visit("size", command.size...);
  visit("offset", command.at.offset...);
  visit("row", command.at.row...);
  visit("slice", command.at.slice...);
  visit("slice-pitch", command.at.slice_pitch...);
  visit("row-pitch", command.at.row_pitch...);
  visit("other-offset", command.other.offset...);
  visit("other-row", command.other.row...);
  visit("other-slice", command.other.slice...);
  visit("other-slice-pitch", command.other.slice_pitch...);
  visit("other-row-pitch", command.other.row_pitch...);
  visit("placement", command.placement...);
  visit("access", command.access...);
  visit("host", command.host...);
  visit("misalignment", command.misalignment...);
  visit("period", command.period...);
  visit("mode", command.mode...);
  visit("migration", command.migration...);
  visit("queue", command.queue...);
  visit("non-blocking", command.non_blocking...);
  visit("gated", command.gated...);
  visit("ordering", command.ordering...);
  visit("extra-waits", command.extra_waits...);
  visit("event", command.event...);
}

constexpr bool is_rect(Op op) { return op == Op::write_rect || op == Op::read_rect || op == Op::copy_rect; }
constexpr bool is_read(Op op) { return op == Op::read || op == Op::read_rect; }
constexpr bool is_write(Op op) { return op == Op::write || op == Op::write_rect; }
constexpr bool is_kernel(Op op) { return op == Op::stamp || op == Op::increment; }
constexpr bool has_source(Op op) { return op == Op::copy || op == Op::copy_rect || op == Op::increment; }
constexpr bool can_block(Op op) { return is_read(op) || is_write(op) || op == Op::map; }
constexpr bool is_enqueued(Op op) { return op != Op::create && op != Op::sub_buffer && op != Op::release; }

bool blocks(const Command& command);
bool has_host_memory(const Command& command);

/// The command with every field that means nothing to it put back to its default.
Command tidied(Command command);

/// `layout` with default pitches spelled out for the command's box.
Layout with_pitches(Layout layout, const Command& command);

/// The offset of row `index` of the command's box, counting through all slices.
Size row_start(const Layout& layout, const Command& command, Size index);

/// The offset just past the box's last byte.
Size end_of(const Layout& layout, const Command& command);

/// How many devices the context needs.
std::size_t device_count(const std::vector<Queue>& queues);

}  // namespace clgate::sequence
