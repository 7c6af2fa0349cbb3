// Commands behind a user event that fails. What later calls in that context do is up to the driver, so those are
// traits.

#include <future>
#include <list>

#include "device/errors.hpp"
#include "memory/sample_command.hpp"
#include "memory/suite.hpp"
#include "os/stopwatch.hpp"

namespace clgate::suites {
namespace {

using namespace std::chrono_literals;

constexpr cl_int kFailure = -1000;
constexpr cl_int kNotYet = CL_QUEUED + 1;

enum class When { after_enqueue, before_enqueue };
constexpr auto names_of(When) { return std::array{"FailsLater", "HasFailed"}; }

/// Once a driver has let this process wait in vain at one place of the code, it is given much less time there.
bool soon(const auto& condition) {
  static double seconds_allowed = 1;
  for (const os::Stopwatch waiting; !condition(); std::this_thread::sleep_for(50us)) {
    if (waiting.seconds() < seconds_allowed) continue;
    seconds_allowed = 0.02;
    return condition();
  }
  return true;
}

cl_int status_of(const cl::Event& event) { return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); }

std::size_t claim_failed_wait(const char* function) {
  constexpr cl_int kError = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  return device::claim_status(function, kError, kError);
}

/// A command on a queue of its own, and the event that it will wait for in vain. It is never destroyed, since nothing
/// says that its queue can still be finished.
struct Doomed {
  explicit Doomed(const Cell& cell) : command(cell, 4_KiB, Placement::device, queue) {
    command.give_data();
    command.prepare();
    queue.finish();
  }

  void fail_event() { succeed("clSetUserEventStatus", clSetUserEventStatus(list.front()(), kFailure)); }

