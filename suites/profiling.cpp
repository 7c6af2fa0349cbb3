// Whether the times that events report can be believed.

#include <thread>

#include "memory/refusals.hpp"
#include "memory/sample_command.hpp"
#include "memory/suite.hpp"
#include "os/stopwatch.hpp"

namespace clgate::suites {
namespace {

constexpr const char* kProfilingRule = "Profiling Operations on Memory Objects and Kernels";

Assertion stamps_in_order(const cl::Event& event) {
  constexpr std::array kNames{"QUEUED", "SUBMIT", "START", "END"};
  const std::array stamps{
      event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(), event.getProfilingInfo<CL_PROFILING_COMMAND_SUBMIT>(),
      event.getProfilingInfo<CL_PROFILING_COMMAND_START>(), event.getProfilingInfo<CL_PROFILING_COMMAND_END>()};
  if (stamps.back() == 0) return {"no stamps", "END is zero", device::claim_answer("END", 1, UINT64_MAX)};
  for (std::size_t later = 1; later < stamps.size(); ++later) {
    if (stamps[later] >= stamps[later - 1]) continue;
    const std::string signature = fmt::format("{} is before {}", kNames[later], kNames[later - 1]);
    return {signature, fmt::format("{}, by {} ns", signature, stamps[later - 1] - stamps[later]),
            device::claim_order(kNames[later], stamps[later - 1], stamps[later])};
  }
  return {};
}

std::string both_clocks(const Timing& timing) {
  return fmt::format("{} us from START to END, and {} us on the wall clock",
                     model::format_number(timing.event.value_or(0) * 1e6), model::format_number(timing.wall * 1e6));
}

CLGATE_CONTRACT(Profiling, StampsAreOrdered, "QUEUED, SUBMIT, START and END are in order, over hundreds of commands",
                sampled_cells(9), .rule = kProfilingRule, .runs_alone = true) {
  SampleCommand command(std::get<Cell>(GetParam()), 4_KiB);
  Events events(256);

  // Most wait in line behind others, and some find the queue idle.
  for (std::size_t index = 0; index < events.size(); ++index) {
    command.enqueue(index % 8 == 0 ? CL_TRUE : CL_FALSE, &events[index]);
    if (index % 16 == 0) queue().finish();
  }
  queue().finish();

  for (std::size_t index = 0; index < events.size(); ++index) {
    assert_that(stamps_in_order(events[index]), fmt::format("command {} of {}", index + 1, events.size()));
  }
}

/// Whether the command's stamps are in order and lie between those of the finished commands around it.
Assertion is_stamped_in_turn(const std::function<void(cl::Event*)>& command) {
  const Buffer other(Placement::copy_host, 4_KiB);
  const auto neighbour = [&] {
    cl::Event event;
    page_marker(other, other.size).enqueue(queue(), nullptr, &event);
    queue().finish();
    return event;
  };
  const cl_ulong earliest = neighbour().getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
  cl::Event event;
  command(&event);
  queue().finish();
  const cl_ulong latest = neighbour().getProfilingInfo<CL_PROFILING_COMMAND_END>();

  if (Assertion ordered = stamps_in_order(event); !ordered) return ordered;
  const cl_ulong end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  if (const cl_ulong queued = event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(); queued < earliest)
    return {"queued too early", "QUEUED is before that of a command which had ended before the enqueue",
            device::claim_order("QUEUED", earliest, queued)};
  if (end > latest)
    return {"ends too late", "END is after that of a command which was enqueued once it had ended",
            device::claim_order("END of the later command", end, latest)};
  if (session().capabilities().version >= 200 && event.getProfilingInfo<CL_PROFILING_COMMAND_COMPLETE>() < end)
    return {"COMPLETE is before END", "COMPLETE is before END"};
  return {};
}

CLGATE_CONTRACT(Profiling, EveryFormIsStamped,
                "A command has all its stamps, from the time at which it ran, whether it blocks or not",
                combine(every_cell(), kCallForms)
                    .where([](const Cell& cell, const CallForm& form) { return form.with_event && form.suits(cell); })
                    .profiles([](const Cell& cell, const CallForm&) { return usual_or_one_in(3, cell); }),
                .rule = kProfilingRule) {
  const auto& [cell, form] = GetParam();
  if (cell.what == Command::svm_free) require_version(300);
  SampleCommand command(cell, 4_KiB);

  assert_that(
      is_stamped_in_turn([&, blocking = form.blocking](cl::Event* event) { command.enqueue(blocking, event); }));
}

enum class Fence { marker, barrier };
constexpr auto names_of(Fence) { return std::array{"Marker", "Barrier"}; }

CLGATE_CONTRACT(Profiling, FenceIsStamped, "A marker and a barrier have stamps like any other command",
                combine(every<Fence>()), .rule = kProfilingRule) {
  assert_that(is_stamped_in_turn([&](cl::Event* event) {
    if (std::get<0>(GetParam()) == Fence::marker) {
      queue().enqueueMarkerWithWaitList(nullptr, event);
    } else {
      queue().enqueueBarrierWithWaitList(nullptr, event);
    }
  }));
}

/// A driver may move an object by a hidden command of its own, and end the wait with the wrong one of the two.
void assert_ready_after_use_on(const cl::CommandQueue& user, const Cell& cell, Migration away_from_user) {
  SampleCommand command(cell, 64_KiB);
  command.migrate(away_from_user);
  for (int round = 0; round < 4; ++round) {
    command.use_by_kernel(user);
    command.prepare();
    cl::Event event;
    command.issue({.event = &event});

    event.wait();

    if (event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() != CL_COMPLETE)
      fail("not complete", "the wait for an event returned, and its status is not CL_COMPLETE",
           device::claim_answer("the status", CL_COMPLETE, CL_COMPLETE));
    assert_that(stamps_in_order(event));
    command.conclude();
  }
}

auto fetching_cells(const std::function<bool(const CommandInfo&, ObjectKind)>& wanted) {
  return combine(cells_where(wanted)).profiles([](const Cell& cell) { return usual_or_one_in(9, cell); });
}

CLGATE_CONTRACT(Profiling, ReadyAfterKernel,
                "Once a wait returns, a command on what a kernel has just used is complete and has its times",
                fetching_cells([](const CommandInfo& row, ObjectKind) { return row.action != Action::free; }),
                .rule = kProfilingRule) {
  assert_ready_after_use_on(queue(), std::get<Cell>(GetParam()), Migration::to_host);
}

CLGATE_CONTRACT(Profiling, ReadyAfterPeer,
                "Once a wait returns, a command on what another device has just used is complete and has its times",
                fetching_cells([](const CommandInfo& row, ObjectKind) { return !is_pointer(row.object); }),
                .rule = kProfilingRule, .needs_peer = true) {
  const Using both(pair_session());
  assert_ready_after_use_on(session().make_queue(0, 1), std::get<Cell>(GetParam()), Migration::to_device);
}

CLGATE_CONTRACT(Profiling, EventWithinWallClock, "An event never reports more time than passed on the wall clock",
                sampled_cells(9), .rule = kProfilingRule, .runs_alone = true) {
  constexpr double kClockDrift = 1.05;
  const double tick = session().capabilities().timer_tick;
  SampleCommand command(std::get<Cell>(GetParam()), 1_MiB);

  for (int round = 0; round < 8; ++round) {
    queue().finish();
    const Timing timing = time_command([&](cl::Event* event) { command.enqueue(CL_FALSE, event); });

    if (timing.event.value_or(0) > timing.wall * kClockDrift + 2 * tick) {
      suspect("longer than the wall clock", "the event outlasts its command: " + both_clocks(timing));
    }
  }
}

enum class LongCommand { kernel, pinned_read, pinned_write };
constexpr auto names_of(LongCommand) { return std::array{"Kernel", "PinnedRead", "PinnedWrite"}; }

/// A command whose time grows with `scale`.
std::function<void(cl::Event*)> long_command(LongCommand which, std::size_t scale) {
  if (which == LongCommand::kernel) {
    const Buffer result(Placement::device, sizeof(cl_uint), {.access = CL_MEM_WRITE_ONLY, .unused = true});
    const Launch spin = launch_of("access", "spin", 1, result, static_cast<cl_uint>(scale << 8));
    return [result, spin](cl::Event* event) { spin.enqueue(queue(), nullptr, event); };
  }
  require_hardware_speed();
  const Buffer buffer(Placement::device, scale * 6_MiB);
  const auto pinned = std::make_shared<Mapping>(pinned_memory(buffer.size));
  return [=](cl::Event* event) {
    const Operand end{buffer(), pinned->bytes().data()};
    enqueue(which == LongCommand::pinned_read ? Command::read : Command::write, {end, end, buffer.shape},
            {.event = event});
  };
}

/// The try whose event covers most of the wall clock, since a busy host only adds to the latter. Absent if the command
/// can be over within a millisecond.
std::optional<Timing> best_covered(const std::function<void(cl::Event*)>& command, double enough) {
  const auto share = [](const Timing& timing) { return timing.event.value_or(0) / timing.wall; };
  time_command(command);
  std::optional<Timing> best;
  for (int attempt = 0; attempt < 20 && !(best && share(*best) >= enough); ++attempt) {
    const Timing timing = time_command(command);
    if (timing.wall < 1e-3) return std::nullopt;
    if (!best || share(timing) > share(*best)) best = timing;
  }
  return best;
}

CLGATE_CONTRACT(Profiling, EventCoversLongCommand,
                "The event of a command that lasts over 1 ms reports a good part of that time",
                combine(every<LongCommand>()), .runs_alone = true) {
  const auto [which] = GetParam();
  constexpr double kLeastShare = 1.0 / 3;
  constexpr double kSurelyLong = 0.02;
  const std::size_t largest = which == LongCommand::kernel ? 64_KiB : 16;
  std::optional<Timing> timing;

  // On a busy host a short command can seem long, so a poor share is tried again with a longer one.
  for (std::size_t scale = 4; scale <= largest && !(timing && timing->wall > kSurelyLong); scale *= 4) {
    timing = best_covered(long_command(which, scale), kLeastShare);
    if (timing && timing->event.value_or(0) >= kLeastShare * timing->wall) return remark(both_clocks(*timing));
  }

  require_of_host(timing.has_value(), "even the largest command is over within 1 ms");
  suspect("far below the wall clock", "the event misses most of its command: " + both_clocks(*timing));
}

/// A kernel that takes half a millisecond or more, on a buffer of its own.
struct Neighbour {
  Neighbour() {
    for (;; scale *= 2) {
      enqueue = long_command(LongCommand::kernel, scale);
      if (scale == 4_KiB || shortest_of(2, [&] { return time_command(enqueue).wall; }) > 5e-4) return;
    }
  }

