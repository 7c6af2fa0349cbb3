#include "sequence/shrinker.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "sequence/rules.hpp"
#include "sequence/text.hpp"

namespace clgate::sequence {
namespace {

/// How complex a sequence is. Every accepted change lowers this, so shrinking ends.
auto cost_of(const Sequence& sequence) {
  Size oddity = sequence.queues.size();
  Size numbers = 0;
  for (const Queue& queue : sequence.queues) oddity += queue.device + (queue.out_of_order ? 1 : 0);
  for (const CommandSpec& command : sequence.commands) {
    const bool is_plainest_of_image = command.op == Op::read_image || command.op == Op::write_image;
    if (command.op != Op::read && command.op != Op::write) oddity += is_plainest_of_image ? 5 : 10;
    numbers += command.id;
    for_each_field(
        [&]<class Field>(const char*, Field field) {
          Size& sum = std::is_same_v<Field, Size> ? numbers : oddity;
          sum += static_cast<Size>(field);
        },
        command);
  }
  return std::tuple(sequence.commands.size(), oddity, numbers);
}

/// Commands after `after` use `to` where they used `from`, `shift` bytes further on.
void redirect(Sequence& sequence, Id after, Id from, Id to, Size shift) {
  for (CommandSpec& command : sequence.commands) {
    if (command.id <= after) continue;
    if (command.buffer == from) std::tie(command.buffer, command.at.offset) = std::pair(to, command.at.offset + shift);
    if (command.source == from) {
      std::tie(command.source, command.other.offset) = std::pair(to, command.other.offset + shift);
    }
  }
}

/// Cuts every plain range and buffer, so that none reaches beyond `limit`.
Sequence confined(Sequence sequence, Size limit) {
  for (CommandSpec& command : sequence.commands) {
    if (has_box(command) || is_of_image(command.op)) continue;
    command.size = std::min(command.size, limit - limit % command.period);
    for (Size* offset : {&command.at.offset, &command.other.offset}) {
      *offset = std::min(*offset, (limit - command.size) / command.period * command.period);
    }
  }
  return sequence;
}

/// Cuts every command on an image down to `limit`, so that the images can shrink next.
Sequence with_small_boxes(Sequence sequence, const model::Triple& limit) {
  for (CommandSpec& command : sequence.commands) {
    if (!is_of_image(command.op)) continue;
    command.size = std::min(command.size, limit[0]);
    command.rows = std::min(command.rows, limit[1]);
    command.slices = std::min(command.slices, limit[2]);
    for (Layout* layout : {&command.at, &command.other}) {
      *layout = {std::min(layout->offset, limit[0] - command.size), std::min(layout->row, limit[1] - command.rows),
                 std::min(layout->slice, limit[2] - command.slices), layout->row_pitch, layout->slice_pitch};
    }
  }
  return sequence;
}

class Shrinker {
 public:
  Shrinker(Sequence failing, const Capabilities& capabilities, const Fails& fails, Deadline deadline)
      : best_(std::move(failing)), capabilities_(capabilities), fails_(fails), deadline_(deadline) {}

  Sequence run() {
    for (Sequence before{{}, {}}; before != best_ && in_time();) {
      before = best_;
      drop_commands();
      simplify_queues();
      for_each_command(&Shrinker::look_directly);
      for_each_command(&Shrinker::bypass);
      if (best_.commands.size() < before.commands.size()) continue;
      for_each_command(&Shrinker::simplify_op);
      for_each_command(&Shrinker::simplify_flags);
      confine();
      for_each_command(&Shrinker::reduce_numbers);
      if (before == best_) renumber();
    }
    return best_;
  }

 private:
  bool in_time() const { return std::chrono::steady_clock::now() < deadline_; }

  /// Keeps the candidate if it is valid, simpler and still fails.
  bool attempt(Sequence candidate) {
    for (CommandSpec& command : candidate.commands) command = tidied(command);
    if (!in_time() || cost_of(candidate) >= cost_of(best_) || !objection_to(candidate, capabilities_).empty()) {
      return false;
    }
    if (!tried_.insert(to_text(candidate)).second || !fails_(candidate)) return false;
    best_ = std::move(candidate);
    return true;
  }

