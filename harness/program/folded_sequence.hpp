#pragma once

#include <map>
#include <unordered_map>

#include "sequence/rules.hpp"

namespace clgate::program {

/// A valid sequence that grows from a stream of commands, and stays small. A command gets a line only if it is the
/// first of its shape to follow one of the shape before it, on its thread. Any other adds to the `times` of the line
/// that is most like it. So frames fold even if they come from several threads, or differ in their objects or offsets.
class FoldedSequence {
 public:
  /// What makes commands alike, from the closest likeness on: their shape and that of the one before, their shape,
  /// and their shape with sizes rounded.
  using Likeness = std::array<std::size_t, 3>;

  /// `objects` describes what it acts on, and stands in for `buffer` and `source`. `previous` is kept for each thread.
  static Likeness likeness_of(sequence::CommandSpec command, const std::vector<sequence::CommandSpec>& objects,
                              std::size_t& previous);

  /// Whether a command needs a line. As the sequence grows, a rougher likeness is enough to do without one.
  bool is_new(const Likeness& likeness) const;

  /// False if there is no like line.
  bool count(const Likeness& likeness);

  /// Adds a line and gives its id. If the command is not valid here, it gives 0 and objection() says why.
  sequence::Id add(sequence::CommandSpec command, const std::optional<Likeness>& likeness = {});
  std::string_view objection() const { return objection_; }
  bool admits(const sequence::CommandSpec& command) const { return rules_.objection(numbered(command)).empty(); }

  /// The index of a queue that is not in use yet, or of an old one if there are many.
  sequence::Id new_queue(bool out_of_order);

  const sequence::Sequence& sequence() const { return sequence_; }

  /// A command that only ends what another began may be added all the same.
  bool has_room_for(const sequence::CommandSpec& command) const;

 private:
  static constexpr std::size_t kMostQueues = 8;

  sequence::CommandSpec numbered(sequence::CommandSpec command) const;

  sequence::Sequence sequence_{{}, {}};
  sequence::Rules rules_{sequence::any_device(), std::vector<sequence::Queue>(kMostQueues + 1)};
  std::unordered_map<std::size_t, std::size_t> latest_;  ///< the index of the last line with each likeness
  sequence::Size bytes_ = 0;                             ///< of all objects and host memory
  std::size_t queues_asked_for_ = 0;
  std::string_view objection_;
};

}  // namespace clgate::program
