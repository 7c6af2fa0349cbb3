#pragma once

#include <functional>
#include <map>
#include <string>

#include "program/folded_sequence.hpp"
#include "protocol/captured_call.hpp"

namespace clgate::program {

/// Turns the calls of a program into a sequence. Its memory grows with the program's live objects, and not with its
/// calls.
///
/// Lines with `times=0` are added so that data can be checked: they make and fill an object whose own lines were
/// folded away, stand in for a kernel whose output is read, and read what was written and would never be seen again.
class Traffic {
 public:
  void take(const protocol::CapturedCall& call);

  /// Call it once, after the last call.
  sequence::Sequence end();

  bool was_loaded() const { return was_loaded_; }
  std::uint64_t commands() const { return commands_; }

  /// What the sequence lacks or has simplified, a sentence for each kind of thing.
  std::vector<std::string> losses() const;

 private:
  using CommandSpec = sequence::CommandSpec;
  using Id = sequence::Id;
  using Key = std::pair<int, protocol::Address>;  ///< a process, and a handle or a pointer of it

  struct Object {
    CommandSpec creation;  ///< for a sub-buffer too, with its parent's flags
    Key parent;
    Id id = 0;  ///< 0 until it has a line
    bool is_used = false;
    bool needs_data = false;  ///< the program has put data there that no line has
    Key input;                ///< an argument of the kernel that did so
    std::uint64_t kernels_seen = 0;
    std::vector<CommandSpec> unread;  ///< a read of each place that a line has written, and none has read since
  };

  struct Mapping {
    Key object;
    CommandSpec map;  ///< with its id, if it has a line
    bool is_pinned = false;
  };

  void take_command(const protocol::CapturedCall& call);
  void take_kernel(const protocol::CapturedCall& call);
  void create(const protocol::CapturedCall& call);
  void release(const protocol::CapturedCall& call, std::map<Key, Object>::iterator object);
  void unmap(const protocol::CapturedCall& call);
  void transfer(const protocol::CapturedCall& call, CommandSpec command, Key target, Key source);
  void copy_svm(const protocol::CapturedCall& call);

  /// The command's line, or 0 if it was folded or lost. `prepare` gives its objects their lines first.
  Id fold(const protocol::CapturedCall& call, CommandSpec command, const std::vector<const Object*>& objects,
          const std::function<void(CommandSpec&)>& prepare, bool is_needed = false);
  Id line_of(Object& object);
  void give_data(Object& object, CommandSpec range);
  void look_at(Object& object);
  static void note_write(Object& object, const CommandSpec& write);

  CommandSpec command_of(const protocol::CapturedCall& call);
  Id queue_of(const protocol::CapturedCall& call);
  void place_on_host(CommandSpec& command, Key pointer, sequence::Size pixel) const;
  std::map<Key, Object>::iterator find(Key key, bool is_pointer);
  void lose(const protocol::CapturedCall& call, std::string_view why);

  FoldedSequence folded_;
  std::map<Key, Object> objects_;
  std::multimap<Key, Mapping> mappings_;  ///< by the mapped pointer
  std::map<std::pair<Key, bool>, Id> queues_;
  std::map<int, std::size_t> previous_;  ///< by thread
  std::map<int, protocol::Address> devices_;
  std::map<std::pair<std::string, std::string>, std::uint64_t> losses_;
  std::uint64_t commands_ = 0;
  std::uint64_t kernels_ = 0;
  bool was_loaded_ = false;
};

}  // namespace clgate::program
