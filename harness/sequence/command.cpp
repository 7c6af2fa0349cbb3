#include "sequence/command.hpp"

#include <algorithm>

namespace clgate::sequence {

bool blocks(const Command& command) { return can_block(command.op) && !command.non_blocking; }

bool has_host_memory(const Command& command) {
  if (command.op != Op::create) return is_read(command.op) || is_write(command.op);
  return takes_host_data(command.placement);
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

std::size_t device_count(const std::vector<Queue>& queues) {
  return std::ranges::any_of(queues, [](const Queue& queue) { return queue.device > 0; }) ? 2 : 1;
}

}  // namespace clgate::sequence
