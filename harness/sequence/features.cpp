#include "sequence/features.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/text.hpp"
#include "os/error.hpp"

namespace clgate::sequence {
namespace {

/// Whether there are gaps between the rows, and the height of the box is the row pitch. A driver that mixes the height
/// up with the width then takes the box for one block.
bool has_as_many_rows_as_pitch(const CommandSpec& command, Format format) {
  const Size pitch = command.other.with_pitches(command.box()).row_pitch;
  if (command.size >= pitch) return false;
  if (is_rect(command.op)) return command.rows == pitch && command.at.row_pitch == pitch;
  return is_of_image(command.op) && command.rows * pixel_size(format) == pitch;
}

/// The features that a command either has or lacks, each with whether this one has it.
auto switches_of(const CommandSpec& command, const Queue& queue, Format format = {}) {
  const bool enqueued = is_enqueued(command.op);
  const Layout host = command.other.with_pitches(command.box());
  const auto has_default = [](const Layout& layout) { return layout.row_pitch == 0 || layout.slice_pitch == 0; };
  return std::array{
      std::pair{"unaligned-host", command.misalignment != 0},
      std::pair{"default-pitch", is_rect(command.op) && (has_default(command.at) || has_default(command.other))},
      std::pair{"padded-rows", is_of_image(command.op) && host.row_pitch > command.size},
      std::pair{"padded-slices", is_of_image(command.op) && host.slice_pitch > host.row_pitch * command.rows},
      std::pair{"rows-equal-pitch", has_as_many_rows_as_pitch(command, format)},
      std::pair{"at-buffer-offset", (command.op == Op::image_to_buffer && command.at.offset != 0) ||
                                        (command.op == Op::buffer_to_image && command.other.offset != 0)},
      std::pair{"wide-pattern", command.period > kWidestPlainPattern},
      std::pair{"large", command.size * command.rows * command.slices >= kFirstLargeSize},
      std::pair{kFarOffset, command.at.offset >= kFirstFarOffset},
      std::pair{"non-blocking", command.non_blocking},
      std::pair{"event", command.event},
      std::pair{"user-event", command.gated},
      std::pair{"extra-waits", command.extra_waits > 0},
      std::pair{"second-queue", command.queue > 0},
      std::pair{kSecondDevice, enqueued && queue.device > 0},
      std::pair{"out-of-order", enqueued && queue.out_of_order}};
}

/// Calls `visit` with each choice of the command whose first value is the plain one. The kind has features of its own,
/// and the format has none.
template <class Visit>
void for_each_choice(const CommandSpec& command, Visit visit) {
  for_each_field(
      [&]<class Field>(const char*, const Field& field) {
        if constexpr (model::Named<Field> && !std::is_same_v<Field, ObjectKind> && !std::is_same_v<Field, Format>)
          visit(field);
      },
      command);
}

Features features_of_checks_only() {
  return {kRecorded,
          kRepeated,
          kImageOverSubBuffer,
          kSharedQueue,
          kFailedEvent,
          kImagesInOpenClC12,
          row_of(ObjectKind::image_1d_buffer).feature,
          row_of(ObjectKind::image_2d_buffer).feature};
}

/// The features that no command on a buffer or a sub-buffer has.
Features features_of_other_objects() {
  Features features{kSvmBehindFree, "buffer-after-pointer"};
  for (const model::ObjectKindInfo& kind : model::kObjectKinds) {
    if (storage_of(kind.value) != Storage::buffer) add_features_of(kind.value, features);
  }
  for (std::size_t index = 0; index < names_of(Op{}).size(); ++index) {
    const auto op = static_cast<Op>(index);
    if (is_of_image(op) || op == Op::free) features.insert(model::name_of(op));
  }
  return features;
}

}  // namespace

bool can_have(const std::string& entry, bool on_all_objects) {
  static const Features of_checks = features_of_checks_only();
  static const Features of_other_objects = features_of_other_objects();
  return std::ranges::none_of(model::split(entry, "+"), [&](const std::string& part) {
    return of_checks.contains(part) || (!on_all_objects && of_other_objects.contains(part));
  });
}

std::vector<std::string_view> features_of_commands() {
  std::vector<std::string_view> names{kRecorded};
  for (const auto& [name, present] : switches_of({}, {})) names.emplace_back(name);
  for_each_choice({}, [&](auto choice) {
    const auto values = names_of(choice);
    if constexpr (!std::is_same_v<decltype(choice), Op>) names.insert(names.end(), values.begin() + 1, values.end());
  });
  return names;
}

Features feature_names() {
  Features names = features_of_checks_only();
  names.insert({kConcurrentSubBuffers, kFinishAfterFlush, kMapBehindUnmap, kSvmBehindFree, "buffer-after-pointer",
                "on-unaligned-host", "padding-past-end", "unequal-origins", "across-types"});
  for (const model::ObjectKindInfo& kind : model::kObjectKinds) add_features_of(kind.value, names);
  for (const char* op : names_of(Op{})) names.insert(op);
  for (const std::string_view name : features_of_commands()) names.insert(name);
  return names;
}

Features features_of(const CommandSpec& command, const Queue& queue, Format format) {
  Features features{model::name_of(command.op)};
  for (const auto& [name, present] : switches_of(command, queue, format)) {
    if (present) features.insert(name);
  }
  for_each_choice(command, [&](auto choice) {
    if (choice != decltype(choice){}) features.insert(model::name_of(choice));
  });
  return features;
}

void add_features_of(ObjectKind kind, Features& features) {
  if (kind != ObjectKind::buffer) features.insert(row_of(kind).feature);
  if (storage_of(kind) == Storage::image) features.insert("on-image");
  if (storage_of(kind) == Storage::svm) features.insert("on-svm");
  if (storage_of(kind) == Storage::usm) features.insert("on-usm");
}

// This runs before each command of a check, so it allocates nothing.
bool has_all(const Features& features, std::string_view entry) {
  entry.remove_prefix(std::min(entry.find_first_not_of('+'), entry.size()));
  while (features.contains(entry.substr(0, entry.find('+')))) {
    entry.remove_prefix(std::min(entry.find_first_not_of('+', entry.find('+')), entry.size()));
    if (entry.empty()) return true;
  }
  return false;
}

const std::string* entry_matching(const Features& features, const std::set<std::string>& left_out) {
  const auto found = std::ranges::find_if(left_out, [&](const std::string& entry) { return has_all(features, entry); });
  return found == left_out.end() ? nullptr : &*found;
}

std::string widened(const std::string& entry, const std::set<std::string>& others) {
  const auto without_kind = [](const std::string& whole) {
    std::vector<std::string> parts = model::split(whole, "+");
    for (const model::ObjectKindInfo& kind : model::kObjectKinds) {
      if (storage_of(kind.value) == Storage::image) std::erase(parts, kind.feature);
    }
    return model::join(parts, "+");
  };
  const std::string wide = without_kind(entry);
  const auto is_alike = [&](const std::string& other) { return other != entry && without_kind(other) == wide; };
  return std::ranges::any_of(others, is_alike) ? wide : entry;
}

void check_feature_names(const std::set<std::string>& left_out) {
  const Features known = feature_names();
  for (const std::string& entry : left_out) {
    for (const std::string& part : model::split(entry, "+")) {
      if (known.contains(part)) continue;
      throw Error(fmt::format("sequences have no feature '{}'; they have: {}", model::clean_line(part),
                              fmt::join(known, ", ")));
    }
  }
}

}  // namespace clgate::sequence