  /// Attempts the candidate without the commands that a change has made invalid.
  bool attempt_repaired(Sequence candidate) {
    Rules rules(capabilities_, candidate.queues);
    std::erase_if(candidate.commands, [&](const CommandSpec& command) { return !rules.admit(tidied(command)); });
    return attempt(std::move(candidate));
  }

  bool attempt_command(std::size_t index, const CommandSpec& command) {
    Sequence candidate = best_;
    candidate.commands[index] = command;
    return attempt(std::move(candidate));
  }

  /// Goes from the last command to the first, since a buffer can shrink only after its users have.
  void for_each_command(void (Shrinker::*pass)(std::size_t)) {
    for (std::size_t index = best_.commands.size(); index-- > 0;) {
      if (index < best_.commands.size()) (this->*pass)(index);
    }
  }

  Sequence without(std::size_t first, std::size_t end) const {
    Sequence rest = best_;
    const auto at = [&](std::size_t index) { return rest.commands.begin() + static_cast<std::ptrdiff_t>(index); };
    rest.commands.erase(at(first), at(end));
    return rest;
  }

  void drop_commands() {
    for (std::size_t chunk = best_.commands.size() / 2; chunk > 0; chunk /= 2) {
      for (std::size_t end = best_.commands.size(); end > 0;) {
        const std::size_t first = end - std::min(end, chunk);
        attempt_repaired(without(first, end));
        end = std::min(first, best_.commands.size());
      }
    }
  }

  void simplify_queues() {
    // NOLINTNEXTLINE(modernize-loop-convert): an attempt may replace best_
    for (std::size_t index = 0; index < best_.queues.size(); ++index) {
      Sequence single{{best_.queues[index]}, best_.commands};
      for (CommandSpec& command : single.commands) command.queue = 0;
      attempt(std::move(single));
    }
    for (std::size_t index = 0; index < best_.queues.size(); ++index) {
      for (const Queue plainer :
           {Queue{}, Queue{best_.queues[index].device}, Queue{0, best_.queues[index].out_of_order}}) {
        Sequence candidate = best_;
        candidate.queues[index] = plainer;
        attempt(std::move(candidate));
      }
    }
  }

  /// Replaces all that follows a command with one plain read of a whole buffer.
  void look_directly(std::size_t index) {
    Sequence candidate = without(index + 1, best_.commands.size());
    Rules rules(capabilities_, candidate.queues);
    for (const CommandSpec& command : candidate.commands) rules.record(command);
    const Id id = candidate.commands.back().id + 1;
    candidate.commands.emplace_back();
    for (const auto& [buffer, known] : rules.buffers()) {
      candidate.commands.back() = {.id = id, .op = Op::read, .buffer = buffer, .size = known.extent.size};
      if (storage_of(known.kind) == Storage::image)
        candidate.commands.back() = {id, Op::read_image, buffer, 0, known.shape[0], known.shape[1], known.shape[2]};
      if (attempt(candidate)) return;
    }
  }

  /// Drops a sub-buffer in favour of its parent, or a buffer in favour of another.
  void bypass(std::size_t index) {
    const CommandSpec command = best_.commands[index];
    const auto attempt_with = [&](Id replacement, Size shift) {
      Sequence candidate = without(index, index + 1);
      redirect(candidate, command.id, command.id, replacement, shift);
      return attempt_repaired(std::move(candidate));
    };
    if (command.op == Op::sub_buffer) attempt_with(command.buffer, command.at.offset);
    if (command.op != Op::create) return;
    for (std::size_t earlier = 0; earlier < index; ++earlier) {
      if (best_.commands[earlier].op == Op::create && attempt_with(best_.commands[earlier].id, 0)) return;
    }
  }

