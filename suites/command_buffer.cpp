// Copies, fills and kernels that are recorded once and run again and again: cl_khr_command_buffer.

#include "memory/command_buffer.hpp"

#include "memory/leaks.hpp"
#include "memory/query.hpp"
#include "memory/refusals.hpp"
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

CLGATE_CONTRACT(CommandBuffer, BarrierKeepsOrder, "The commands on both sides of a recorded barrier run, in turn",
                combine(), .rule = rules::kCommandBuffers) {
  const Buffer buffer(Placement::device, 256_KiB);
  Write write(Command::copy, buffer, buffer.whole());
  Read read(Command::copy, buffer, buffer.whole());
  CommandBuffer commands;
  write.enqueue({.recording = &commands});
  commands.record_barrier();
  read.enqueue({.recording = &commands});
  commands.finalize();

  commands.run();

  assert_that(read.is_right());
}

CLGATE_CONTRACT(CommandBuffer, EmptyOneEnds, "A command buffer with no command waits for its list, and then ends",
                combine(), .rule = rules::kCommandBuffers) {
  const CommandBuffer commands;
  commands.finalize();

  assert_that(waits_for_event([&](const Call& call) { commands.enqueue(call.wait, call.event); }, 1, 0));
}

CLGATE_CONTRACT(CommandBuffer, RunsWhilePending,
                "A command buffer for simultaneous use runs once for each enqueue, while it is pending too", combine(),
                .rule = rules::kCommandBuffers) {
  // Each run moves the start of the buffer one step further along it.
  constexpr std::size_t kStep = 256;
  const Buffer buffer(Placement::device, (kReplays + 2) * kStep);
  CommandBuffer commands(Use::simultaneous);
  for (std::size_t step = kReplays + 1; step > 0; --step)
    enqueue(Command::copy, {buffer.at({(step - 1) * kStep}), buffer.at({step * kStep}), {kStep, 1, 1}},
            {.recording = &commands});
  commands.finalize();
  {
    const Drained before_block_goes;
    UserEventBlock block;

    for (int replay = 1; replay <= kReplays; ++replay) {
      commands.enqueue(block.list());
      std::shift_right(buffer.expected().begin(), buffer.expected().end(), kStep);
    }
    block.open();
  }

  assert_that(is_intact(buffer));
}

CLGATE_CONTRACT(CommandBuffer, RunsOnAnotherQueue, "A command buffer that is given another queue takes its turn there",
                combine(), .rule = rules::kCommandBuffers) {
  const Buffer buffer(Placement::device, kSize);
  Write earlier(Command::write, buffer, buffer.whole());
  Read recorded(Command::copy, buffer, buffer.whole());
  CommandBuffer commands;
  recorded.enqueue({.recording = &commands});
  commands.finalize();
  drain(queue());
  {
    const Drained other(session().make_queue());
    UserEventBlock block;
    earlier.enqueue({other, CL_FALSE, block.list()});

    commands.enqueue(nullptr, nullptr, &other);
    let_commands_run(other);
    block.open();
  }

  assert_that(recorded.is_right());
}

CLGATE_CONTRACT(CommandBuffer, KernelTakesChange,
                "A recorded kernel runs with the buffer or the size that it was last given",
                combine(std::array{Use::new_argument, Use::new_size}), .rule = rules::kCommandBuffers) {
  const auto [use] = GetParam();
  const Buffer first(Placement::device, kSize);
  const Buffer second(Placement::device, kSize);
  const Pattern written = next_pattern();
  const Launch launch = pattern_writer(first, first.whole(), written);
  const std::size_t items = launch.work_sizes(queue())[0];
  Launch recorded = launch;
  if (use == Use::new_size) recorded.items = 1;
  CommandBuffer commands(use);
  enqueue(Command::kernel, {.launch = recorded}, {.recording = &commands});
  commands.finalize();
  commands.run();
  write_by(Command::write, first, first.whole());

  succeed("clUpdateMutableCommandsKHR",
          use == Use::new_size ? commands.change(nullptr, &items) : commands.change(&second, nullptr));
  commands.run();

  (use == Use::new_size ? first : second).expect(first.whole(), written);
  assert_that(is_intact(first));
  assert_that(is_intact(second));
  const Ask ask = [&](auto... arguments) {
    return session().extension("clGetMutableCommandInfoKHR")(commands.last_command(), arguments...);
  };
  assert_that(answers(ask, {0x12A1, "CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR", sizeof(void*)},
                      RightAnswer::of(commands.handle())));
  assert_that(
      answers(ask, {0x12AD, "CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR", sizeof(cl_uint)}, CL_COMMAND_NDRANGE_KERNEL));
  assert_that(
      answers(ask, {0x12A0, "CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR", sizeof(void*)}, RightAnswer::of(queue()())));
  assert_that(answers(ask, {0x12A5, "CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR", sizeof(std::size_t)}, 0));
  assert_that(answers(ask, {0x12A4, "CL_MUTABLE_DISPATCH_DIMENSIONS_KHR", sizeof(cl_uint)}, 1));
  assert_that(answers(ask, {0x12A6, "CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR", sizeof(std::size_t)}, items));
  assert_that(answers(ask, {0x12A7, "CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR", sizeof(std::size_t)},
                      launch.work_sizes(queue())[1]));
}