  std::size_t scale = 1;
  std::function<void(cl::Event*)> enqueue;
};

double seconds_since(cl_ulong zero, cl_ulong stamp) {
  return static_cast<double>(static_cast<cl_long>(stamp - zero)) * 1e-9;
}

/// START and END, in seconds from `zero`.
std::pair<double, double> span_of(const cl::Event& event, cl_ulong zero) {
  return {seconds_since(zero, event.getProfilingInfo<CL_PROFILING_COMMAND_START>()),
          seconds_since(zero, event.getProfilingInfo<CL_PROFILING_COMMAND_END>())};
}

enum class Company { busy, idle };
constexpr auto names_of(Company) { return std::array{"BetweenKernels", "BetweenPauses"}; }

CLGATE_CONTRACT(Profiling, EventIsItsOwn,
                "START and END are those of the command itself, and take in neither its neighbours nor a pause",
                combine(every_cell(), every<Company>(), std::array{Placement::device, Placement::use_host})
                    .where([](const Cell& cell, Company, Placement placement) {
                      return placement == Placement::device || cell.kind == ObjectKind::buffer;
                    })
                    .profiles([](const Cell& cell, Company company, Placement placement) {
                      const Action action = row_of(cell.what).action;
                      const bool may_move_nothing = action == Action::map || action == Action::unmap;
                      return placement == Placement::device || may_move_nothing ? usual_or_one_in(12, cell, company)
                                                                                : Profile::deep;
                    }),
                .rule = kProfilingRule, .runs_alone = true) {
  const auto& [cell, company, placement] = GetParam();
  constexpr std::chrono::duration<double> kPause(1e-3);
  const Neighbour& neighbour = kept<Neighbour>();
  SampleCommand command(cell, 64_KiB, placement);
  command.enqueue(CL_FALSE, nullptr);
  const auto pause_after = [idle = company == Company::idle, kPause](const cl::Event& event) {
    if (!idle) return;
    event.wait();
    std::this_thread::sleep_for(kPause);
  };
  cl::Event before;
  cl::Event own;
  cl::Event after;
  cl_ulong zero = 0;

  // On a busy host the first kernel may be over before the command is enqueued, and is then no neighbour. So each
  // try doubles it, until it outlasts a time slice of the scheduler.
  constexpr double kLongestTrySeconds = 0.05;
  for (std::size_t scale = neighbour.scale; scale <= 1_MiB; scale *= 2) {
    const auto first = scale == neighbour.scale ? neighbour.enqueue : long_command(LongCommand::kernel, scale);
    command.prepare();
    const os::Stopwatch stopwatch;
    first(&before);
    pause_after(before);
    command.issue({.event = &own});
    pause_after(own);
    neighbour.enqueue(&after);
    drain(queue());
    command.conclude();
    zero = before.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    const double queued = seconds_since(zero, own.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>());
    if (company == Company::idle || queued < span_of(before, zero).second / 4) break;
    if (stopwatch.seconds() > kLongestTrySeconds) break;
  }

  // Half of each is enough, so that engines whose clocks differ a little, or that overlap, pass.
  const auto [start, end] = span_of(own, zero);
  const double first_end = span_of(before, zero).second;
  const auto [last_start, last_end] = span_of(after, zero);
  const double tick = session().capabilities().timer_tick;
  const double earliest = (company == Company::idle ? first_end + kPause.count() / 2 : first_end / 2) - tick;
  const double latest =
      (company == Company::idle ? last_start - kPause.count() / 2 : (last_start + last_end) / 2) + tick;
  if (start >= earliest && end <= latest) return;
  suspect(start < earliest ? "starts too early" : "ends too late",
          fmt::format(
              "its event lasts from {:.0f} to {:.0f} us, between kernels from 0 to {:.0f} and from {:.0f} to {:.0f}{}",
              start * 1e6, end * 1e6, first_end * 1e6, last_start * 1e6, last_end * 1e6,
              company == Company::idle ? ", though the queue was idle for 1000 us on each side" : ""));
}

}  // namespace
}  // namespace clgate::suites
