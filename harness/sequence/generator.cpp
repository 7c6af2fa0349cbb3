#include "sequence/generator.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "sequence/random.hpp"
#include "sequence/rules.hpp"

namespace clgate::sequence {
namespace {

/// How large a sequence's buffers are, as powers of two, and how many buffers and commands it has.
struct Scale {
  Size least_bits, most_bits, buffers, commands;
};

Scale scale_of(std::uint64_t index) {
  if (index % 512 == 255) return {24, 26, 2, 6};
  if (index % 16 == 15) return {20, 23, 2, 14};
  if (index % 4 == 3) return {13, 19, 3, 24};
  return {3, 13, 4, 36};
}

std::vector<Queue> choose_queues(Random& random, const Capabilities& capabilities) {
  const auto may = [&](const char* feature) { return !capabilities.left_out.contains(feature); };
  std::vector<Queue> queues(may("second-queue") && random.chance(60) ? 2 : 1);
  for (Queue& queue : queues)
    queue.out_of_order = capabilities.out_of_order && may("out-of-order") && random.chance(25);
  if (queues.size() > 1 && capabilities.devices > 1 && may(kSecondDevice) && random.chance(70)) queues[1].device = 1;
  return queues;
}

/// Proposes commands freely and keeps those that the rules admit.
class Generator {
 public:
  Generator(Random random, Scale scale, const Capabilities& capabilities)
      : random_(random),
        scale_(scale),
        capabilities_(capabilities),
        sequence_{choose_queues(random_, capabilities), {}},
        rules_(capabilities, sequence_.queues),
        // Habits that hold for a whole sequence reach states that an even mix seldom does.
        event_percent_(random_.pick<Size>({0, 50, 50, 100})),
        non_blocking_percent_(random_.pick<Size>({10, 50, 90})),
        gated_percent_(random_.pick<Size>({0, 0, 10, 30})) {}

  Sequence run() {
    for (Size tries = 0; tries < 20 * scale_.commands && sequence_.commands.size() < scale_.commands; ++tries) {
      if (rules_.buffers().empty() || (created_ < scale_.buffers && random_.chance(15))) {
        create();
      } else if (!rules_.mappings().empty() && random_.chance(45)) {
        unmap(random_.element(rules_.mappings()).second);
      } else {
        act_on(any_buffer());
      }
    }
    for (const auto& [id, map] : std::map(rules_.mappings())) unmap(map);
    for (const auto& [id, buffer] : std::map(rules_.buffers())) {
      if (buffer.extent.root == id || !rules_.buffers().contains(buffer.extent.root)) observe(id);
    }
    return std::move(sequence_);
  }

 private:
  bool add(CommandSpec command) {
    command.id = static_cast<Id>(sequence_.commands.size() + 1);
    command = tidied(command);
    if (!rules_.admit(command)) return false;
    sequence_.commands.push_back(command);
    return true;
  }

  Id any_buffer() { return random_.element(rules_.buffers()).first; }
  Size size_of(Id buffer) const { return rules_.extent(buffer).size; }

  /// A size at, just beside or well beyond a power of two.
  Size near_power_of_two(Size least_bits, Size most_bits) {
    const Size power = Size{1} << random_.between(least_bits, most_bits);
    switch (random_.between(0, 5)) {
      case 0: return std::max<Size>(power - 1, 1);
      case 1: return power + 1;
      case 2:
      case 3: return power + random_.between(0, std::min<Size>(power, Size{1} << 20));
      default: return power;
    }
  }

  Size length_within(Size room) {
    if (random_.chance(35)) return room;
    if (random_.chance(50)) return random_.between(1, room);
    return std::min(room, near_power_of_two(0, std::bit_width(room) - 1));
  }

  Size offset_within(Size slack) {
    if (random_.chance(25)) return 0;
    if (random_.chance(25)) return slack;
    const Size offset = random_.between(0, slack);
    return offset - offset % random_.pick<Size>({1, 1, 4, 64, kPageSize});
  }

