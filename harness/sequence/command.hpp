#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/command.hpp"
#include "model/layout.hpp"

namespace clgate::sequence {

using model::Access;
using model::HostMemory;
using model::Layout;
using model::MapMode;
using model::Migration;
using model::ObjectKind;
using model::Placement;
using model::Storage;

using Size = std::uint64_t;

/// A command's number, from 1. It also names what the command makes: its buffer, mapping, host memory, event and data.
using Id = std::uint32_t;

/// A step of a sequence: a call that makes or releases an object, or a command of the table in model/command.hpp.
/// In this folder a buffer is an object of any kind. The ops before `free` also act on SVM and USM, if OpenCL has a
/// call for that.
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
  migrate,
  free,  ///< clEnqueueSVMFree
  write_image,
  read_image,
  copy_image,
  fill_image,
  map_image,  ///< of a part of one row
  image_to_buffer,
  buffer_to_image
};
constexpr auto names_of(Op) {
  return std::array{"create",
                    "sub-buffer",
                    "release",
                    "write",
                    "read",
                    "copy",
                    "write-rect",
                    "read-rect",
                    "copy-rect",
                    "fill",
                    "map",
                    "unmap",
                    "stamp-kernel",
                    "increment-kernel",
                    "migrate",
                    "queued-free",
                    "write-image",
                    "read-image",
                    "copy-image",
                    "fill-image",
                    "map-image",
                    "image-to-buffer",
                    "buffer-to-image"};
}

/// The rows of the ops from `write` on.
inline constexpr auto kEnqueuedOps = [] {
  using C = model::Command;
  constexpr std::array kEnqueued{C::write,      C::read,       C::copy,      C::write_rect,      C::read_rect,
                                 C::copy_rect,  C::fill,       C::map,       C::unmap,           C::kernel,
                                 C::kernel,     C::migrate,    C::svm_free,  C::write_image,     C::read_image,
                                 C::copy_image, C::fill_image, C::map_image, C::image_to_buffer, C::buffer_to_image};
  std::array<model::CommandInfo, kEnqueued.size()> rows{};
  for (std::size_t index = 0; index < rows.size(); ++index) rows.at(index) = row_of(kEnqueued.at(index));
  return rows;
}();

/// The op's row in the table of commands, or null if it is not enqueued. For an op of several kinds, that of a buffer.
constexpr const model::CommandInfo* info_of(Op op) {
  if (op < Op::write) return nullptr;
  return &kEnqueuedOps.at(static_cast<std::size_t>(op) - static_cast<std::size_t>(Op::write));
}

/// The row of an enqueued op whose `buffer` is of this kind, if it takes the kind.
std::optional<model::CommandInfo> info_of(Op op, ObjectKind kind);

/// The ops that can stand for a row.
const std::vector<Op>& ops_of(const model::CommandInfo& row);

/// How a command is kept behind earlier ones that its queue does not order. Without their events it is by clFinish.
enum class Ordering { finish, wait_list, host_wait };
constexpr auto names_of(Ordering) { return std::array{"finish", "wait-list", "host-wait"}; }

/// The pixels of an image, whose channels are unsigned integers. There is one format for each size of pixel.
enum class Format { rgba8, r8, r16, rgba16, rgba32 };
constexpr auto names_of(Format) { return std::array{"rgba8", "r8", "r16", "rgba16", "rgba32"}; }
inline constexpr std::array<Size, 5> kPixelSizes{4, 1, 2, 8, 16};
constexpr Size pixel_size(Format format) { return kPixelSizes.at(static_cast<std::size_t>(format)); }

/// One OpenCL call with all its arguments, as plain data. Fields that mean nothing to its op keep their defaults.
struct CommandSpec {
  model::Triple box() const { return {size, rows, slices}; }

  Id id = 0;
  Op op = Op::create;
  Id buffer = 0;  ///< what it acts on: a sub-buffer's parent, a copy's target, and for unmap the map command
  Id source = 0;  ///< the buffer that a copy or an increment reads

  Size size = 0;  ///< bytes, or bytes a row, in an image too; for unmap, what the host first stores in the mapping
  Size rows = 1;
  Size slices = 1;
  Layout at;     ///< in `buffer`
  Layout other;  ///< in `source`, or in host memory

