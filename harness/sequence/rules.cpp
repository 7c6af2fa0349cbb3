#include "sequence/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace clgate::sequence {
namespace {

// Kernels index with 32 bits, and these bounds keep every product far from overflow.
constexpr Size kLargestNumber = Size{1} << 30;
constexpr Size kMostRows = 1024;
constexpr Id kLargestId = 100000;

bool has_valid_pitches(const Layout& layout, const Command& command) {
  const Layout full = layout.with_pitches(command.box());
  return full.row_pitch >= command.size && full.slice_pitch >= full.row_pitch * command.rows &&
         full.slice_pitch % full.row_pitch == 0 && full.row <= kMostRows && full.slice <= kMostRows;
}

/// Where the box would end if it took up whole rows, or whole slices.
Size padded_end_of(const Layout& layout, const Command& command) {
  const Layout full = layout.with_pitches(command.box());
  return std::max((full.row + command.rows) * full.row_pitch, (full.slice + command.slices) * full.slice_pitch);
}

bool is_allowed(Access access, const Command& command, bool writes) {
  if (is_kernel(command.op)) return kernel_may(access, writes);
  if (!can_block(command.op)) return true;
  return host_may(access, writes) && (command.mode != MapMode::read_write || host_may(access, false));
}

}  // namespace

bool overlap(const Extent& one, const Extent& other) {
  return one.root == other.root && one.origin < other.origin + other.size && other.origin < one.origin + one.size;
}

std::string_view Rules::objection(const Command& command) const {
  if (const auto objection = to_form(command); !objection.empty()) return objection;
  if (const auto objection = to_operands(command); !objection.empty()) return objection;
  const auto& left_out = capabilities_.left_out;
  return !left_out.empty() && is_left_out(features(command), left_out) ? "it uses a feature that is left out" : "";
}

std::string_view Rules::to_form(const Command& command) const {
  if (command.id <= last_id_ || command.id > kLargestId) return "its number is out of order or too large";
  if (command != tidied(command)) return "it has a field that means nothing to it";
  Size largest = 0;
  for_each_field([&](const char*, auto field) { largest = std::max(largest, static_cast<Size>(field)); }, command);
  if (largest > kLargestNumber || command.rows * command.slices > kMostRows || command.misalignment >= kPageSize) {
    return "a number is too large";
  }
  if (command.queue >= queues_.size()) return "there is no such queue";
  if (command.op == Op::release || command.op == Op::migrate || command.op == Op::unmap) return "";
  if (command.size == 0 || command.rows == 0 || command.slices == 0) return "it is empty";
  if (!has_valid_pitches(command.at, command) || !has_valid_pitches(command.other, command))
    return "a pitch is invalid";
  if (has_host_memory(command) && command.other.end_of(command.box()) > capabilities_.largest_buffer) {
    return "it needs too much host memory";
  }
  if (command.host == HostMemory::read_only && is_read(command.op)) return "it writes to protected memory";
  if (command.host != HostMemory::heap && command.placement == Placement::use_host) return "it needs ordinary memory";
  if (!std::has_single_bit(command.period) || command.period > 128 ||
      (command.size | command.at.offset) % command.period != 0) {
    return "the fill does not suit its pattern";
  }
  return "";
}

std::string_view Rules::to_operands(const Command& command) const {
  if (command.op == Op::create) return command.size > capabilities_.largest_buffer ? "the buffer is too large" : "";
  if (command.op == Op::unmap) return to_unmap(command);
  if (!buffers_.contains(command.buffer)) return "there is no such buffer";
  switch (command.op) {
    case Op::sub_buffer:
      if (extent(command.buffer).root != command.buffer) return "a sub-buffer cannot have sub-buffers";
      if (command.at.offset % capabilities_.sub_buffer_alignment != 0) return "the origin is misaligned";
      return command.at.end_of(command.box()) > extent(command.buffer).size ? "it is out of bounds" : "";
    case Op::map: return to_map(command);
    default:
      if (const auto objection = to_source(command); !objection.empty()) return objection;
      return to_use(command, command.buffer, command.at, !is_read(command.op));
  }
}

