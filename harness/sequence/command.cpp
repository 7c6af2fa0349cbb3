#include "sequence/command.hpp"

#include <algorithm>

namespace clgate::sequence {

bool blocks(const Command& command) { return can_block(command.op) && !command.non_blocking; }

bool has_host_memory(const Command& command) {
  if (command.op != Op::create) return is_read(command.op) || is_write(command.op);
  return command.placement != Placement::device && command.placement != Placement::alloc_host;
}

Command tidied(Command command) {
  const Op op = command.op;
  const Command blank;
  const auto keep_if = [&](bool meaningful, auto... members) {
    if (!meaningful) ((command.*members = blank.*members), ...);
  };
  if (!is_rect(op)) {
    command.at = {command.at.offset};
    command.other = {has_source(op) ? command.other.offset : 0};
  }
  keep_if(op != Op::create, &Command::buffer, &Command::at);
  keep_if(op != Op::release && op != Op::migrate, &Command::size, &Command::at);
  keep_if(has_source(op), &Command::source);
  keep_if(is_rect(op), &Command::rows, &Command::slices);
  keep_if(op == Op::create, &Command::placement, &Command::access);
  keep_if(has_host_memory(command), &Command::host, &Command::misalignment);
  keep_if(op == Op::fill, &Command::period);
  keep_if(op == Op::map, &Command::mode);
  keep_if(op == Op::migrate, &Command::migration);
  keep_if(can_block(op), &Command::non_blocking);
  keep_if(is_enqueued(op), &Command::queue, &Command::event, &Command::ordering, &Command::extra_waits);
  keep_if(is_enqueued(op) && !blocks(command), &Command::gated);
  return command;
}

Layout with_pitches(Layout layout, const Command& command) {
  if (layout.row_pitch == 0) layout.row_pitch = command.size;
  if (layout.slice_pitch == 0) layout.slice_pitch = layout.row_pitch * command.rows;
  return layout;
}

Size row_start(const Layout& layout, const Command& command, Size index) {
  const Layout full = with_pitches(layout, command);
  return (full.slice + index / command.rows) * full.slice_pitch + (full.row + index % command.rows) * full.row_pitch +
         full.offset;
}

Size end_of(const Layout& layout, const Command& command) {
  return row_start(layout, command, command.rows * command.slices - 1) + command.size;
}

std::size_t device_count(const std::vector<Queue>& queues) {
  return std::ranges::any_of(queues, [](const Queue& queue) { return queue.device > 0; }) ? 2 : 1;
}

}  // namespace clgate::sequence