  cl::CommandQueue queue = session().make_queue();
  SampleCommand command;
  Events list{cl::UserEvent(session().context())};
  cl::Event event;
  std::atomic<int> callbacks = 0;
  std::atomic<cl_int> status_in_callback = kNotYet;
};

/// A context may be of no use once one of its commands has failed, and this worker's next check then gets another.
Doomed& doom(const Cell& cell) {
  meet({"user-event"});
  meet({sequence::kFailedEvent});
  if (!responds(session())) start_again_in_fresh_worker();
  static auto* const all = new std::list<Doomed>;
  return all->emplace_back(cell);
}

void enqueue_and_fail(Doomed& doomed) {
  // A driver may block the enqueue or the flush until the event has ended, so another thread fails it.
  std::future<void> failing;
  std::promise<void> submitted;
  failing = std::async(std::launch::async, [&doomed, submission = submitted.get_future()] {
    soon([&] { return submission.wait_for(0s) == std::future_status::ready; });
    doomed.fail_event();
  });
  doomed.command.issue({doomed.queue, CL_FALSE, &doomed.list, &doomed.event});
  const auto count = [](cl_event, cl_int status, void* data) {
    static_cast<Doomed*>(data)->status_in_callback = status;
    ++static_cast<Doomed*>(data)->callbacks;
  };
  doomed.event.setCallback(CL_COMPLETE, count, &doomed);
  doomed.queue.flush();
  submitted.set_value();
  failing.get();
}

/// Objects can be read only while the context works, and not while a map or a free of them is undecided.
void assert_did_not_run(Doomed& doomed, const Cell& cell) {
  assert_that(doomed.command.host_is_untouched());
  const Action action = row_of(cell.what).action;
  if ((action < Action::map || action == Action::kernel) && responds(session()))
    assert_that(doomed.command.objects_are_untouched());
}

Assertion has_failed(const cl::Event& event) {
  const auto claim_failed = [] { return device::claim_answer("the status, an error", 0x80000000, 0xffffffff); };
  if (!soon([&] { return status_of(event) <= CL_COMPLETE; }))
    return {"never ends", "the command still waits, though the user event that it waits for has failed",
            claim_failed()};
  if (status_of(event) < CL_COMPLETE) return {};
  return {"completed", "the command is CL_COMPLETE, though the user event that it waited for has failed",
          claim_failed()};
}

CLGATE_CONTRACT(Failure, CommandIsTerminated,
                "A command behind a user event that fails does not run, and its own event and a wait for it say so",
                sampled_cells(9), .rule = rules::kEvents) {
  Doomed& doomed = doom(std::get<0>(GetParam()));

  enqueue_and_fail(doomed);

  assert_that(has_failed(doomed.event));
  if (const cl_int status = clWaitForEvents(1, &doomed.event()); status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    fail("wait returned " + error_name(status), "a wait for the terminated command returned " + error_name(status),
         claim_failed_wait("clWaitForEvents"));
  assert_did_not_run(doomed, std::get<0>(GetParam()));
}

CLGATE_CONTRACT(Failure, ManyAreTerminated, "One command after another is terminated, for as long as the context works",
                combine(), .rule = rules::kEvents) {
  constexpr int kRounds = 64;
  for (int round = 0; round < kRounds && (round == 0 || responds(session())); ++round) {
    Doomed& doomed = doom({ObjectKind::buffer, round % 2 == 0 ? Command::write : Command::copy});

    enqueue_and_fail(doomed);

    assert_that(has_failed(doomed.event));
  }
}

CLGATE_CONTRACT(Failure, CallbackGetsError, "The callback of a terminated command runs once, and is given its error",
                combine(usual_cells()).where([](const Cell& cell) { return cell.kind == ObjectKind::buffer; }),
                .rule = rules::kEvents) {
  Doomed& doomed = doom(std::get<0>(GetParam()));

  enqueue_and_fail(doomed);

  require(static_cast<bool>(has_failed(doomed.event)), "the driver does not terminate the command");
  if (!soon([&] { return doomed.callbacks > 0; }))
    fail("never called", "the callback of a terminated command did not run", device::claim_called(&doomed, true));
  if (doomed.callbacks > 1) fail("called twice", "the callback of a terminated command ran more than once");
  if (doomed.status_in_callback >= CL_COMPLETE)
    fail("no error given",
         fmt::format("the callback of a terminated command was given {}", doomed.status_in_callback.load()));
}

CLGATE_CONTRACT(Failure, BlockingCallSaysSo, "A blocking call behind a failed user event returns the error for that",
                combine(usual_cells(), every<When>()).where([](const Cell& cell, When) {
                  return row_of(cell.what).can_block();
                }),
                .rule = rules::kTransfers) {
  const auto& [cell, when] = GetParam();
  Doomed& doomed = doom(cell);
  if (when == When::before_enqueue) doomed.fail_event();

  // On a thread of its own, so that a call which never returns costs no deadline.
  std::atomic<bool> has_started = false;
  const auto claim_error = [function = row_of(cell.what).function] { return claim_failed_wait(function); };
  auto call = std::async(std::launch::async, [&] {
    try {
      has_started = true;
      doomed.command.issue({doomed.queue, CL_TRUE, &doomed.list});
      return Assertion("returned CL_SUCCESS", "the call returned CL_SUCCESS", claim_error());
    } catch (const cl::Error& error) {
      if (error.err() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) return Assertion();
      return Assertion("returned " + error_name(error.err()), "the call returned " + error_name(error.err()),
                       claim_error());
    }
  });
  if (when == When::after_enqueue) {
    while (!has_started) std::this_thread::yield();
    std::this_thread::sleep_for(2ms);
    doomed.fail_event();
  }

  if (!soon([&] { return call.wait_for(0s) == std::future_status::ready; }))
    assert_before_commands_run(
        {"never returns", "the call still waits, though its user event has failed", device::claim_return()});
  assert_that(call.get(), "behind a failed user event");
  assert_did_not_run(doomed, cell);
}

enum class Later { same_queue, other_queue };
constexpr auto names_of(Later) { return std::array{"SameQueue", "OtherQueue"}; }

CLGATE_TRAIT(Failure, WhatLaterCommandsDo,
             "What becomes of a later command in the context of a terminated one, which is up to the driver",
             combine(every<Later>())) {
  Doomed& doomed = doom({ObjectKind::buffer, Command::write});
  const cl::CommandQueue later = std::get<0>(GetParam()) == Later::same_queue ? doomed.queue : session().make_queue();
  enqueue_and_fail(doomed);
  require(static_cast<bool>(has_failed(doomed.event)), "the driver does not terminate the command");

  std::string fate = "is refused";
  try {
    cl::Event event;
    doomed.command.issue({later, CL_FALSE, nullptr, &event});
    later.flush();
    fate = "never ends";
    if (soon([&] { return status_of(event) <= CL_COMPLETE; }))
      fate = status_of(event) == CL_COMPLETE ? "runs" : "fails";
  } catch (const cl::Error& error) {
    remark(fmt::format("{} returned {}", error.what(), error_name(error.err())));
  }
  record({.value = fate, .evidence = "events", .meaning = "after a command was terminated, a later one " + fate});
}

CLGATE_TRAIT(Failure, ObjectsAreLetGo, "Whether a terminated command lets go of its objects, which is up to the driver",
             combine(cells_that_may_release()).where([](const Cell& cell) {
               return cell.kind == ObjectKind::buffer;
             })) {
  Doomed& doomed = doom(std::get<0>(GetParam()));
  Destructors destructors;
  doomed.command.watch_all(destructors);
  enqueue_and_fail(doomed);
  require(static_cast<bool>(has_failed(doomed.event)), "the driver does not terminate the command");

  doomed.command.release_objects();
  doomed.event = cl::Event();

  const bool are_gone = soon([&] { return destructors.pending() == 0; });
  record({.value = are_gone ? "yes" : "no",
          .evidence = "destructor callbacks",
          .meaning = are_gone ? "the objects of a terminated command are destroyed at their last release"
                              : "a terminated command keeps its objects alive"});
}

}  // namespace
}  // namespace clgate::suites
