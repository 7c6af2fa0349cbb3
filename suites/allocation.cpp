// When a buffer gets its memory, and whether it gives it back.

#include "memory/new_buffer.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

CLGATE_TRAIT(Allocation, Moment, "Whether a buffer gets its memory when it is created, or at first use",
             combine(every<Placement>(), kFirstUses).all_in(Profile::quick)) {
  const auto [placement, use] = GetParam();
  record_allocation(placement, use);
}

CLGATE_TRAIT(Allocation, ReleaseReturnsMemory, "Whether a buffer's memory comes back when it is released",
             combine(every<Placement>()).all_in(Profile::quick)) {
  const auto [placement] = GetParam();
  const WatchedBuffer watched = watch_new_buffer(placement, Command::kernel);
  const CounterGrowth* const witness = watched.witness();
  if (witness == nullptr)
    return record({"none taken", watched.evidence(), "the buffer takes no memory that could come back"});

  watched.buffer->release();
  const bool returned = comes_true([&] { return !witness->is_held(); }, 0.3);

  record(
      {.value = returned ? "returned" : "kept",
       .evidence = watched.evidence(),
       .meaning = returned ? "a released buffer's memory comes back" : "the driver keeps a released buffer's memory"});
}

CLGATE_TRAIT(Allocation, FirstUseCostsMore, "Whether the first use of a buffer takes much longer than a later one",
             combine(std::array{Command::write, Command::kernel}).all_in(Profile::quick), .timed = true) {
  const auto [use] = GetParam();
  record_timed_trait(first_use_ratio(Placement::device, use), 2,
                     "the first use of a buffer takes at least twice as long as a later one",
                     "the first use of a buffer costs about as much as a later one");
}

}  // namespace
}  // namespace clgate::suites
