#include "sequence/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace clgate::sequence {
namespace {

// With kLargestNumber, these keep every product from overflow.

constexpr Size kMostRows = Size{1} << 15;
constexpr Id kLargestId = 100000;

bool has_valid_pitches(const Layout& layout, const CommandSpec& command, Size most_rows) {
  const Layout full = layout.with_pitches(command.box());
  return full.row_pitch >= command.size && full.slice_pitch >= full.row_pitch * command.rows &&
         full.slice_pitch % full.row_pitch == 0 && full.row <= most_rows && full.slice <= most_rows;
}

/// Where the box would end if it took up whole rows, or whole slices.
Size padded_end_of(const Layout& layout, const CommandSpec& command) {
  const Layout full = layout.with_pitches(command.box());
  return std::max((full.row + command.rows) * full.row_pitch, (full.slice + command.slices) * full.slice_pitch);
}

bool is_allowed(Access access, const CommandSpec& command, bool writes) {
  if (is_kernel(command.op)) return kernel_may(access, writes);
  if (!can_block(command.op)) return true;
  return host_may(access, writes) && (command.mode != MapMode::read_write || host_may(access, false));
}

}  // namespace

bool overlap(const Extent& one, const Extent& other) {
  return one.root == other.root && one.origin < other.origin + other.size && other.origin < one.origin + one.size;
}

std::string_view Rules::objection(const CommandSpec& command) const {
  if (const auto objection = to_form(command); !objection.empty()) return objection;
  if (const auto objection = to_operands(command); !objection.empty()) return objection;
  const auto& left_out = capabilities_.left_out;
  return !left_out.empty() && is_left_out(features(command), left_out) ? "it uses a feature that is left out" : "";
}

std::string_view Rules::to_form(const CommandSpec& command) const {
  if (command.id <= last_id_ || command.id > kLargestId) return "its number is out of order or too large";
  if (command != tidied(command)) return "it has a field that means nothing to it";
  const Size most_rows = capabilities_.most_rows;
  Size largest = 0;
  for_each_field([&](const char*, auto field) { largest = std::max(largest, static_cast<Size>(field)); }, command);
  if (largest > kLargestNumber || command.rows * command.slices > most_rows || command.times > kLargestNumber ||
      command.misalignment >= kPageSize) {
    return "a number is too large";
  }
  if (command.queue >= queues_.size()) return "there is no such queue";
  if (is_of_whole(command.op) || command.op == Op::unmap) return "";
  if (command.size == 0 || command.rows == 0 || command.slices == 0) return "it is empty";
  if (!has_valid_pitches(command.at, command, most_rows) || !has_valid_pitches(command.other, command, most_rows))
    return "a pitch is invalid";
  if (has_host_memory(command) && command.other.end_of(command.box()) > capabilities_.largest_buffer) {
    return "it needs too much host memory";
  }
  const bool has_pixels = is_of_image(command.op) || storage_of(command.kind) == Storage::image;
  const Size bits =
      command.size | command.at.offset | command.other.offset | command.other.row_pitch | command.misalignment;
  if (has_pixels && bits % pixel_size(format_of(command)) != 0) return "it splits a pixel";
  if (command.host == HostMemory::read_only && is_read(command.op)) return "it writes to protected memory";
  if (command.host != HostMemory::heap && command.placement == Placement::use_host) return "it needs ordinary memory";
  if (!std::has_single_bit(command.period) || command.period > 128 ||
      (command.size | command.at.offset) % command.period != 0) {
    return "the fill does not suit its pattern";
  }
  return "";
}

std::string_view Rules::to_creation(const CommandSpec& command) const {
  if (!capabilities_.kinds.contains(command.kind)) return "the device lacks the kind of object";
  if (model::volume(command.box()) > capabilities_.largest_buffer) return "the buffer is too large";
  if (!has_box(command)) return "";
  const model::ObjectKindInfo image = row_of(command.kind);
  // A 3D image of one slice is invalid.
  const bool fits = command.size <= capabilities_.longest_side * pixel_size(command.format) &&
                    (image.has_rows || command.rows == 1) &&
                    (image.has_slices ? command.slices > 1 : command.slices == 1);
  return fits ? "" : "no such image can be made";
}

