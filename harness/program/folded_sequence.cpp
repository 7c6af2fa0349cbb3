#include "program/folded_sequence.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace clgate::program {
namespace {

using sequence::CommandSpec, sequence::Size;

constexpr std::size_t kMostLines = 400;
constexpr Size kMostBytes = Size{3} << 30;

/// From either on, only a command of a roughly new shape gets a line.
constexpr std::size_t kManyLines = 200;
constexpr Size kManyBytes = Size{512} << 20;

Size memory_of(const CommandSpec& command) {
  const int copies = (command.op == sequence::Op::create ? 1 : 0) + (has_host_memory(command) ? 1 : 0);
  return copies * model::volume(command.box());
}

/// This runs for each field of each of the program's calls.
void mix(std::size_t& hash, auto value) {
  hash = (std::rotl(hash, 23) ^ static_cast<std::size_t>(value)) * 0x9e3779b97f4a7c15;
}

void mix_in(CommandSpec command, std::size_t& exact, std::size_t& rough) {
  // These follow from the allocator, or from how far the program has come.
  command.buffer = command.source = 0;
  command.misalignment = 0;
  for (model::Layout* layout : {&command.at, &command.other})
    *layout = {layout->origin() == model::Triple{} ? 0U : 1U, 0, 0, layout->row_pitch, layout->slice_pitch};
  mix(exact, command.op);
  mix(rough, command.op);
  for_each_field(
      [&]<class Field>(const char*, Field field) {
        mix(exact, field);
        if constexpr (std::is_same_v<Field, Size>) {
          mix(rough, std::bit_width(field));
        } else if constexpr (model::Named<Field> && !std::is_same_v<Field, sequence::Ordering>) {
          mix(rough, field);
        }
      },
      command);
  mix(rough, command.non_blocking);
}

}  // namespace

FoldedSequence::Likeness FoldedSequence::likeness_of(CommandSpec command, const std::vector<CommandSpec>& objects,
                                                     std::size_t& previous) {
  std::size_t exact = 2;
  std::size_t rough = 1;
  mix_in(command, exact, rough);
  for (const CommandSpec& object : objects) {
    std::size_t unused = 0;
    mix_in(object, exact, unused);
    mix(rough, object.kind);
    mix(rough, object.placement);
  }
  std::size_t pair = std::exchange(previous, exact);
  mix(pair, exact);
  return {pair, exact, rough};
}

bool FoldedSequence::is_new(const Likeness& likeness) const {
  const bool has_room = sequence_.commands.size() < kManyLines && bytes_ < kManyBytes;
  return !latest_.contains(has_room ? likeness.front() : likeness.back());
}

bool FoldedSequence::has_room_for(const CommandSpec& command) const {
  return sequence_.commands.size() < kMostLines && (memory_of(command) == 0 || bytes_ < kMostBytes);
}

bool FoldedSequence::count(const Likeness& likeness) {
  const auto* known = std::ranges::find_if(likeness, [&](std::size_t key) { return latest_.contains(key); });
  if (known == likeness.end()) return false;
  Size& times = sequence_.commands[latest_.at(*known)].times;
  times = std::min(times + 1, sequence::kLargestNumber);
  return true;
}

CommandSpec FoldedSequence::numbered(CommandSpec command) const {
  command.id = static_cast<sequence::Id>(sequence_.commands.size() + 1);
  return tidied(command);
}

sequence::Id FoldedSequence::add(CommandSpec command, const std::optional<Likeness>& likeness) {
  command = numbered(command);
  objection_ = rules_.objection(command);
  if (!objection_.empty()) return 0;
  rules_.record(command);
  if (likeness) {
    for (const std::size_t key : *likeness) latest_[key] = sequence_.commands.size();
  }
  bytes_ += memory_of(command);
  sequence_.commands.push_back(command);
  return command.id;
}

sequence::Id FoldedSequence::new_queue(bool out_of_order) {
  std::vector<sequence::Queue>& queues = sequence_.queues;
  const sequence::Queue wanted{.out_of_order = out_of_order};
  if (queues.size() < kMostQueues || std::ranges::count(queues, wanted) == 0) {
    queues.push_back(wanted);
    return static_cast<sequence::Id>(queues.size() - 1);
  }
  while (queues[++queues_asked_for_ % queues.size()] != wanted) {
  }
  return static_cast<sequence::Id>(queues_asked_for_ % queues.size());
}

}  // namespace clgate::program
