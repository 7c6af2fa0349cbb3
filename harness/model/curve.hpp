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

/// What a rate says of its commands. All but the first come from a long run of them, and show what a median hides.
enum class Aspect {
  median,          ///< the time of a usual one
  throughput,      ///< the mean time, stalls included
  end_of_run,      ///< the speed of the last ones as a share of that of the first
  processor_time,  ///< what the whole process spends on each
  idle_time,       ///< what it spends once they are done
};
constexpr auto names_of(Aspect) { return std::array{"", "Sustained", "EndOfRun", "ProcessorTime", "IdleAfter"}; }

constexpr bool is_processor_time(Aspect aspect) { return aspect >= Aspect::processor_time; }

/// The rates that get one verdict: an operation on one kind of host memory, at every size, blocking or not.
struct Curve {
  Operation operation = Operation::other;
  std::optional<HostSide> memory;
  std::string object;  ///< what is read or written, such as "images"; empty for a range of a buffer
  Aspect aspect = Aspect::median;

  bool operator==(const Curve&) const = default;
};

/// Whether the bytes go between the host's memory and the device's.
constexpr bool is_transfer(Operation operation) { return operation <= Operation::migrate; }

/// Whether such a transfer brings the bytes to the host.
constexpr bool moves_to_host(Operation operation) {
  return operation == Operation::read || operation == Operation::map;
}

/// Whether it is the usual time of a plain read or write of a buffer.
inline bool is_read_or_upload(const Curve& curve) {
  return curve.operation <= Operation::write && curve.object.empty() && curve.aspect == Aspect::median;
}

/// "Readback", "Readback, pinned memory", "Readback of images" and "Processor time of readback, pinned memory".
std::string title_of(Operation operation);
std::string title_of(const Curve& curve);

}  // namespace clgate::model