std::string_view Rules::to_kinds(const CommandSpec& command) const {
  const ObjectKind near = kind(command.buffer);
  if (command.op == Op::sub_buffer) return near == ObjectKind::buffer ? "" : "only a buffer has sub-buffers";
  if (!is_enqueued(command.op)) return "";
  if (!info_of(command.op, near) || (command.op == Op::migrate && !takes(near, command.migration)))
    return "it does not take this kind of object";
  if (command.op == Op::migrate && storage_of(near) == Storage::svm && !capabilities_.migrates_svm)
    return "the device cannot migrate SVM";
  if (command.other.slice_pitch != 0 && is_of_image(command.op) && !row_of(near).has_slices)
    return "a pitch is invalid";
  if (!buffers_.contains(command.source)) return "";
  // The slices of a 1D array are its rows to some drivers.
  if (command.op == Op::copy_image && command.slices > 1 && kind(command.source) != near)
    return "it copies several slices between images of two types";
  if (command.op == Op::copy_image && buffers_.at(command.source).format != format_of(command))
    return "the images differ in format";
  const Storage far = storage_of(kind(command.source));
  const bool suits = is_kernel(command.op) ? far != Storage::image : far == info_of(command.op, near)->source;
  return suits ? "" : "it does not take this kind of source";
}

Format Rules::format_of(const CommandSpec& command) const {
  const auto image = buffers_.find(command.op == Op::image_to_buffer ? command.source : command.buffer);
  return image == buffers_.end() ? command.format : image->second.format;
}

Layout Rules::placed(Id buffer, Layout layout) const {
  return storage_of(kind(buffer)) == Storage::image ? layout.with_pitches(buffers_.at(buffer).shape) : layout;
}

CommandSpec Rules::as_range(CommandSpec map) const {
  map.at = {placed(map.buffer, map.at).row_start(map.box(), 0)};
  return map;
}

std::string_view Rules::to_operands(const CommandSpec& command) const {
  if (command.op == Op::create) return to_creation(command);
  if (command.op == Op::unmap) return to_unmap(command);
  if (!buffers_.contains(command.buffer)) return "there is no such buffer";
  if (const auto objection = to_kinds(command); !objection.empty()) return objection;
  switch (command.op) {
    case Op::sub_buffer:
      if (extent(command.buffer).root != command.buffer) return "a sub-buffer cannot have sub-buffers";
      if (command.at.offset % capabilities_.sub_buffer_alignment != 0)
        return "the origin is misaligned for CL_DEVICE_MEM_BASE_ADDR_ALIGN";
      return command.at.end_of(command.box()) > extent(command.buffer).size ? "it is out of bounds" : "";
    case Op::map:
    case Op::map_image: return to_map(command);
    default:
      if (const auto objection = to_source(command); !objection.empty()) return objection;
      return to_use(command, command.buffer, command.at, !is_read(command.op));
  }
}

std::string_view Rules::to_use(const CommandSpec& command, Id buffer, const Layout& layout, bool writes) const {
  const auto [width, height, depth] = buffers_.at(buffer).shape;
  const bool is_outside = storage_of(kind(buffer)) == Storage::image
                              ? layout.offset + command.size > width || layout.row + command.rows > height ||
                                    layout.slice + command.slices > depth
                              : layout.end_of(command.box()) > extent(buffer).size;
  if (is_outside) return "it is out of bounds";
  if (!is_allowed(buffers_.at(buffer).access, command, writes)) return "the buffer's flags forbid it";
  // The host and the device need not be able to use shared USM at once, even to read it.
  const bool may_share = !writes && kind(buffer) != ObjectKind::usm_shared;
  return !is_map(command.op) && is_mapped(buffer, may_share) ? "the buffer or a relative is mapped" : "";
}

std::string_view Rules::to_source(const CommandSpec& command) const {
  if (!has_source(command.op)) return "";
  if (!buffers_.contains(command.source)) return "there is no such source";
  if (command.source != command.buffer) {
    if (overlap(extent(command.source), extent(command.buffer))) return "source and target share storage";
  } else if (has_box(command)) {
    return "source and target are one buffer";
  } else if (overlap({0, command.at.offset, command.size}, {0, command.other.offset, command.size}) &&
             !(command.op == Op::increment && command.at == command.other)) {
    return "source and target overlap";
  }
  return to_use(command, command.source, command.other, false);
}

std::string_view Rules::to_map(const CommandSpec& command) const {
  const Size offset = as_range(command).at.offset;
  for (const auto& [id, open] : mappings_) {
    if (extent(open.buffer).root != extent(command.buffer).root) continue;
    // Two mappings with one pointer could not be told apart when unmapping.
    if (open.buffer != command.buffer || open.at.offset == offset) return "the buffer or a relative is mapped";
    const bool both_read = open.mode == MapMode::read && command.mode == MapMode::read;
    if (!both_read && overlap({0, open.at.offset, open.size}, {0, offset, command.size})) {
      return "it overlaps a mapping";
    }
  }
  return to_use(command, command.buffer, command.at, command.mode != MapMode::read);
}

