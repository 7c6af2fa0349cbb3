#include "program/traffic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "model/text.hpp"

namespace clgate::program {
namespace {

using model::Access, model::ObjectKind, model::Placement, model::Storage;
using protocol::CapturedCall, sequence::CommandSpec, sequence::Op, sequence::Size;

constexpr std::uint64_t kFineGrainFlag = 1 << 10;  // CL_MEM_SVM_FINE_GRAIN_BUFFER

constexpr std::string_view kUnknownObject = "left out, since a sequence cannot make its object";

template <class Enum>
constexpr std::uint64_t all_flags() {
  std::uint64_t flags = 0;
  for (const auto& row : rows_of(Enum{})) flags |= row.flags;
  return flags;
}

bool is_image(const CommandSpec& creation) { return storage_of(creation.kind) == Storage::image; }

/// The layer counts in pixels, and takes the slices of a 1D array for its rows.
void put_in_bytes(CommandSpec& command, model::Layout& in_image, const CommandSpec& image, bool with_box) {
  in_image.offset *= pixel_size(image.format);
  if (with_box) command.size *= pixel_size(image.format);
  if (image.kind != ObjectKind::image_1d_array) return;
  std::swap(in_image.row, in_image.slice);
  if (with_box) std::swap(command.rows, command.slices);
}

/// A plain read of all the bytes that the command has at one end. In a buffer, that includes the gaps between rows.
CommandSpec read_of(const CommandSpec& command, const model::Layout& layout, const CommandSpec& creation) {
  CommandSpec read{.op = Op::read_image,
                   .size = command.size,
                   .rows = command.rows,
                   .slices = command.slices,
                   .at = layout,
                   .queue = command.queue,
                   .times = 0};
  if (is_image(creation)) return read;
  const Size start = layout.row_start(command.box(), 0);
  return {
      .op = Op::read, .size = layout.end_of(command.box()) - start, .at = {start}, .queue = command.queue, .times = 0};
}

bool has_same_place(const CommandSpec& one, const CommandSpec& other) {
  return one.box() == other.box() && one.at == other.at;
}

}  // namespace

void Traffic::take(const CapturedCall& call) {
  switch (call.type) {
    case CapturedCall::Type::loaded:
      was_loaded_ = true;
      devices_.erase(call.process);  // it may have become another program
      break;
    case CapturedCall::Type::command: take_command(call); break;
    case CapturedCall::Type::kernel: take_kernel(call); break;
    case CapturedCall::Type::other: lose(call, "left out, since a sequence has no such command"); break;
  }
}

void Traffic::take_command(const CapturedCall& call) {
  ++commands_;
  const Op op = call.command.op;
  if (op == Op::create || op == Op::sub_buffer) return create(call);
  if (op == Op::unmap) return unmap(call);
  if (op == Op::copy && call.is_of_svm) return copy_svm(call);
  const auto object = find({call.process, call.object}, call.is_of_svm);
  if (object == objects_.end()) return lose(call, kUnknownObject);
  if (op == Op::release || op == Op::free) return release(call, object);
  CommandSpec command = command_of(call);
  if (call.is_of_svm) command.at.offset = call.object - object->first.second;
  transfer(call, command, object->first, {call.process, call.source});
}

/// Which arguments a kernel writes is not known, so it may be any that their flags allow.
void Traffic::take_kernel(const CapturedCall& call) {
  ++kernels_;
  std::vector<std::pair<const Key, Object>*> arguments;
  Key input;
  for (const protocol::Address argument : call.arguments) {
    const auto found = argument == 0 ? objects_.end() : objects_.find({call.process, argument});
    if (found == objects_.end()) continue;
    arguments.push_back(&*found);
    if (!found->second.unread.empty() && !is_image(found->second.creation)) input = found->first;
  }
  for (auto* argument : arguments) {
    Object& object = argument->second;
    if (!kernel_may(object.creation.access, true)) continue;
    object.needs_data = true;
    object.input = object.unread.empty() ? input : argument->first;
    if (const auto parent = objects_.find(object.parent); parent != objects_.end()) parent->second.needs_data = true;
  }
}

void Traffic::create(const CapturedCall& call) {
  const Key key{call.process, call.object};
  objects_.erase(key);
  CommandSpec command = call.command;
  Object object{.kernels_seen = kernels_};
  if (command.op == Op::sub_buffer) {
    object.parent = {call.process, call.source};
    const auto parent = objects_.find(object.parent);
    if (parent == objects_.end()) return lose(call, kUnknownObject);
    object.creation = command;
    object.creation.placement = parent->second.creation.placement;
    object.creation.access = parent->second.creation.access;
    object.needs_data = parent->second.needs_data;
    object.id =
        fold(call, command, {&parent->second}, [&](CommandSpec& line) { line.buffer = line_of(parent->second); });
    objects_.emplace(key, object);
    return;
  }

  if (call.is_of_svm) command.kind = (call.flags & kFineGrainFlag) != 0 ? ObjectKind::svm_fine : ObjectKind::svm_coarse;
  command.placement = model::with_flags<Placement>(call.flags & all_flags<Placement>());
  const std::uint64_t access = call.flags & all_flags<Access>();
  // The flags for kernels are the lower bits.
  command.access = model::with_flags<Access>(access & (~access + 1));
  if (std::popcount(access) > 1) lose(call, "kept without its flag for the host's access");
  if (is_image(command)) {
    const auto* size = std::ranges::find(sequence::kPixelSizes, call.pixel_size);
    if (size == sequence::kPixelSizes.end()) return lose(call, "left out, since no format has pixels of that size");
    command.format = static_cast<sequence::Format>(size - sequence::kPixelSizes.begin());
    command.size *= call.pixel_size;
    if (command.kind == ObjectKind::image_1d_buffer) command.kind = ObjectKind::image_1d;
    if (call.source != 0) {
      lose(call, "kept as an image that shares no memory with another object");
      command.placement = Placement::device;
    }
  }
  if (model::volume(command.box()) > sequence::kLargestNumber) return lose(call, "left out, since it is over 1 GiB");
  if (has_host_memory(command) && command.other.row_pitch > command.size)
    lose(call, "kept with no padding between the host's rows");
  if (has_host_memory(command)) place_on_host(command, {call.process, call.host}, call.pixel_size);
  object.creation = command = tidied(command);
  object.needs_data = !has_host_memory(command);
  if (has_host_memory(command)) note_write(object, command);
  object.id = fold(call, command, {}, [](CommandSpec&) {});
  objects_.emplace(key, object);
}

void Traffic::release(const CapturedCall& call, std::map<Key, Object>::iterator object) {
  const Key key = object->first;
  // A sequence cannot release what is mapped, so it unmaps it first.
  std::erase_if(mappings_, [&](const auto& entry) {
    const CommandSpec& map = entry.second.map;
    if (entry.second.object != key) return false;
    if (map.id != 0) folded_.add({.op = Op::unmap, .buffer = map.id, .queue = map.queue, .times = 0});
    return true;
  });
  look_at(object->second);
  const Id id = object->second.id;
  const auto name_it = [&](CommandSpec& line) { line.buffer = id; };
  fold(call, command_of(call), {&object->second}, id == 0 ? std::function<void(CommandSpec&)>() : name_it, id != 0);
  objects_.erase(object);
}

void Traffic::unmap(const CapturedCall& call) {
  const auto [first, end] = mappings_.equal_range({call.process, call.host});
  const auto found = std::find_if(
      first, end, [&](const auto& entry) { return call.is_of_svm || entry.second.object.second == call.object; });
  if (found == end || !objects_.contains(found->second.object)) return lose(call, "left out, as was its map");
  const CommandSpec map = found->second.map;
  Object& object = objects_.at(found->second.object);
  mappings_.erase(found);
  CommandSpec command = command_of(call);
  command.at = {};
  command.size = map.mode == model::MapMode::write || map.mode == model::MapMode::read_write ? map.size : 0;
  const auto name_it = [&](CommandSpec& line) { line.buffer = map.id; };
  const Id id =
      fold(call, command, {&object}, map.id == 0 ? std::function<void(CommandSpec&)>() : name_it, map.id != 0);
  if (map.mode == model::MapMode::read) return;
  object.needs_data = id == 0;
  if (id != 0) note_write(object, map);
}

void Traffic::copy_svm(const CapturedCall& call) {
  const auto target = find({call.process, call.object}, true);
  const auto source = find({call.process, call.source}, true);
  if (target == objects_.end() && source == objects_.end()) return lose(call, kUnknownObject);
  CapturedCall like = call;
  like.command.op = source == objects_.end() ? Op::write : target == objects_.end() ? Op::read : Op::copy;
  const bool reads = like.command.op == Op::read;
  like.host = reads ? call.object : call.source;
  const Key near = reads ? source->first : target->first;
  CommandSpec command = command_of(like);
  command.at.offset = (reads ? call.source : call.object) - near.second;
  if (command.op != Op::copy) return transfer(like, command, near, {});
  command.other.offset = call.source - source->first.second;
  transfer(like, command, near, source->first);
}

void Traffic::transfer(const CapturedCall& call, CommandSpec command, Key target, Key source) {
  const Op op = command.op;
  if (has_source(op) && !objects_.contains(source)) return lose(call, kUnknownObject);
  Object& near = objects_.at(target);
  Object* const far = has_source(op) ? &objects_.at(source) : nullptr;
  if (is_image(near.creation)) put_in_bytes(command, command.at, near.creation, true);
  if (far != nullptr && is_image(far->creation))
    put_in_bytes(command, command.other, far->creation, !is_image(near.creation));
  if (op == Op::map_image && command.rows * command.slices > 1) lose(call, "kept as a map of its first row");
  if (is_map(op)) command.mode = model::with_flags<model::MapMode>(call.flags);
  // A migration to the host that discards the contents counts as one that keeps them.
  if (op == Op::migrate) command.migration = model::with_flags<model::Migration>(call.flags & (~call.flags + 1));
  if (has_host_memory(command))
    place_on_host(command, {call.process, call.host}, is_image(near.creation) ? pixel_size(near.creation.format) : 1);
  command = tidied(command);

  const bool reads_near = is_read(op) || (is_map(op) && command.mode != model::MapMode::invalidate);
  command.id = fold(call, command, {&near, far}, [&](CommandSpec& line) {
    line.buffer = line_of(near);
    if (far != nullptr) line.source = line_of(*far);
    if (!folded_.admits(line)) return;
    if (far != nullptr) give_data(*far, read_of(line, line.other, far->creation));
    const bool is_only_written = is_map(op) && line.mode == model::MapMode::write;
    if (reads_near && !is_only_written) give_data(near, read_of(line, line.at, near.creation));
  });

  near.is_used = true;
  if (far != nullptr) far->is_used = true;
  if (is_map(op)) {
    const bool is_pinned = (flags_of(near.creation.placement) & flags_of(Placement::alloc_host)) != 0;
    mappings_.emplace(Key{call.process, call.host}, Mapping{target, command, is_pinned});
  }
  if (command.id != 0 && reads_near)
    std::erase_if(near.unread, [&](const CommandSpec& read) { return has_same_place(read, command); });
  if (is_read(op) || is_map(op) || op == Op::migrate) return;
  near.needs_data = command.id == 0;
  if (command.id != 0) note_write(near, command);
}

sequence::Id Traffic::fold(const CapturedCall& call, CommandSpec command, const std::vector<const Object*>& objects,
                           const std::function<void(CommandSpec&)>& prepare, bool is_needed) {
  std::vector<CommandSpec> shapes;
  for (const Object* object : objects) {
    if (object == nullptr) continue;
    // The first command on an object often costs more, so it is not like a later one.
    shapes.emplace_back(object->creation).event = object->is_used;
  }
  const auto likeness = FoldedSequence::likeness_of(command, shapes, previous_[call.thread]);
  if (!is_needed && (!prepare || !folded_.is_new(likeness) || !folded_.has_room_for(command))) {
    if (!folded_.count(likeness) && prepare) lose(call, "left out, since the file is full");
    return 0;
  }
  prepare(command);
  const Id id = folded_.add(command, likeness);
  if (id == 0) lose(call, fmt::format("left out, since a sequence cannot have it: {}", folded_.objection()));
  return id;
}

sequence::Id Traffic::line_of(Object& object) {
  if (object.id != 0) return object.id;
  CommandSpec creation = object.creation;
  creation.times = 0;
  const auto parent = objects_.find(object.parent);
  if (parent != objects_.end() && parent->second.creation.op == Op::create) creation.buffer = line_of(parent->second);
  return object.id = folded_.add(creation);
}

void Traffic::give_data(Object& object, CommandSpec range) {
  // The layer does not know which SVM a kernel can reach.
  if (is_pointer(storage_of(object.creation.kind)) && std::exchange(object.kernels_seen, kernels_) != kernels_)
    object.needs_data = true;
  if (!object.needs_data) return;
  range.buffer = object.id;
  if (const auto input = objects_.find(object.input); input != objects_.end() && input->second.id != 0) {
    CommandSpec increment = range;
    increment.op = Op::increment;
    increment.source = input->second.id;
    increment.other = range.at;
    const bool is_in_place = &input->second == &object;
    if (!is_in_place) look_at(object);
    if (!input->second.unread.empty() && !is_image(object.creation) && folded_.add(increment) != 0) return;
  }
  look_at(object);
  for (const Op op : {Op::stamp, Op::write, Op::fill, Op::write_image, Op::fill_image}) {
    range.op = op;
    if (is_of_image(op) == is_image(object.creation) && folded_.add(range) != 0) break;
  }
  object.needs_data = model::volume(range.box()) < model::volume(object.creation.box());
}

void Traffic::note_write(Object& object, const CommandSpec& write) {
  const CommandSpec read = read_of(write, write.at, object.creation);
  std::erase_if(object.unread, [&](const CommandSpec& earlier) { return has_same_place(earlier, read); });
  // Of many writes the largest are kept, so that the file stays short.
  constexpr std::size_t kMostLooks = 4;
  const auto size_of = [](const CommandSpec& one) { return model::volume(one.box()); };
  if (object.unread.size() == kMostLooks) object.unread.erase(std::ranges::min_element(object.unread, {}, size_of));
  object.unread.push_back(read);
}

void Traffic::look_at(Object& object) {
  if (object.id == 0) return;
  for (CommandSpec read : std::exchange(object.unread, {})) {
    read.buffer = object.id;
    // Each read needs host memory of its own. The end of a large transfer is what a driver most often loses.
    constexpr Size kLongestLook = 32 << 20;
    if (read.op == Op::read && read.size > kLongestLook)
      read.at.offset += std::exchange(read.size, kLongestLook) - kLongestLook;
    folded_.add(read);
  }
}

sequence::Sequence Traffic::end() {
  if (folded_.sequence().queues.empty()) folded_.new_queue(false);
  std::map<Id, Object*> in_order;
  for (auto& [key, object] : objects_) in_order[object.id] = &object;
  for (const auto& [id, object] : in_order) look_at(*object);
  return folded_.sequence();
}

CommandSpec Traffic::command_of(const CapturedCall& call) {
  CommandSpec command = call.command;
  if (call.queue != 0) command.queue = queue_of(call);
  return command;
}

sequence::Id Traffic::queue_of(const CapturedCall& call) {
  if (devices_.try_emplace(call.process, call.device).first->second != call.device)
    lose(call, "kept, but on the same device as the others");
  const auto [queue, is_new] = queues_.try_emplace({{call.process, call.queue}, call.is_out_of_order});
  if (is_new) queue->second = folded_.new_queue(call.is_out_of_order);
  return queue->second;
}

/// Only the pointer's alignment is kept, since the rest of its address changes from run to run.
void Traffic::place_on_host(CommandSpec& command, Key pointer, Size pixel) const {
  constexpr Size kCacheLine = 64;
  const Size place = pointer.second % sequence::kPageSize;
  command.misalignment = place == 0 ? 0 : std::clamp<Size>(place & (~place + 1), pixel, kCacheLine);
  const auto after = mappings_.upper_bound(pointer);
  if (after == mappings_.begin() || command.placement == Placement::use_host) return;
  const auto& [start, mapping] = *std::prev(after);
  if (mapping.is_pinned && start.first == pointer.first && pointer.second - start.second < mapping.map.size)
    command.host = model::HostMemory::pinned;
}

std::map<Traffic::Key, Traffic::Object>::iterator Traffic::find(Key key, bool is_pointer) {
  if (!is_pointer) return objects_.find(key);
  const auto after = objects_.upper_bound(key);
  if (after == objects_.begin()) return objects_.end();
  const auto& [start, object] = *std::prev(after);
  const bool holds_it = model::is_pointer(storage_of(object.creation.kind)) && start.first == key.first &&
                        key.second - start.second < object.creation.size;
  return holds_it ? std::prev(after) : objects_.end();
}

void Traffic::lose(const CapturedCall& call, std::string_view why) {
  ++losses_[{call.function.data(), std::string(why)}];
}

std::vector<std::string> Traffic::losses() const {
  std::vector<std::string> lines;
  if (kernels_ > 0)
    lines.push_back(model::count_of(kernels_, "kernel launch", "kernel launches") + ": left out, with all data");
  for (const auto& [kind, count] : losses_) {
    const auto& [function, why] = kind;
    lines.push_back(fmt::format("{} of {}: {}", model::count_of(count, "call", "calls"), function, why));
  }
  return lines;
}

}  // namespace clgate::program