constexpr Query kQueueCount{0x1295, "CL_COMMAND_BUFFER_NUM_QUEUES_KHR", sizeof(cl_uint)};

CLGATE_CONTRACT(CommandBuffer, QueriesDescribeIt, "A command buffer reports its queue, its references and its state",
                combine(), .rule = rules::kCommandBuffers) {
  constexpr Query kState{0x1297, "CL_COMMAND_BUFFER_STATE_KHR", sizeof(cl_uint)};
  const CommandBuffer commands;
  const Ask ask = [&](auto... arguments) {
    return session().extension("clGetCommandBufferInfoKHR")(commands.handle(), arguments...);
  };

  assert_that(answers(ask, kQueueCount, 1));
  assert_that(answers(ask, {0x1294, "CL_COMMAND_BUFFER_QUEUES_KHR", sizeof(void*)}, RightAnswer::of(queue()())));
  if (commands.version() >= CL_MAKE_VERSION(0, 9, 2))
    assert_that(
        answers(ask, {0x1299, "CL_COMMAND_BUFFER_CONTEXT_KHR", sizeof(void*)}, RightAnswer::of(session().context()())));
  assert_that(answers(ask, kState, 0), "while it records");
  commands.finalize();
  assert_that(answers(ask, kState, 1), "once it is finalized");
  session().call("clRetainCommandBufferKHR", commands.handle());
  assert_that(answers(ask, {0x1296, "CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR", sizeof(cl_uint)}, 2));
  session().call("clReleaseCommandBufferKHR", commands.handle());
}

