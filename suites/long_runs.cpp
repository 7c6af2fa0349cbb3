// What the median of a few transfers hides: stalls, a driver that slows down with use, and its processor time.
//
// These are further cases of the checks in transfer_rates.cpp, so that a filter for one size takes them along.

#include "memory/long_run.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

auto long_runs(const std::vector<std::size_t>& sizes) {
  return combine(std::array{HostSide::pinned, HostSide::pageable}, sizes,
                 std::array{Aspect::throughput, Aspect::end_of_run, Aspect::processor_time, Aspect::idle_time})
      .profiles([](HostSide side, std::size_t size, Aspect aspect) {
        const bool is_main = side == HostSide::pinned && size == 4_MiB;
        const bool is_usual = size == 4_MiB || (side == HostSide::pinned && size == 4_KiB);
        return is_main || (is_usual && aspect != Aspect::idle_time) ? Profile::standard : Profile::deep;
      });
}

void record_run(Operation operation, const std::tuple<HostSide, std::size_t, Aspect>& param) {
  const auto [side, size, aspect] = param;
  record_long_run(operation, side, size, aspect);
}

CLGATE_RATE(Readback, RateHolds, "A long run of reads has the throughput, the end and the processor time that it had",
            long_runs({1_MiB, 4_MiB, 16_MiB}), .runs_first = true) {
  record_run(Operation::read, GetParam());
}

CLGATE_RATE(Readback, LatencyHolds,
            "A long run of small reads takes no longer, and no more processor time, than it did",
            long_runs({4_KiB, 64_KiB}), .runs_first = true) {
  record_run(Operation::read, GetParam());
}

CLGATE_RATE(Upload, RateHolds, "A long run of writes has the throughput, the end and the processor time that it had",
            long_runs({1_MiB, 4_MiB, 16_MiB}), .runs_first = true) {
  record_run(Operation::write, GetParam());
}

CLGATE_RATE(Upload, LatencyHolds, "A long run of small writes takes no longer, and no more processor time, than it did",
            long_runs({4_KiB, 64_KiB}), .runs_first = true) {
  record_run(Operation::write, GetParam());
}

}  // namespace
}  // namespace clgate::suites
