#pragma once

#include <array>
#include <optional>
#include <string>

#include "model/names.hpp"

namespace clgate::model {

/// What a rate times.
enum class Operation {
  read,
  write,
  map,
  unmap,
  both_ways,
  migrate,
  copy,
  fill,
  kernel_read,
  kernel_write,
  kernel_copy,
  kernel_access,
  private_array,
  other,
};
constexpr auto names_of(Operation) {
  return std::array{"read", "write",       "map",          "unmap",       "both ways",     "migrate",       "copy",
                    "fill", "kernel read", "kernel write", "kernel copy", "kernel access", "private array", "other"};
}

/// The host's end of a read or a write.
enum class HostSide { pinned, pageable, unaligned, untouched };
constexpr auto names_of(HostSide) { return std::array{"Pinned", "Pageable", "Unaligned", "Untouched"}; }

/// The rates that get one verdict: an operation on one kind of host memory, at every size, blocking or not.
struct Curve {
  Operation operation = Operation::other;
  std::optional<HostSide> memory;
  std::string object;  ///< what is read or written, such as "images"; empty for a range of a buffer

  bool operator==(const Curve&) const = default;
};

/// Whether the bytes go between the host's memory and the device's.
constexpr bool is_transfer(Operation operation) { return operation <= Operation::migrate; }

/// Whether it is a plain read or write of a buffer.
inline bool is_read_or_upload(const Curve& curve) {
  return curve.operation <= Operation::write && curve.object.empty();
}

/// "Readback", "Readback, pinned memory" and "Readback of images".
std::string title_of(Operation operation);
std::string title_of(const Curve& curve);

}  // namespace clgate::model
