// When a buffer gets its memory, and whether it gives it back.

#include "check/check.hpp"
#include "support/new_buffer.hpp"

namespace clgate::suites {
namespace {

CLGATE_TRAIT(Allocation, Moment, "Whether a buffer gets its memory when it is created, or at first use",
             combine(kPlacements, every<FirstUse>()).all_in(Profile::quick)) {
  const auto [placement, use] = GetParam();
  record_allocation(session(), placement, use);
}

CLGATE_TRAIT(Allocation, ReleaseReturnsMemory, "Whether a buffer's memory comes back when it is released",
             combine(kPlacements).all_in(Profile::quick)) {
  const auto [placement] = GetParam();
  const WatchedBuffer watched = watch_new_buffer(session(), placement, FirstUse::kernel);
  const Sighting* const witness = watched.witness();
  if (witness == nullptr) {
    if (!may_need_no_memory(placement, watched)) end_unseen();
    return record({"none taken", watched.evidence(), "the buffer takes no memory that could come back"});
  }

  watched.buffer->release();
  const bool returned = comes_true([&] { return !witness->is_held(); }, 0.3);

  record(
      {.value = returned ? "returned" : "kept",
       .evidence = watched.evidence(),
       .meaning = returned ? "a released buffer's memory comes back" : "the driver keeps a released buffer's memory"});
}

CLGATE_TRAIT(Allocation, FirstUseCostsMore, "Whether the first use of a buffer takes much longer than a later one",
             combine(std::array{FirstUse::write, FirstUse::kernel}).all_in(Profile::quick), .timed = true) {
  const auto [use] = GetParam();
  record_timed_trait(first_use_ratio(session(), Placement::device, use), 2,
                     "the first use of a buffer takes at least twice as long as a later one",
                     "the first use of a buffer costs about as much as a later one");
}

}  // namespace
}  // namespace clgate::suites
