#include "sequence/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "model/text.hpp"
#include "sequence/rules.hpp"

namespace clgate::sequence {
namespace {

std::string bytes(Size count) { return model::count_of(count, "byte", "bytes"); }

const char* noun_of(ObjectKind kind) {
  return storage_of(kind) == Storage::image ? "image" : is_pointer(storage_of(kind)) ? "allocation" : "buffer";
}

/// One end of a command, which lies in host memory if `buffer` is 0.
std::string place(Op op, const Layout& layout, Id buffer, ObjectKind kind, Format format) {
  if (storage_of(kind) == Storage::image)
    return fmt::format("({}, {}, {}) of image {}", layout.offset / pixel_size(format), layout.row, layout.slice,
                       buffer);
  const std::string pitches = fmt::format("with pitches {} and {}", layout.row_pitch, layout.slice_pitch);
  const std::string position = is_rect(op) ? fmt::format("origin ({}) {}", fmt::join(layout.origin(), ", "), pitches)
                                           : fmt::format("offset {}", layout.offset);
  if (buffer != 0) return fmt::format("{} of {} {}", position, noun_of(kind), buffer);
  return is_rect(op) ? "host " + position : "host memory " + pitches;
}

std::string amount_of(const CommandSpec& command, Format format) {
  if (is_rect(command.op)) return fmt::format("{} bytes", fmt::join(command.box(), " x "));
  if (!is_of_image(command.op) && !has_box(command)) return bytes(command.size);
  return fmt::format("{} x {} x {} pixels", command.size / pixel_size(format), command.rows, command.slices);
}

std::string action(const PlannedCall& call) {
  const CommandSpec& command = call.command;
  const std::string object = fmt::format("{} {}", noun_of(call.kind), call.buffer);
  const std::string amount = amount_of(command, call.format);
  const std::string range =
      fmt::format("{} at {}", amount, place(command.op, command.at, call.buffer, call.kind, call.format));
  const std::string other = place(command.op, command.other, command.source, call.source_kind, call.format);
  if (does(command.op, model::Action::copy)) return fmt::format("copy to {}, from {}", range, other);
  switch (command.op) {
    case Op::create: return fmt::format("create {} {} of {}", noun_of(call.kind), command.id, amount);
    case Op::sub_buffer: return fmt::format("make {} into sub-buffer {}", range, command.id);
    case Op::release:
    case Op::migrate: return fmt::format("{} {}", model::name_of(command.op), object);
    case Op::free: return "enqueue a free of " + object;
    case Op::write_image:
    case Op::write_rect: return fmt::format("write {}, from {}", range, other);
    case Op::read_image:
    case Op::read_rect: return fmt::format("read {}, to {}", range, other);
    case Op::fill: return fmt::format("fill {} with a pattern of {}", range, bytes(command.period));
    case Op::stamp: return "a kernel writes " + range;
    case Op::increment: return fmt::format("a kernel writes {}, reading from {}", range, other);
    case Op::unmap:
      if (command.size == 0) return fmt::format("unmap mapping {}", command.buffer);
      return fmt::format("store {} at offset {} of mapping {} and unmap it", amount, command.at.offset, command.buffer);
    default: return fmt::format("{} {}", model::split(model::name_of(command.op), "-").front(), range);
  }
}

std::vector<std::string> details(const PlannedCall& call, const std::vector<Queue>& queues) {
  const CommandSpec& command = call.command;
  const Queue& queue = queues.at(command.queue);
  const bool enqueued = is_enqueued(command.op);
  std::vector<std::string> found;
  const auto add_if = [&](bool present, std::string text) {
    if (present) found.push_back(std::move(text));
  };
  add_if(command.kind != ObjectKind::buffer, std::string(model::name_of(command.kind)));
  add_if(command.format != Format{}, std::string(model::name_of(command.format)));
  add_if(flags_of(command).value != 0, flags_of(command).text);
  add_if(command.host != HostMemory::heap, command.host == HostMemory::pinned ? "pinned memory" : "read-only memory");
  add_if(command.misalignment != 0, fmt::format("host pointer {} into a page", bytes(command.misalignment)));
  add_if(enqueued && queues.size() > 1, fmt::format("queue {}", command.queue));
  add_if(enqueued && queue.device > 0, "second device");
  add_if(enqueued && queue.out_of_order, "out of order");
  add_if(command.non_blocking, "non-blocking");
  add_if(command.event, "with an event");
  add_if(command.gated, "behind a user event");
  add_if(!call.waits.empty(), fmt::format("waits for {}", fmt::join(call.waits, " and ")));
  return found;
}

std::string describe(const SyncStep& sync) {
  switch (sync.kind) {
    case SyncStep::Kind::flush: return fmt::format("   flush queue {}", sync.id);
    case SyncStep::Kind::finish: return fmt::format("   finish queue {}", sync.id);
    case SyncStep::Kind::wait: return fmt::format("   wait for the event of {}", sync.id);
    case SyncStep::Kind::set_user_event: return fmt::format("   complete the user event of {}", sync.id);
    default: return "";
  }
}

Flags operator|(const Flags& one, const Flags& other) {
  if (one.value == 0 || other.value == 0) return one.value == 0 ? other : one;
  return {fmt::format("{} | {}", one.text, other.text), one.value | other.value};
}

std::vector<Features> features_of_each(const Sequence& sequence) {
  Rules rules(any_device(), sequence.queues);
  std::vector<Features> all;
  all.reserve(sequence.commands.size());
  for (const CommandSpec& command : sequence.commands) {
    all.push_back(rules.features(command));
    rules.record(command);
  }
  return all;
}

/// "fill+on-sub-buffer"
std::string part_name(Op op, Features features) {
  features.erase(model::name_of(op));
  return fmt::format("{}{}{}", model::name_of(op), features.empty() ? "" : "+", fmt::join(features, "+"));
}

}  // namespace

Flags flags_of(const CommandSpec& command) {
  const auto of = [](auto choice) { return Flags{row_of(choice).flags_text, row_of(choice).flags}; };
  if (is_map(command.op)) return of(command.mode);
  if (command.op == Op::migrate) return of(command.migration);
  return command.op == Op::create ? of(command.placement) | of(command.access) : Flags{"0"};
}

std::string describe(const PlannedCall& call, const std::vector<Queue>& queues) {
  const std::string line = fmt::format("{}. {}", call.command.id, action(call));
  const std::string more = model::join(details(call, queues), ", ");
  return fmt::format("{}{}", line, more.empty() ? "" : fmt::format(" ({})", more));
}

std::vector<std::string> steps_of(const Sequence& sequence, const Capabilities& capabilities) {
  std::vector<std::string> lines;
  for (const Step& step : plan_of(sequence, capabilities).steps) {
    if (const auto* sync = std::get_if<SyncStep>(&step)) lines.push_back(describe(*sync));
    const auto* call = std::get_if<PlannedCall>(&step);
    if (call == nullptr) continue;
    if (call->command.id > sequence.commands.back().id) break;  // the rest only tidies up
    lines.push_back(describe(*call, sequence.queues));
  }
  std::erase(lines, "");
  return lines;
}

std::string signature_of(const Sequence& sequence) {
  const std::vector<Features> all = features_of_each(sequence);
  std::set<std::string> parts;
  for (std::size_t index = 0; index < all.size(); ++index)
    parts.insert(part_name(sequence.commands[index].op, all[index]));
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::vector<std::string> suspects_in(const Sequence& shrunk) {
  Features of_kinds;
  for (const ObjectKind kind : any_device().kinds) add_features_of(kind, of_kinds);
  const auto is_of_kind = [&](std::string_view feature) { return of_kinds.contains(feature); };
  std::vector<Features> all = features_of_each(shrunk);
  std::multimap<std::pair<int, std::size_t>, std::string, std::greater<>> ranked;
  for (std::size_t index = all.size(); index-- > 0;) {
    const Op op = shrunk.commands[index].op;
    Features& features = all[index];
    // Shrinking a number to its least gives a command these two features, whether or not the bug needs them.
    features.erase("default-pitch");
    features.erase("padding-past-end");
    // Shrinking tries the plainer kinds, so the usual one of a storage stands for all of them.
    for (const model::ObjectKindInfo& kind : model::kObjectKinds) {
      if (is_usual(kind.value)) features.erase(kind.feature);
    }
    const bool is_plain = features.size() == 1;
    if (is_plain && (op == Op::create || op == Op::unmap)) continue;  // every sequence needs these
    // Shrinking puts plain reads and writes in place of other commands, so any other that is left is needed. Leaving
    // out one of those, or a whole kind of object, is the last resort.
    const bool is_stand_in = (is_read(op) || is_write(op)) && !is_rect(op);
    const bool has_only_kind = std::ranges::count_if(features, is_of_kind) + 1 == std::ssize(features);
    const bool is_last_resort = has_only_kind && (is_stand_in || op == Op::create || op == Op::unmap);
    const int rank = is_last_resort ? 0 : !is_enqueued(op) ? 1 : is_plain ? 2 : 3;
    ranked.emplace(std::pair(rank, features.size()), part_name(op, features));
    // Any map that writes can stand in for another, so the bug may not need this one.
    if (is_map(op) && features.erase(model::name_of(shrunk.commands[index].mode)) > 0)
      ranked.emplace(std::pair(rank, features.size()), part_name(op, features));
  }
  std::vector<std::string> suspects;
  for (const auto& [rank, name] : ranked) {
    if (std::ranges::count(suspects, name) == 0) suspects.push_back(name);
  }
  return suspects;
}

bool has_parts_of(const Sequence& sequence, const Sequence& shrunk) {
  const std::vector<Features> present = features_of_each(sequence);
  return std::ranges::all_of(features_of_each(shrunk), [&](const Features& part) {
    return part == Features{"read"} || part == Features{"write"} ||
           std::ranges::any_of(present,
                               [&](const Features& features) { return std::ranges::includes(features, part); });
  });
}

}  // namespace clgate::sequence
