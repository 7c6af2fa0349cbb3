#pragma once

// Timed transfers between pageable memory and an object of any kind, or a rectangle of a buffer.

#include "memory/matrix.hpp"
#include "memory/timed_transfers.hpp"

namespace clgate::memory {

/// The read and the write of each kind of image, SVM and USM that can be large.
std::vector<Cell> timed_transfers_of_objects();

class TimedObject {
 public:
  /// All of an object. Skips the check if the device lacks the kind.
  TimedObject(ObjectKind kind, std::size_t size);

  /// Rows of a buffer, which lie on the host with no padding.
  TimedObject(std::size_t width, std::size_t rows, std::size_t pitch);

  const Object& object() const { return *object_; }
  std::size_t size() const { return volume(object_->in_bytes(box_)); }

  /// One read or write, of data that its target does not hold yet.
  TimedTransfer time(Action action);

  /// Records one point of a series, with the host's copy of the same rows beside each repeat.
  void record_rate(Action action, const std::string& curve, const std::string& series);

 private:
  TimedObject(std::shared_ptr<Object> object, std::optional<Triple> rectangle, const Layout& layout);
  void transfer(Action action, Bytes host, cl::Event* event = nullptr) const;
  double time_host_copy(Action action);

  std::shared_ptr<Object> object_;
  bool is_rectangle_;
  Triple box_;
  Layout layout_;
  os::Pages sent_;
  os::Pages seen_;
  os::Pages spare_;
  std::optional<Pattern> payload_;
  Drained before_pages_go_;
};

}  // namespace clgate::memory