std::string_view Rules::to_use(const Command& command, Id buffer, const Layout& layout, bool writes) const {
  if (layout.end_of(command.box()) > extent(buffer).size) return "it is out of bounds";
  if (!is_allowed(buffers_.at(buffer).access, command, writes)) return "the buffer's flags forbid it";
  return command.op != Op::map && is_mapped(buffer, !writes) ? "the buffer or a relative is mapped" : "";
}

std::string_view Rules::to_source(const Command& command) const {
  if (!has_source(command.op)) return "";
  if (!buffers_.contains(command.source)) return "there is no such source";
  if (command.source != command.buffer) {
    if (overlap(extent(command.source), extent(command.buffer))) return "source and target share storage";
  } else if (command.op == Op::copy_rect) {
    return "source and target are one buffer";
  } else if (overlap({0, command.at.offset, command.size}, {0, command.other.offset, command.size}) &&
             !(command.op == Op::increment && command.at == command.other)) {
    return "source and target overlap";
  }
  return to_use(command, command.source, command.other, false);
}

std::string_view Rules::to_map(const Command& command) const {
  for (const auto& [id, open] : mappings_) {
    if (extent(open.buffer).root != extent(command.buffer).root) continue;
    // Two mappings with one pointer could not be told apart when unmapping.
    if (open.buffer != command.buffer || open.at == command.at) return "the buffer or a relative is mapped";
    const bool both_read = open.mode == MapMode::read && command.mode == MapMode::read;
    if (!both_read && overlap({0, open.at.offset, open.size}, {0, command.at.offset, command.size})) {
      return "it overlaps a mapping";
    }
  }
  return to_use(command, command.buffer, command.at, command.mode != MapMode::read);
}

std::string_view Rules::to_unmap(const Command& command) const {
  const auto mapping = mappings_.find(command.buffer);
  if (mapping == mappings_.end()) return "there is no such mapping";
  const Command& map = mapping->second;
  if (command.at.end_of(command.box()) > map.size) return "it is out of bounds";
  const bool stores_part = map.mode == MapMode::write || map.mode == MapMode::read_write;
  return !stores_part && command.at.end_of(command.box()) != 0 ? "the mapping's mode decides what is stored" : "";
}

bool Rules::is_mapped(Id buffer, bool for_writing_only) const {
  return std::ranges::any_of(mappings_, [&](const auto& mapping) {
    const Command& map = mapping.second;
    return extent(map.buffer).root == extent(buffer).root && !(for_writing_only && map.mode == MapMode::read);
  });
}

void Rules::record(const Command& command) {
  last_id_ = command.id;
  switch (command.op) {
    case Op::create:
      buffers_[command.id] = {{command.id, 0, command.size},
                              command.access,
                              command.placement == Placement::use_host && command.misalignment != 0};
      break;
    case Op::sub_buffer:
      buffers_[command.id] = buffers_.at(command.buffer);
      buffers_[command.id].extent = {command.buffer, command.at.offset, command.size};
      break;
    case Op::release: buffers_.erase(command.buffer); break;
    case Op::map: mappings_[command.id] = command; break;
    case Op::unmap: mappings_.erase(command.buffer); break;
    default: break;
  }
}

bool Rules::admit(const Command& command) {
  if (!objection(command).empty()) return false;
  record(command);
  return true;
}

Features Rules::features(const Command& command) const {
  Features features = features_of(command, queues_.at(command.queue));
  for (const auto& [buffer, layout] : {std::pair{command.buffer, command.at}, {command.source, command.other}}) {
    if (!buffers_.contains(buffer)) continue;
    if (extent(buffer).root != buffer) features.insert("on-sub-buffer");
    if (is_rect(command.op) && padded_end_of(layout, command) > extent(buffer).size)
      features.insert("padding-past-end");
    if (buffers_.at(buffer).on_unaligned_host) features.insert("on-unaligned-host");
  }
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
  for (const Command& command : sequence.commands) {
    if (!rules.admit(command)) return fmt::format("command {}: {}", command.id, rules.objection(command));
  }
  return "";
}

Capabilities any_device() {
  return {.devices = 2, .sub_buffer_alignment = 1, .largest_buffer = kLargestNumber, .out_of_order = true};
}

}  // namespace clgate::sequence