  ObjectKind kind = ObjectKind::buffer;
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
  Size extra_waits = 0;     ///< how many of the latest events join its wait list without need
  bool after_wait = false;  ///< the host first waits for all earlier commands
  Format format = Format::rgba8;

  /// How often it counts in the sequence's rate, though it runs once. With 0 it serves only the check of data.
  Size times = 1;

  bool operator==(const CommandSpec&) const = default;
};

/// Generated images have the first format, and no side that is longer than every device allows.
inline constexpr Size kPixelSize = pixel_size(Format{});
inline constexpr Size kLongestSide = 2048;

struct Queue {
  Id device = 0;  ///< 0 is the device under test, 1 its peer
  bool out_of_order = false;

  bool operator==(const Queue&) const = default;
};

struct Sequence {
  std::vector<Queue> queues{Queue{}};
  std::vector<CommandSpec> commands;

  bool operator==(const Sequence&) const = default;
};

/// All that generated sequences depend on, besides the seed.
struct Capabilities {
  int devices = 1;
  Size sub_buffer_alignment = 128;  ///< in bytes, and good for every device
  Size largest_buffer = Size{65} << 20;
  Size longest_side = kLongestSide;  ///< of an image, in pixels
  Size most_rows = 1024;             ///< of a box, through all its slices
  bool out_of_order = false;
  std::set<ObjectKind> kinds{ObjectKind::buffer};
  bool migrates_svm = false;
  std::set<std::string> left_out;  ///< from feature_names(); "fill+on-sub-buffer" leaves out commands that have both
};

inline constexpr Size kPageSize = 4096;

/// Calls `visit(name, member...)` for each field but id, op and times, with that member of each command.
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
  visit("kind", command.kind...);
  visit("format", command.format...);
  visit("placement", command.placement...);
  visit("access", command.access...);
  visit("host", command.host...);
  visit("misalignment", command.misalignment...);
  visit("period", command.period...);
  visit("mode", command.mode...);
  visit("migration", command.migration...);
  visit("queue", command.queue...);
  visit("after-wait", command.after_wait...);
  visit("non-blocking", command.non_blocking...);
  visit("gated", command.gated...);
  visit("ordering", command.ordering...);
  visit("extra-waits", command.extra_waits...);
  visit("event", command.event...);
}

constexpr bool is_enqueued(Op op) { return op >= Op::write; }
constexpr bool does(Op op, model::Action action) { return is_enqueued(op) && info_of(op)->action == action; }
constexpr bool is_rect(Op op) { return is_enqueued(op) && info_of(op)->rectangular; }
constexpr bool is_of_image(Op op) { return is_enqueued(op) && info_of(op)->object == Storage::image; }
constexpr bool is_map(Op op) { return does(op, model::Action::map); }
constexpr bool is_read(Op op) { return does(op, model::Action::read); }
constexpr bool is_write(Op op) { return does(op, model::Action::write); }
constexpr bool is_kernel(Op op) { return does(op, model::Action::kernel); }
constexpr bool has_source(Op op) { return does(op, model::Action::copy) || op == Op::increment; }
constexpr bool can_block(Op op) { return is_enqueued(op) && info_of(op)->can_block(); }

/// Whether it acts on all of its buffer, and so has no range.
constexpr bool is_of_whole(Op op) { return op == Op::release || op == Op::migrate || op == Op::free; }

/// Where `CommandSpec::at` and `CommandSpec::other` lie, for an op of an image.
Storage near_storage(Op op);
Storage far_storage(Op op);

/// The size of the pattern that a fill repeats, which in an image is a pixel.
constexpr Size period_of(const CommandSpec& fill, Format format) {
  return fill.op == Op::fill_image ? pixel_size(format) : fill.period;
}

/// Whether it has rows and slices.
bool has_box(const CommandSpec& command);

bool blocks(const CommandSpec& command);
bool has_host_memory(const CommandSpec& command);

/// The command with every field that means nothing to it put back to its default.
CommandSpec tidied(CommandSpec command);

/// How many devices the context needs.
std::size_t device_count(const std::vector<Queue>& queues);

}  // namespace clgate::sequence