  /// Puts a plain read or write of the same span in the command's place, in case the bug does not need that command.
  void simplify_op(std::size_t index) {
    const CommandSpec old = best_.commands[index];
    if (!is_enqueued(old.op) || old.op == Op::unmap || is_of_whole(old.op)) return;
    const bool on_image = is_of_image(old.op) && near_storage(old.op) == Storage::image;
    for (const Op op : on_image ? std::array{Op::read_image, Op::write_image} : std::array{Op::read, Op::write}) {
      Sequence candidate = best_;
      CommandSpec& command = candidate.commands[index];
      command.op = op;
      command.non_blocking = !blocks(old);
      if (!on_image) {
        command.at = {old.at.row_start(old.box(), 0)};
        command.size = old.at.end_of(old.box()) - command.at.offset;
      }
      if (attempt_repaired(std::move(candidate))) return;
    }
  }

  /// Calls `pass(value, set)` for each field, where `set(number)` attempts that change alone.
  template <class Pass>
  void for_each_value(std::size_t index, Pass pass) {
    const CommandSpec original = best_.commands[index];
    CommandSpec changed;
    for_each_field(
        [&]<class Field>(const char*, Field value, Field& field) {
          pass(value, [&](Size number) {
            changed = best_.commands[index];
            field = static_cast<Field>(number);
            return attempt_command(index, changed);
          });
        },
        original, changed);
  }

  void simplify_flags(std::size_t index) {
    const CommandSpec old = best_.commands[index];
    CommandSpec plain{old.id,   old.op,     old.buffer, old.source, old.size,
                      old.rows, old.slices, old.at,     old.other,  old.kind};
    plain.format = old.format;
    attempt_command(index, plain);
    for_each_value(index, []<class Field>(Field value, const auto& set) {
      if constexpr (!std::is_same_v<Field, Size>) {
        for (Size plainer = 0; plainer < static_cast<Size>(value) && !set(plainer);) ++plainer;
      }
    });
  }

  /// Lowers a number as far as `set(number)` succeeds. Powers of two are tried first, since a driver's thresholds lie
  /// at them, and they keep a number aligned.
  template <class Set>
  static void minimise(Size value, const Set& set) {
    if (value == 0 || set(0)) return;
    Size power = 1;
    while (power < value && !set(power)) power *= 2;
    Size failing = std::min(power, value);
    Size passing = power / 2;
    if (passing + 1 >= failing || set(passing + 1) || (failing == power && !set(failing - 1))) return;
    while (failing - passing > std::max<Size>(failing / 64, 1)) {
      const Size middle = (passing + failing) / 2;
      Size& bound = set(middle) ? failing : passing;
      bound = middle;
    }
  }

  void confine() {
    Size largest = 0;
    for (const CommandSpec& command : best_.commands) largest = std::max(largest, command.size);
    minimise(largest, [&](Size limit) { return attempt(confined(best_, limit)); });
    for (const model::Triple& box : {model::Triple{kPixelSize, 1, 1}, model::Triple{4 * kPixelSize, 2, 2}}) {
      if (attempt(with_small_boxes(best_, box))) return;
    }
  }

  void reduce_numbers(std::size_t index) {
    for_each_value(index, []<class Field>(Field value, const auto& set) {
      if constexpr (std::is_same_v<Field, Size>) minimise(value, set);
    });
  }

  /// Numbers the commands from 1. A command's data follows from its number, so the failure may go away.
  void renumber() {
    Sequence candidate = best_;
    std::map<Id, Id> numbers;
    Id next = 0;
    for (CommandSpec& command : candidate.commands) {
      numbers[command.id] = ++next;
      for (Id* id : {&command.id, &command.buffer, &command.source}) *id = numbers[*id];
    }
    attempt(std::move(candidate));
  }

  Sequence best_;
  const Capabilities& capabilities_;
  const Fails& fails_;
  Deadline deadline_;
  std::set<std::string> tried_;
};

}  // namespace

Sequence shrink(const Sequence& failing, const Capabilities& capabilities, const Fails& fails, Deadline deadline) {
  return Shrinker(failing, capabilities, fails, deadline).run();
}

}  // namespace clgate::sequence
