#include "sequence/command.hpp"

#include <algorithm>

namespace clgate::sequence {
namespace {

/// The calls of images take an origin for an image, an offset for a buffer and pitches for the host.
Layout as_taken(const Layout& layout, Storage storage) {
  if (storage == Storage::image) return {layout.offset, layout.row, layout.slice};
  if (storage == Storage::host) return {0, 0, 0, layout.row_pitch, layout.slice_pitch};
  return {storage == Storage::buffer ? layout.offset : 0};
}

}  // namespace

std::optional<model::CommandInfo> info_of(Op op, ObjectKind kind) {
  const model::CommandInfo usual = *info_of(op);
  const Storage storage = storage_of(kind);
  if (is_of_image(op)) return storage == near_storage(op) ? std::optional(usual) : std::nullopt;
  if (usual.object == storage) return takes(kind, usual.value) ? std::optional(usual) : std::nullopt;
  const bool has_like = usual.object == Storage::buffer && !usual.rectangular &&
                        (is_pointer(storage) || op == Op::unmap || op == Op::migrate);
  if (!has_like || !takes(kind, command_for(storage, usual.action))) return std::nullopt;
  return row_of(command_for(kind, usual.action));
}

namespace {

std::vector<Op> find_ops_of(const model::CommandInfo& row) {
  std::vector<Op> exact;
  std::vector<Op> alike;
  for (std::size_t index = 0; index < names_of(Op{}).size(); ++index) {
    const auto op = static_cast<Op>(index);
    if (is_enqueued(op) && info_of(op)->value == row.value) exact.push_back(op);
    if (does(op, row.action) && !is_rect(op) && !is_of_image(op)) alike.push_back(op);
  }
  return exact.empty() ? alike : exact;
}

}  // namespace

const std::vector<Op>& ops_of(const model::CommandInfo& row) {
  static const auto all = [] {
    std::array<std::vector<Op>, model::kCommands.size()> ops;
    std::ranges::transform(model::kCommands, ops.begin(), find_ops_of);
    return ops;
  }();
  return all.at(place_in_table(row.value));
}

Storage near_storage(Op op) { return info_of(op)->target == Storage::host ? info_of(op)->source : info_of(op)->target; }

Storage far_storage(Op op) { return is_map(op) ? Storage::none : is_read(op) ? Storage::host : info_of(op)->source; }

bool has_box(const CommandSpec& command) {
  if (command.op == Op::create) return storage_of(command.kind) == Storage::image;
  return is_rect(command.op) || (is_of_image(command.op) && !is_map(command.op));
}

bool blocks(const CommandSpec& command) { return can_block(command.op) && !command.non_blocking; }

bool has_host_memory(const CommandSpec& command) {
  if (command.op != Op::create) return is_read(command.op) || is_write(command.op);
  return takes_host_data(command.placement);
}

CommandSpec tidied(CommandSpec command) {
  const Op op = command.op;
  const CommandSpec blank;
  const auto keep_if = [&](bool meaningful, auto... members) {
    if (!meaningful) ((command.*members = blank.*members), ...);
  };
  if (is_of_image(op)) {
    command.at = as_taken(command.at, near_storage(op));
    command.other = as_taken(command.other, far_storage(op));
  } else if (!is_rect(op)) {
    command.at = {command.at.offset};
    command.other = {has_source(op) ? command.other.offset : 0};
  }
  keep_if(op != Op::create, &CommandSpec::buffer, &CommandSpec::at);
  keep_if(!is_of_whole(op), &CommandSpec::size, &CommandSpec::at);
  keep_if(has_source(op), &CommandSpec::source);
  keep_if(has_box(command), &CommandSpec::rows, &CommandSpec::slices);
  keep_if(op == Op::create, &CommandSpec::kind);
  keep_if(op == Op::create && has_box(command), &CommandSpec::format);
  keep_if(op == Op::create && !is_pointer(storage_of(command.kind)), &CommandSpec::placement, &CommandSpec::access);
  keep_if(has_host_memory(command), &CommandSpec::host, &CommandSpec::misalignment);
  keep_if(op == Op::fill, &CommandSpec::period);
  keep_if(is_map(op), &CommandSpec::mode);
  keep_if(op == Op::migrate, &CommandSpec::migration);
  keep_if(can_block(op), &CommandSpec::non_blocking);
  keep_if(is_enqueued(op), &CommandSpec::queue, &CommandSpec::event, &CommandSpec::ordering, &CommandSpec::extra_waits);
  keep_if(is_enqueued(op) && !blocks(command), &CommandSpec::gated);
  return command;
}

std::size_t device_count(const std::vector<Queue>& queues) {
  return std::ranges::any_of(queues, [](const Queue& queue) { return queue.device > 0; }) ? 2 : 1;
}

}  // namespace clgate::sequence
