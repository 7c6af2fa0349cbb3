// Copies, fills and kernels that are recorded once and run again and again: cl_khr_command_buffer.

#include "memory/command_buffer.hpp"

#include "memory/leaks.hpp"
#include "memory/sample_command.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 8_KiB;
constexpr int kReplays = 3;

template <class Route>
auto recorded_routes() {
  return combine(on_every_kind<Route>())
      .where([](const On<Route>& on) { return CommandBuffer::recorder_of(on.what.command) != nullptr; })
      .profiles([](const On<Route>& on) { return usual_or_one_in(2, on); });
}

auto recorded_cells() {
  return cells_where([](const CommandInfo& row, ObjectKind kind) {
    return is_usual(kind) && !is_pointer(row.object) && CommandBuffer::recorder_of(row.value) != nullptr;
  });
}

Writer plain_writer(const Object& object) { return command_for(object.kind, Action::write); }

CLGATE_CONTRACT(CommandBuffer, WriterRunsAgain,
                "A recorded command writes nothing until it is run, and then writes the current data each time",
                recorded_routes<Writer>(), .rule = rules::kCommandBuffers) {
  const auto& [kind, writer, name] = std::get<0>(GetParam());
  const auto object = make_object(kind, kSize);
  Write write(writer, *object, object->inside());
  write_by(plain_writer(*object), *object, object->whole());
  CommandBuffer commands;
  write.enqueue({.recording = &commands});
  commands.finalize();
  assert_that(is_intact(*object), "before it is run");

  for (int replay = 1; replay <= kReplays; ++replay) {
    write_by(plain_writer(*object), *object, object->whole());
    write.renew();

    commands.run();

    assert_that(is_intact(*object), fmt::format("run {}", replay));
  }
}

CLGATE_CONTRACT(CommandBuffer, ReaderRunsAgain, "A recorded command reads the current data each time that it is run",
                recorded_routes<Reader>(), .rule = rules::kCommandBuffers) {
  const auto& [kind, reader, name] = std::get<0>(GetParam());
  const auto object = make_object(kind, kSize);
  Read read(reader, *object, object->inside());
  CommandBuffer commands;
  read.enqueue({.recording = &commands});
  commands.finalize();

  for (int replay = 1; replay <= kReplays; ++replay) {
    write_by(plain_writer(*object), *object, object->whole());

    commands.run();

    assert_that(read.is_right(), fmt::format("run {}", replay));
  }
}

CLGATE_CONTRACT(CommandBuffer, CommandsKeepTheirOrder,
                "A command buffer waits for its wait list, and runs its commands in their order",
                combine(Writers{Command::fill, Command::copy, Command::kernel}), .rule = rules::kCommandBuffers) {
  const Buffer buffer(Placement::device, 256_KiB);
  Write first(Command::copy, buffer, buffer.whole());
  Write second(std::get<0>(GetParam()), buffer, Range{1_KiB, 64_KiB});
  Read last(Command::copy, buffer, buffer.whole());
  CommandBuffer commands;
  first.enqueue({.recording = &commands});
  second.enqueue({.recording = &commands});
  last.enqueue({.recording = &commands});
  commands.finalize();

  for (int replay = 1; replay <= kReplays; ++replay) {
    first.renew();
    second.renew();

    assert_that(waits_for_event([&](const Call& call) { commands.enqueue(call.wait, call.event); }, 2, replay % 2));

    assert_that(last.is_right(), fmt::format("run {}", replay));
  }
}

CLGATE_CONTRACT(CommandBuffer, KernelKeepsItsArguments, "A recorded kernel keeps the arguments that it had then",
                combine(), .rule = rules::kCommandBuffers) {
  const Buffer buffer(Placement::device, kSize);
  const Buffer other(Placement::device, kSize);
  const Pattern written = next_pattern();
  buffer.expect(buffer.whole(), written);
  Launch launch = pattern_writer(buffer, buffer.whole(), written);
  CommandBuffer commands;
  enqueue(Command::kernel, {.launch = launch}, {.recording = &commands});

  launch.kernel.setArg(0, other);
  commands.finalize();
  commands.run();

  assert_that(is_intact(buffer));
  assert_that(is_intact(other), "the later argument");
}

CLGATE_CONTRACT(CommandBuffer, UnfinishedIsRefused, "A command buffer cannot be enqueued before it is finalized",
                combine(), .rule = rules::kCommandBuffers) {
  const Buffer buffer(Placement::device, kSize);
  Write fill(Command::fill, buffer, buffer.whole());
  CommandBuffer commands;
  fill.enqueue({.recording = &commands});

  assert_that(is_refused_unrun({"a command buffer that is not finalized", CL_INVALID_OPERATION},
                               [&](const Call& held) { commands.enqueue(held.wait); }));
}

/// Records the cell's command and runs it. The objects outlive the command buffer, as they must.
void record_and_run(const Cell& cell, Destructors& destructors) {
  SampleCommand command(cell, 4_KiB);
  command.watch_all(destructors);
  CommandBuffer commands;
  command.issue({.recording = &commands});
  commands.finalize();
  for (int replay = 0; replay < 2; ++replay) commands.run();
}

CLGATE_CONTRACT(CommandBuffer, DestructorRuns, "A released command buffer keeps no reference to its memory objects",
                combine(recorded_cells()), .rule = rules::kReleasing) {
  Destructors destructors;

  record_and_run(std::get<0>(GetParam()), destructors);

  assert_that(all_destroyed(destructors));
}

CLGATE_CONTRACT(CommandBuffer, RunsLeaveNoHeap, "Running a command buffer again and again leaves nothing on the heap",
                combine(recorded_cells()).profiles([](const Cell& cell) {
                  return cell.what == Command::copy ? Profile::standard : Profile::deep;
                })) {
  SampleCommand command(std::get<0>(GetParam()), 4_KiB);
  CommandBuffer commands;
  command.issue({.recording = &commands});
  commands.finalize();

  assert_heap_levels_off([&](Destructors&) { commands.run(); });
}

}  // namespace
}  // namespace clgate::suites