  /// A command with every choice made but those of range.
  CommandSpec draft(Op op, Id buffer) {
    CommandSpec command{.op = op, .buffer = buffer};
    if (random_.chance(25)) command.host = random_.any<HostMemory>();
    if (random_.chance(50)) command.misalignment = random_.pick<Size>({1, 2, 3, 4, 7, 8, 16, 33, 64, 128, 2049, 4095});
    command.mode = random_.any<MapMode>();
    command.migration =
        random_.pick({Migration::to_device, Migration::to_device, random_.any<Migration>(), Migration::to_host});
    command.queue = static_cast<Id>(random_.between(0, sequence_.queues.size() - 1));
    command.non_blocking = random_.chance(non_blocking_percent_);
    command.event = random_.chance(event_percent_);
    command.gated = random_.chance(gated_percent_);
    command.ordering = random_.chance(50) ? Ordering::wait_list : random_.any<Ordering>();
    if (random_.chance(10)) command.extra_waits = random_.pick<Size>({1, 2, 3, 5, 9, 17});
    return command;
  }

  void create() {
    CommandSpec command = draft(Op::create, 0);
    command.size = std::min(near_power_of_two(scale_.least_bits, scale_.most_bits), capabilities_.largest_buffer);
    if (random_.chance(70)) command.placement = random_.chance(25) ? Placement::use_host : random_.any<Placement>();
    if (random_.chance(20)) command.access = random_.any<Access>();
    if (capabilities_.kinds.size() > 1) choose_kind(command);
    if (!add(command)) return;
    ++created_;
    // Undefined bytes can show nothing, so most buffers get a first writer at once.
    if (has_host_memory(command) || random_.chance(20)) return;
    add_on_whole(draft(random_.pick({Op::write, Op::write, Op::fill, Op::stamp}), sequence_.commands.back().id));
  }

  /// Often repeats the kind of an earlier object, so that there is one to copy from.
  void choose_kind(CommandSpec& command) {
    const bool repeats = !rules_.buffers().empty() && random_.chance(40);
    command.kind = repeats ? rules_.kind(any_buffer()) : random_.element(capabilities_.kinds);
    if (!repeats && random_.chance(20)) command.kind = ObjectKind::buffer;
    command = tidied(command);
    if (!has_box(command)) return;
    const model::ObjectKindInfo image = row_of(command.kind);
    const Size pixels = command.size / kPixelSize;
    command.slices = image.has_slices ? random_.pick<Size>({2, 3, 5}) : 1;
    command.rows = image.has_rows ? std::max(random_.pick<Size>({1, 2, 7, 16, 33}), pixels / kLongestSide / 8) : 1;
    command.size = kPixelSize * std::clamp<Size>(pixels / (command.rows * command.slices), 1, kLongestSide);
    command.misalignment -= command.misalignment % kPixelSize;
  }

  bool is_image(Id buffer) const {
    return rules_.buffers().contains(buffer) && storage_of(rules_.kind(buffer)) == Storage::image;
  }

  /// The op that does the same to the objects that the command names.
  Op op_for_objects(const CommandSpec& command) const {
    const bool from_image = has_source(command.op) && is_image(command.source);
    if (!is_image(command.buffer)) {
      const bool has_no_rows = is_rect(command.op) && rules_.kind(command.buffer) != ObjectKind::buffer;
      return from_image     ? Op::image_to_buffer
             : !has_no_rows ? command.op
                            : ops_of(row_of(command_for(Storage::svm, info_of(command.op)->action))).front();
    }
    if (!is_enqueued(command.op) || command.op == Op::migrate) return command.op;
    if (has_source(command.op)) return from_image ? Op::copy_image : Op::buffer_to_image;
    return is_read(command.op)    ? Op::read_image
           : is_write(command.op) ? Op::write_image
           : is_map(command.op)   ? Op::map_image
                                  : Op::fill_image;
  }