std::string_view Rules::to_unmap(const CommandSpec& command) const {
  const auto mapping = mappings_.find(command.buffer);
  if (mapping == mappings_.end()) return "there is no such mapping";
  const CommandSpec& map = mapping->second;
  if (command.at.end_of(command.box()) > map.size) return "it is out of bounds";
  const bool stores_part = map.mode == MapMode::write || map.mode == MapMode::read_write;
  return !stores_part && command.at.end_of(command.box()) != 0 ? "the mapping's mode decides what is stored" : "";
}

bool Rules::is_mapped(Id buffer, bool for_writing_only) const {
  return std::ranges::any_of(mappings_, [&](const auto& mapping) {
    const CommandSpec& map = mapping.second;
    return extent(map.buffer).root == extent(buffer).root && !(for_writing_only && map.mode == MapMode::read);
  });
}

void Rules::record(const CommandSpec& command) {
  last_id_ = command.id;
  for (const auto& [buffer, is_source] : {std::pair{command.buffer, false}, {command.source, true}}) {
    if (!is_kernel(command.op) || buffer == 0) continue;
    pointer_arguments_.erase({command.op, is_source});
    if (is_pointer(storage_of(kind(buffer)))) pointer_arguments_.emplace(command.op, is_source);
  }
  switch (command.op) {
    case Op::create:
      buffers_[command.id] = {{command.id, 0, model::volume(command.box())},
                              command.access,
                              command.kind,
                              command.box(),
                              command.placement == Placement::use_host && command.misalignment != 0,
                              command.format};
      break;
    case Op::sub_buffer:
      buffers_[command.id] = buffers_.at(command.buffer);
      buffers_[command.id].extent = {command.buffer, command.at.offset, command.size};
      break;
    case Op::release:
    case Op::free: buffers_.erase(command.buffer); break;
    case Op::map:
    case Op::map_image: mappings_[command.id] = as_range(command); break;
    case Op::unmap: mappings_.erase(command.buffer); break;
    default: break;
  }
}

bool Rules::admit(const CommandSpec& command) {
  if (!objection(command).empty()) return false;
  record(command);
  return true;
}

Features Rules::features(const CommandSpec& command) const {
  Features features = features_of(command, queues_.at(command.queue), format_of(command));
  if (command.op == Op::create) add_features_of(command.kind, features);
  if (command.op == Op::unmap && mappings_.contains(command.buffer))
    add_features_of(kind(mappings_.at(command.buffer).buffer), features);
  for (const auto& [buffer, is_source] : {std::pair{command.buffer, false}, {command.source, true}}) {
    if (!buffers_.contains(buffer)) continue;
    if (pointer_arguments_.contains({command.op, is_source}) && !is_pointer(storage_of(kind(buffer))))
      features.insert("buffer-after-pointer");
    add_features_of(extent(buffer).root != buffer ? ObjectKind::sub_buffer : kind(buffer), features);
    if (is_rect(command.op) && padded_end_of(is_source ? command.other : command.at, command) > extent(buffer).size)
      features.insert("padding-past-end");
    if (buffers_.at(buffer).on_unaligned_host) features.insert("on-unaligned-host");
  }
  if (!has_source(command.op) || !buffers_.contains(command.buffer) || !buffers_.contains(command.source))
    return features;
  if (extent(command.buffer).origin != extent(command.source).origin) features.insert("unequal-origins");
  if (command.op == Op::copy_image && kind(command.buffer) != kind(command.source)) features.insert("across-types");
  return features;
}

std::string objection_to(const Sequence& sequence, const Capabilities& capabilities) {
  const auto unsupported = [&](const Queue& queue) {
    return queue.device > (capabilities.devices > 1 ? 1U : 0U) || (queue.out_of_order && !capabilities.out_of_order);
  };
  if (sequence.queues.empty() || std::ranges::any_of(sequence.queues, unsupported)) {
    return "its queues do not suit the devices";
  }
  Rules rules(capabilities, sequence.queues);
  for (const CommandSpec& command : sequence.commands) {
    if (!rules.admit(command)) return fmt::format("command {}: {}", command.id, rules.objection(command));
  }
  return "";
}

Capabilities any_device() {
  Capabilities all{.devices = 2,
                   .sub_buffer_alignment = 1,
                   .largest_buffer = kLargestNumber,
                   .longest_side = 2 * kMostRows,
                   .most_rows = kMostRows,
                   .out_of_order = true,
                   .migrates_svm = true};
  for (std::size_t kind = 0; kind < names_of(ObjectKind{}).size(); ++kind)
    all.kinds.insert(static_cast<ObjectKind>(kind));
  return all;
}

}  // namespace clgate::sequence
