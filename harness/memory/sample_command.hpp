#pragma once

// A command on objects of its own, for checks that care about its side effects and not about its data.

#include "memory/matrix.hpp"
#include "memory/memory_use.hpp"

namespace clgate::memory {

/// It can be enqueued any number of times.
class SampleCommand : boost::noncopyable {
 public:
  /// `size` is a multiple of 4 KiB. Skips the check if the device cannot do the command.
  SampleCommand(const Cell& cell, std::size_t size, Placement placement = Placement::device,
                cl::CommandQueue on = queue());
  ~SampleCommand();

  /// Has a kernel use its objects and waits, so that the command may have to fetch them.
  void use_by_kernel(const cl::CommandQueue& by);

  /// If it is a migration, sets where it takes its objects from now on.
  void migrate(Migration where) {
    if (info_.action == Action::migrate) operands_.flags = flags_of(where);
  }

  /// Does what must come first, and may block: the map before an unmap, or the memory for a free.
  void prepare();

  /// What issue() gives the call, once the command is prepared.
  Operands operands() const { return is_map_or_unmap() ? operands_of(info_.action) : operands_; }

  /// Gives its objects data, and tells whether they and its host memory still hold that.
  void give_data() const;
  Assertion objects_are_untouched() const;
  Assertion host_is_untouched() const;

  /// Enqueues the command itself.
  void issue(const Call& call);

  /// Does what must follow, and may block: the unmap of a map.
  void conclude();

  /// Prepares, issues and concludes the command on its own queue.
  void enqueue(cl_bool blocking, cl::Event* event);

  /// Watches every object that it has made, or only those that the command names.
  void watch_all(Destructors& destructors) const;
  void watch_used(Destructors& destructors) const;

  /// After this it can no longer be enqueued.
  void release_objects() { pairs_.clear(); }

 private:
  bool is_map_or_unmap() const { return info_.action == Action::map || info_.action == Action::unmap; }
  Operands operands_of(Action map_or_unmap) const;
  void follow(Action action, const Call& call);

  CommandInfo info_;
  cl::CommandQueue queue_;
  std::vector<std::byte> host_;
  std::map<Storage, std::vector<std::shared_ptr<Object>>> pairs_;
  std::vector<cl_mem> handles_;
  std::vector<std::byte> fill_;
  Operands operands_;
  void* mapped_ = nullptr;
};

/// The cells whose objects may be released once the command is enqueued. After that, a map could not be undone.
std::vector<Cell> cells_that_may_release();

/// The ways to call a command.
struct CallForm {
  const char* name;
  cl_bool blocking;
  bool with_event;

  bool suits(const Cell& cell) const { return blocking == CL_FALSE || row_of(cell.what).can_block(); }
  void enqueue(SampleCommand& command) const;
};
inline constexpr std::array<CallForm, 4> kCallForms{{{"NoEvent", CL_FALSE, false},
                                                     {"Event", CL_FALSE, true},
                                                     {"BlockingNoEvent", CL_TRUE, false},
                                                     {"BlockingEvent", CL_TRUE, true}}};

/// Enqueues it in each form that suits its cell, and waits.
void run_in_every_form(SampleCommand& command, const Cell& cell);

}  // namespace clgate::memory