  /// Adds the command over all of its object. A map of an image covers only the first row.
  bool add_on_whole(CommandSpec command) {
    command.op = op_for_objects(command);
    command.size = size_of(command.buffer);
    if (!is_of_image(command.op)) return add(command);
    std::tie(command.size, command.rows, command.slices) = std::tuple_cat(rules_.buffers().at(command.buffer).shape);
    command.misalignment -= command.misalignment % kPixelSize;
    return add(command);
  }

  void act_on(Id buffer) {
    const Op op = random_.pick(
        {Op::write, Op::write,      Op::read,      Op::read,      Op::copy,       Op::copy,       Op::fill,
         Op::fill,  Op::write_rect, Op::read_rect, Op::copy_rect, Op::map,        Op::map,        Op::map,
         Op::stamp, Op::increment,  Op::increment, Op::migrate,   Op::sub_buffer, Op::sub_buffer, Op::release});
    if (op == Op::release && (rules_.buffers().size() == 1 || random_.chance(50))) return;
    CommandSpec command = draft(op, buffer);
    command.source = op == Op::increment && random_.chance(40) ? buffer : any_buffer();
    command.op = op_for_objects(command);
    if (op == Op::release && storage_of(rules_.kind(buffer)) == Storage::svm && random_.chance(60))
      command.op = Op::free;
    if (is_of_image(command.op)) {
      choose_pixels(command);
    } else if (is_rect(command.op)) {
      choose_box(command);
    } else {
      choose_range(command);
    }
    if (!add(command) || can_only_look(op)) return;
    // A read follows soon, before later commands overwrite a wrong result. Half of the reads go through the parent,
    // since a wrong origin cancels out if one sub-buffer is both written and read.
    if (random_.chance(35)) observe(random_.chance(50) ? buffer : rules_.extent(buffer).root);
  }

  static bool can_only_look(Op op) { return is_read(op) || op == Op::map || !is_enqueued(op); }

  void choose_range(CommandSpec& command) {
    const Size room = size_of(command.buffer);
    const Size source_room = has_source(command.op) ? size_of(command.source) : room;
    command.size = length_within(std::min(room, source_room));
    command.at.offset = offset_within(room - command.size);
    command.other.offset = offset_within(source_room - command.size);
    if (command.op == Op::increment && command.source == command.buffer) command.other = command.at;
    if (command.op == Op::sub_buffer) {
      const Size alignment = capabilities_.sub_buffer_alignment;
      command.at.offset = random_.between(0, (room - 1) / alignment) * alignment;
      command.size = length_within(room - command.at.offset);
    }
    if (command.op == Op::fill) {
      command.period = std::min(Size{1} << random_.between(0, 7), std::bit_floor(command.size));
      command.size -= command.size % command.period;
      command.at.offset -= command.at.offset % command.period;
    }
  }

  void choose_box(CommandSpec& command) {
    const Size room = size_of(command.buffer);
    const Size other_room = has_source(command.op) ? size_of(command.source) : room + 256;
    command.rows = random_.pick<Size>({1, 2, 2, 3, 4, 5, 8, 17});
    command.slices = random_.pick<Size>({1, 1, 2, 2, 3});
    const Size widest = std::min(room, other_room) / (command.rows * command.slices);
    command.size = length_within(std::max<Size>(widest / random_.pick<Size>({1, 2, 4, 8}), 1));
    command.at = choose_layout(command, room);
    command.other = choose_layout(command, other_room);
  }

