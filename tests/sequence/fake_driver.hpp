#pragma once

#include "sequence/execute.hpp"

namespace clgate::sequence {

enum class Bug {
  none,
  overruns_unaligned_target,
  stale_second_map,
  loses_unmap_of_sub_buffer,
  loses_fill_without_event,
  read_returns_early,
  takes_source_late,
  ignores_wait_lists,
  ignores_user_events,
  truncates_large_copy,
  wrong_default_pitch,
  kernel_ignores_origin,
  loses_kernel_on_second_device,
  migration_discards
};
constexpr auto names_of(Bug) {
  return std::array{"None",
                    "OverrunsUnalignedTarget",
                    "StaleSecondMap",
                    "LosesUnmapOfSubBuffer",
                    "LosesFillWithoutEvent",
                    "ReadReturnsEarly",
                    "TakesSourceLate",
                    "IgnoresWaitLists",
                    "IgnoresUserEvents",
                    "TruncatesLargeCopy",
                    "WrongDefaultPitch",
                    "KernelIgnoresOrigin",
                    "LosesKernelOnSecondDevice",
                    "MigrationDiscards"};
}

/// Runs the sequence on a driver in memory that is as awkward as the specification allows: it keeps its own copy of
/// every buffer, and runs commands as late, or as far out of order, as their waits permit.
std::optional<model::Observation> run_on_fake(const Sequence& sequence, const Capabilities& capabilities, Bug bug);

}  // namespace clgate::sequence
