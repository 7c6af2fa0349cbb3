// Whether the times that events report can be believed.

#include "check/check.hpp"
#include "support/command_kinds.hpp"
#include "support/simulator.hpp"

namespace clgate::suites {
namespace {

constexpr const char* kProfilingRule = "Profiling Operations on Memory Objects and Kernels";

testing::AssertionResult stamps_in_order(const cl::Event& event) {
  constexpr std::array kNames{"QUEUED", "SUBMIT", "START", "END"};
  const std::array stamps{
      event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(), event.getProfilingInfo<CL_PROFILING_COMMAND_SUBMIT>(),
      event.getProfilingInfo<CL_PROFILING_COMMAND_START>(), event.getProfilingInfo<CL_PROFILING_COMMAND_END>()};
  if (stamps.back() == 0) return violation("no stamps", "END is zero");
  for (std::size_t later = 1; later < stamps.size(); ++later) {
    if (stamps[later] >= stamps[later - 1]) continue;
    const std::string signature = fmt::format("{} is before {}", kNames[later], kNames[later - 1]);
    return violation(signature, fmt::format("{}, by {} ns", signature, stamps[later - 1] - stamps[later]));
  }
  return testing::AssertionSuccess();
}

std::string both_clocks(const Timing& timing) {
  return fmt::format("{} us from START to END, and {} us on the wall clock",
                     model::format_number(timing.event.value_or(0) * 1e6), model::format_number(timing.wall * 1e6));
}

CLGATE_CONTRACT(Profiling, StampsAreOrdered, "QUEUED, SUBMIT, START and END are in order, over hundreds of commands",
                combine(every<CommandKind>()), .rule = kProfilingRule) {
  const auto [kind] = GetParam();
  SampleCommand command(kind, Placement::device, 4_KiB, queue());
  Events events(256);

  // Most wait in line behind others, and some find the queue idle.
  for (std::size_t index = 0; index < events.size(); ++index) {
    command.enqueue(index % 8 == 0 ? CL_TRUE : CL_FALSE, &events[index]);
    if (index % 16 == 0) queue().finish();
  }
  queue().finish();

  for (std::size_t index = 0; index < events.size(); ++index) {
    ASSERT_TRUE(stamps_in_order(events[index])) << "command " << index + 1 << " of " << events.size();
  }
}

CLGATE_CONTRACT(Profiling, EventWithinWallClock, "An event never reports more time than passed on the wall clock",
                combine(every<CommandKind>()), .rule = kProfilingRule) {
  const auto [kind] = GetParam();
  constexpr double kClockDrift = 1.05;
  const double tick = static_cast<double>(session().device().getInfo<CL_DEVICE_PROFILING_TIMER_RESOLUTION>()) * 1e-9;
  SampleCommand command(kind, Placement::device, 1_MiB, queue());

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
    const cl::Buffer result(session().context(), CL_MEM_WRITE_ONLY, sizeof(cl_uint));
    const Launch spin{session().kernel_with("access", "spin", result, static_cast<cl_uint>(scale << 8)), 1};
    return [result, spin](cl::Event* event) { spin.enqueue(queue(), nullptr, event); };
  }
  require_hardware_speed();
  const Buffer buffer = make_buffer(Placement::device, scale * 6_MiB);
  const auto pinned = std::make_shared<Mapping>(pinned_memory(session(), buffer.size));
  return [=](cl::Event* event) {
    std::byte* const host = pinned->bytes().data();
    if (which == LongCommand::pinned_read)
      queue().enqueueReadBuffer(buffer, CL_FALSE, 0, buffer.size, host, nullptr, event);
    if (which == LongCommand::pinned_write)
      queue().enqueueWriteBuffer(buffer, CL_FALSE, 0, buffer.size, host, nullptr, event);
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
                combine(every<LongCommand>())) {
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

}  // namespace
}  // namespace clgate::suites
