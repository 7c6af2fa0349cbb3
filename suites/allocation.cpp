// When a buffer gets its memory, and whether it gives it back.

#include "memory/new_buffer.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

CLGATE_TRAIT(Allocation, Moment, "Whether a buffer gets its memory when it is created, or at first use",
             combine(every<Placement>(), kFirstUses).all_in(Profile::quick), .runs_alone = true) {
  const auto [placement, use] = GetParam();
  record_allocation(placement, use);
}

/// Those whose memory the driver takes.
constexpr std::array kOwnKinds{ObjectKind::image_2d,  ObjectKind::image_3d,   ObjectKind::svm_coarse,
                               ObjectKind::svm_fine,  ObjectKind::usm_device, ObjectKind::usm_host,
                               ObjectKind::usm_shared};

CLGATE_TRAIT(Allocation, ObjectMoment,
             "Whether an image, SVM or USM gets its memory when it is created, or at first use",
             combine(kOwnKinds, std::array{Command::write, Command::fill, Command::kernel})
                 .profiles([](ObjectKind kind, Command use) {
                   return use == Command::write || (is_usual(kind) && use == Command::kernel) ? Profile::standard
                                                                                              : Profile::deep;
                 }),
             .runs_alone = true) {
  const auto [kind, use] = GetParam();
  record_allocation(kind, use);
}

void record_release(Origin origin) {
  const WatchedBuffer watched = watch_new_buffer(origin, Command::kernel);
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

CLGATE_TRAIT(Allocation, ReleaseReturnsMemory, "Whether a buffer's memory comes back when it is released",
             combine(every<Placement>()).all_in(Profile::quick), .runs_alone = true) {
  record_release(std::get<0>(GetParam()));
}

CLGATE_TRAIT(Allocation, ObjectReturnsMemory,
             "Whether the memory of an image, SVM or USM comes back when it is released",
             combine(kOwnKinds).profiles([](ObjectKind kind) {
               return is_usual(kind) ? Profile::standard : Profile::deep;
             }),
             .runs_alone = true) {
  record_release(std::get<0>(GetParam()));
}

CLGATE_TRAIT(Allocation, FirstUseCostsMore, "Whether the first use of a buffer takes much longer than a later one",
             combine(std::array{Command::write, Command::kernel}).all_in(Profile::quick), .per_host = true) {
  const auto [use] = GetParam();
  record_timed_trait(first_use_ratio(Placement::device, use), 2,
                     "the first use of a buffer takes at least twice as long as a later one",
                     "the first use of a buffer costs about as much as a later one");
}

}  // namespace
}  // namespace clgate::suites
