#pragma once

#include <map>
#include <set>
#include <string_view>

#include "sequence/command.hpp"
#include "sequence/features.hpp"

namespace clgate::sequence {

/// Of any field of a command. Kernels index with 32 bits.
inline constexpr Size kLargestNumber = Size{1} << 30;

/// The bytes that a buffer or sub-buffer stands for.
struct Extent {
  Id root = 0;  ///< the buffer that owns them
  Size origin = 0;
  Size size = 0;
};

bool overlap(const Extent& one, const Extent& other);

/// Follows a sequence's buffers and mappings, and refuses any command that is invalid, undefined or left out.
/// Races are not its concern: the model adds the waits that rule them out.
class Rules {
 public:
  struct Buffer {
    Extent extent;
    Access access = Access::any;
    ObjectKind kind = ObjectKind::buffer;
    model::Triple shape = {};        ///< of an image, with its rows in bytes
    bool on_unaligned_host = false;  ///< USE_HOST_PTR, with a pointer inside a page
    Format format = {};
  };

  Rules(Capabilities capabilities, std::vector<Queue> queues)
      : capabilities_(std::move(capabilities)), queues_(std::move(queues)) {}

  /// Why the command may not come next; empty if it may.
  std::string_view objection(const CommandSpec& command) const;

  /// Takes note of a command to which there is no objection.
  void record(const CommandSpec& command);

  /// Records the command if there is no objection.
  bool admit(const CommandSpec& command);

  /// The command's features from features_of(), and those that depend on its buffers.
  Features features(const CommandSpec& command) const;

  const std::map<Id, Buffer>& buffers() const { return buffers_; }         ///< not yet released
  const std::map<Id, CommandSpec>& mappings() const { return mappings_; }  ///< not yet unmapped; see placed()
  const Extent& extent(Id buffer) const { return buffers_.at(buffer).extent; }
  ObjectKind kind(Id buffer) const { return buffers_.at(buffer).kind; }

  /// That of the image which the command makes or uses.
  Format format_of(const CommandSpec& command) const;

  /// The layout with the pitches of the buffer, if that is an image, whose bytes are taken to lie row after row.
  Layout placed(Id buffer, Layout layout) const;

 private:
  // Each function named to_... gives the objection to one aspect of a command, or an empty one.
  std::string_view to_creation(const CommandSpec& command) const;
  std::string_view to_kinds(const CommandSpec& command) const;
  std::string_view to_form(const CommandSpec& command) const;
  std::string_view to_operands(const CommandSpec& command) const;
  std::string_view to_use(const CommandSpec& command, Id buffer, const Layout& layout, bool writes) const;
  std::string_view to_source(const CommandSpec& command) const;
  std::string_view to_map(const CommandSpec& command) const;
  std::string_view to_unmap(const CommandSpec& command) const;
  CommandSpec as_range(CommandSpec map) const;
  bool is_mapped(Id buffer, bool for_writing_only) const;

  Capabilities capabilities_;
  std::vector<Queue> queues_;
  std::map<Id, Buffer> buffers_;
  std::map<Id, CommandSpec> mappings_;
  /// The arguments that last held SVM or USM, each as its kernel and whether it is the source.
  std::set<std::pair<Op, bool>> pointer_arguments_;
  Id last_id_ = 0;
};

/// The first objection to the sequence, with the command's number; empty if it is valid.
std::string objection_to(const Sequence& sequence, const Capabilities& capabilities);

/// Capabilities that allow whatever some device might.
Capabilities any_device();

}  // namespace clgate::sequence
