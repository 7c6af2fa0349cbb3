// Event profiling that does not tell the truth.
#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

cl_ulong stamp(const Intercepted& c, cl_profiling_info param) { return ask<cl_ulong>(timeline::stamp, c.event, param); }

template <Ops Which>
bool end_of(const Intercepted& c) {
  return (c.event_op & Which) != 0 && asks<CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_COMPLETE>(c);
}

void scale_duration(Intercepted& c, const Mode& mode) {
  amend<cl_ulong>(c, [start = stamp(c, CL_PROFILING_COMMAND_START), factor = mode.number("factor")](cl_ulong end) {
    return start + std::max<cl_ulong>(1, static_cast<cl_ulong>(static_cast<double>(end - start) * factor));
  });
}

template <cl_profiling_info Param>
void just_before(Intercepted& c, const Mode&) {
  amend<cl_ulong>(c, [other = stamp(c, Param)](cl_ulong) { return other - 1000; });
}

std::atomic<cl_event> lagging_event;

bool moves_or_asks(const Intercepted& c) {
  if (c.op == kEventInfo) return c.event == lagging_event && asks<CL_EVENT_COMMAND_EXECUTION_STATUS>(c);
  return c.buffer.used && (flagged<CL_MIGRATE_MEM_OBJECT_HOST>(c) || c.buffer.written_on != device_of(c));
}

void lag(Intercepted& c, const Mode&) {
  if (c.op == kMigrate) return on_success(c, [](Intercepted& done) { lagging_event = done.event; });
  lagging_event = nullptr;
  answer(c, cl_int{CL_RUNNING});
}

}  // namespace

Family timestamps_faults() {
  return {
      "fault",
      "timestamps",
      {
          {"short-timestamps", "Events report a tiny part of the time that a command took", kStamp, "factor=0.0001",
           end_of<kEnqueues>, scale_duration},
          {"long-timestamps", "Events report ticks as nanoseconds, so commands seem to outlast the wall clock", kStamp,
           "factor=40", end_of<kEnqueues>, scale_duration},
          {"short-kernel-timestamps", "Kernel events report microseconds as nanoseconds", kStamp, "factor=0.001",
           end_of<kKernel>, scale_duration},
          {"end-before-start", "Now and then a command ends before it starts", kStamp, "every=67",
           asks<CL_PROFILING_COMMAND_END>, just_before<CL_PROFILING_COMMAND_START>},
          {"submit-before-queued", "A copy is submitted before it is queued", kStamp, "",
           [](const Intercepted& c) { return c.event_op == kCopy && c.param == CL_PROFILING_COMMAND_SUBMIT; },
           just_before<CL_PROFILING_COMMAND_QUEUED>},
          {"unmap-without-start", "An unmap's start stamp is zero", kStamp, "",
           [](const Intercepted& c) { return c.event_op == kUnmap && c.param == CL_PROFILING_COMMAND_START; },
           [](Intercepted& c, const Mode&) { answer(c, cl_ulong{0}); }},
          {"start-is-queued", "A command's event starts when it is queued, and so takes in the commands ahead of it",
           kStamp, "",
           [](const Intercepted& c) {
             return c.event_op != kKernel && asks<CL_PROFILING_COMMAND_SUBMIT, CL_PROFILING_COMMAND_START>(c);
           },
           [](Intercepted& c, const Mode&) { answer(c, stamp(c, CL_PROFILING_COMMAND_QUEUED)); }},
          {"map-ends-late", "The event of a map ends a second after the map", kStamp, "", end_of<kMap>,
           [](Intercepted& c, const Mode&) { amend<cl_ulong>(c, [](cl_ulong end) { return end + 1'000'000'000; }); }},
          {"moving-migration-lags", "A migration that had data to move is still running when its wait returns",
           kMigrate | kEventInfo, "", moves_or_asks, lag},
          {"fill-without-stamps", "A fill's event has no profiling information", kStamp, "",
           [](const Intercepted& c) { return c.event_op == kFill; }, fail_with<CL_PROFILING_INFO_NOT_AVAILABLE>},
      }};
}

}  // namespace clgate::faults