std::vector<BadCall> bad_calls() {
  constexpr cl_int kBadBuffer = -1138, kBadPoints = -1139;
  constexpr std::string_view kBarrier = "CommandBarrierWithWaitListKHR";
  using Properties = std::array<cl_properties, 5>;
  const auto on_new = [](std::string_view call, const char* flaw, cl_int error, auto make) {
    return BadCall(std::string(call), flaw, {error}, [=](const Call& held) -> cl_int {
      // Its own queue is not held, so that its end can drain it.
      const Using own(session(), session().make_queue());
      const CommandBuffer commands;
      return make(commands, held);
    });
  };
  const auto of_null = [&](const char* function, auto... arguments) {
    return on_new(function + 2, "NullHandle", kBadBuffer,
                  [=](const auto&...) { return session().extension(function)(kNothing, arguments...); });
  };
  const auto creation = [&](const char* flaw, cl_int error, cl_uint count, bool has_list, Properties properties) {
    return on_new("CreateCommandBufferKHR", flaw, error, [=](const auto&...) {
      return status_of(session().extension<void*>("clCreateCommandBufferKHR"), count, has_list ? &queue()() : nullptr,
                       properties[0] == 0 ? nullptr : properties.data());
    });
  };
  const auto start = [&](const char* flaw, cl_int error, cl_uint count, bool has_list, cl_uint waits) {
    return on_new("EnqueueCommandBufferKHR", flaw, error, [=](const CommandBuffer& commands, const Call& held) {
      commands.finalize();  // it is empty, so it can do no harm
      return session().extension("clEnqueueCommandBufferKHR")(count, has_list ? &queue()() : nullptr, commands.handle(),
                                                              waits, &held.wait->front()(), kNothing);
    });
  };
  const auto asking = [&](const char* flaw, cl_uint name, std::size_t room) {
    return on_new("GetCommandBufferInfoKHR", flaw, CL_INVALID_VALUE, [=](const CommandBuffer& commands, const Call&) {
      std::uint64_t answer = 0;
      return session().extension("clGetCommandBufferInfoKHR")(commands.handle(), name, room, &answer, kNothing);
    });
  };
  const auto changing = [](const char* flaw, cl_int error, bool is_final, cl_uint kind) {
    return BadCall("UpdateMutableCommandsKHR", flaw, {error}, [=](const Call&) {
      const Using own(session(), session().make_queue());
      const Buffer buffer(Placement::copy_host, 4_KiB);
      CommandBuffer commands(Use::new_size);
      enqueue(Command::kernel, {.launch = page_marker(buffer, buffer.size)}, {.recording = &commands});
      if (is_final) commands.finalize();
      const std::size_t items = 64;
      return commands.change(nullptr, &items, kind);
    });
  };
  static constexpr cl_uint kNoSuchPoint = 77;
  return {creation("NoQueues", CL_INVALID_VALUE, 0, true, {}),
          creation("NullList", CL_INVALID_VALUE, 1, false, {}),
          creation("UnknownProperty", CL_INVALID_VALUE, 1, true, {0x7fff, 1}),
          creation("PropertyTwice", CL_INVALID_VALUE, 1, true, {kCommandBufferFlags, 0, kCommandBufferFlags, 0}),
          creation("UnknownFlag", CL_INVALID_VALUE, 1, true, {kCommandBufferFlags, 1 << 20}),
          start("NullQueues", CL_INVALID_VALUE, 1, false, 1),
          start("UncountedQueues", CL_INVALID_VALUE, 0, true, 1),
          start("UncountedWaitList", CL_INVALID_EVENT_WAIT_LIST, 0, false, 0),
          changing("BeforeFinalizing", CL_INVALID_OPERATION, false, 0),
          changing("UnknownKind", CL_INVALID_VALUE, true, 0x7fff),
          on_new("EnqueueCommandBufferKHR", "NullHandle", kBadBuffer,
                 [](const CommandBuffer&, const Call& held) {
                   return session().extension("clEnqueueCommandBufferKHR")(cl_uint{}, kNothing, kNothing,
                                                                           CLGATE_HELD(held));
                 }),
          on_new("EnqueueCommandBufferKHR", "ForeignQueue", CL_INVALID_CONTEXT,
                 [](const CommandBuffer& it, const Call& held) {
                   it.finalize();
                   return session().extension("clEnqueueCommandBufferKHR")(cl_uint{1}, &foreign_session().queue()(),
                                                                           it.handle(), CLGATE_HELD(held));
                 }),
          asking("UnknownName", 0x7fff, 8),
          asking("NoRoom", kQueueCount.constant, 1),
          of_null("clFinalizeCommandBufferKHR"),
          of_null("clRetainCommandBufferKHR"),
          of_null("clReleaseCommandBufferKHR"),
          of_null("clGetCommandBufferInfoKHR", kQueueCount.constant, std::size_t{}, kNothing, kNothing),
          on_new(kBarrier, "NullPoints", kBadPoints,
                 [](const CommandBuffer& it, const Call&) { return it.barrier(1, nullptr); }),
          on_new(kBarrier, "UncountedPoints", kBadPoints,
                 [](const CommandBuffer& it, const Call&) { return it.barrier(0, &kNoSuchPoint); }),
          on_new(kBarrier, "UnknownPoint", kBadPoints,
                 [](const CommandBuffer& it, const Call&) { return it.barrier(1, &kNoSuchPoint); }),
          on_new(kBarrier, "OtherQueue", CL_INVALID_COMMAND_QUEUE,
                 [](const CommandBuffer& it, const Call&) { return it.barrier(0, nullptr, session().make_queue()()); }),
          on_new(kBarrier, "AsksForHandle", CL_INVALID_VALUE,
                 [](const CommandBuffer& it, const Call&) {
                   void* handle = nullptr;
                   return it.barrier(0, nullptr, nullptr, &handle);
                 }),
          on_new(kBarrier, "AfterFinalizing", CL_INVALID_OPERATION,
                 [](const CommandBuffer& it, const Call&) {
                   it.finalize();
                   return it.barrier(0, nullptr);
                 }),
          on_new("FinalizeCommandBufferKHR", "Twice", CL_INVALID_OPERATION, [](const CommandBuffer& it, const Call&) {
            require(it.version() >= CL_MAKE_VERSION(0, 9, 1), "it is an error from version 0.9.1 on");
            it.finalize();
            return session().extension("clFinalizeCommandBufferKHR")(it.handle());
          })};
}

CLGATE_CONTRACT(CommandBuffer, InvalidCallIsRefused,
                "An invalid call on a command buffer gives its error, and leaks nothing", combine(bad_calls()),
                .rule = rules::kCommandBuffers) {
  std::get<0>(GetParam()).assert_refused();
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