  /// A box that fits each image of the command, and its place at both ends.
  void choose_pixels(CommandSpec& command) {
    const auto shape_of = [&](Id buffer) {
      const model::Triple bytes = is_image(buffer) ? rules_.buffers().at(buffer).shape : model::Triple{};
      return is_image(buffer) ? model::Triple{bytes[0] / kPixelSize, bytes[1], bytes[2]}
                              : model::Triple{kLongestSide, kLongestSide, kLongestSide};
    };
    const model::Triple near = shape_of(command.buffer);
    const model::Triple far = shape_of(has_source(command.op) ? command.source : 0);
    std::array<model::Triple, 3> chosen{};
    auto& [box, at, other] = chosen;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      box[axis] = axis > 0 && is_map(command.op) ? 1 : length_within(std::min(near[axis], far[axis]));
      at[axis] = offset_within(near[axis] - box[axis]);
      other[axis] = offset_within(far[axis] - box[axis]);
    }
    std::tie(command.size, command.rows, command.slices) = std::tuple(kPixelSize * box[0], box[1], box[2]);
    command.at = {kPixelSize * at[0], at[1], at[2]};
    command.other = {kPixelSize * other[0], other[1], other[2]};
    command.misalignment -= command.misalignment % kPixelSize;
    const auto offset_in = [&](Id buffer) {
      const Size slack = size_of(buffer) - std::min(size_of(buffer), model::volume(command.box()));
      return Layout{offset_within(slack / kPixelSize) * kPixelSize};
    };
    if (command.op == Op::image_to_buffer) command.at = offset_in(command.buffer);
    if (command.op == Op::buffer_to_image) command.other = offset_in(command.source);
    if (far_storage(command.op) != Storage::host || random_.chance(50)) return;
    command.other.row_pitch = command.size + kPixelSize * random_.pick<Size>({0, 1, 3, 16});
    if (near[2] > 1 && random_.chance(60))
      command.other.slice_pitch = command.other.row_pitch * (command.rows + random_.between(0, 2));
  }

  Layout choose_layout(const CommandSpec& command, Size room) {
    for (int tries = 0; tries < 4; ++tries) {
      Layout layout;
      if (random_.chance(65)) layout.row_pitch = command.size + random_.pick<Size>({0, 1, 3, 16, command.size});
      const Size row_pitch = layout.with_pitches(command.box()).row_pitch;
      if (random_.chance(60)) layout.slice_pitch = row_pitch * (command.rows + random_.between(0, 2));
      layout.row = random_.pick<Size>({0, 0, 1, 2});
      layout.slice = random_.pick<Size>({0, 0, 1});
      if (layout.end_of(command.box()) > room) continue;
      layout.offset = offset_within(std::min(room - layout.end_of(command.box()), row_pitch));
      return layout;
    }
    return {};
  }

  void unmap(const CommandSpec& map) {
    const Id buffer = map.buffer;
    CommandSpec command = draft(Op::unmap, map.id);
    const bool writes = map.mode != MapMode::read;
    if (writes && map.mode != MapMode::invalidate && random_.chance(90)) {
      command.size = length_within(map.size);
      command.at.offset = offset_within(map.size - command.size);
    }
    if (add(command) && writes && random_.chance(35)) observe(buffer);
  }

  /// Brings a whole buffer to the host, if the rules allow.
  void observe(Id buffer) {
    if (!rules_.buffers().contains(buffer)) return;
    for (int tries = 0; tries < 4; ++tries) {
      CommandSpec command = draft(random_.chance(75) ? Op::read : Op::map, buffer);
      command.mode = MapMode::read;
      if (!add_on_whole(command)) continue;
      if (command.op == Op::map) add(draft(Op::unmap, sequence_.commands.back().id));
      return;
    }
  }

  Random random_;
  Scale scale_;
  const Capabilities& capabilities_;
  Sequence sequence_;
  Rules rules_;
  Size event_percent_;
  Size non_blocking_percent_;
  Size gated_percent_;
  Size created_ = 0;
};

}  // namespace

Sequence generate(std::uint64_t seed, std::uint64_t index, const Capabilities& capabilities) {
  if (!capabilities.left_out.empty()) check_feature_names(capabilities.left_out);
  const Random random(Random(Random(seed).next() + index).next());
  return Generator(random, scale_of(index), capabilities).run();
}

}  // namespace clgate::sequence
