// Objects live as long as they are needed, and no longer.

#include "check/check.hpp"
#include "support/command_kinds.hpp"
#include "support/gate.hpp"
#include "support/leaks.hpp"
#include "support/memory_use.hpp"

namespace clgate::suites {
namespace {

constexpr const char* kReleaseRule = "Retaining and Releasing Memory Objects";
constexpr std::array kMainPlacements{Placement::device, Placement::alloc_host, Placement::use_host};

struct CallForm {
  const char* name;
  cl_bool blocking;
  bool with_event;
};
constexpr std::array<CallForm, 4> kCallForms{{{"NoEvent", CL_FALSE, false},
                                              {"Event", CL_FALSE, true},
                                              {"BlockingNoEvent", CL_TRUE, false},
                                              {"BlockingEvent", CL_TRUE, true}}};

bool has_form(CommandKind kind, const CallForm& form) { return form.blocking == CL_FALSE || can_block(kind); }

void enqueue_as(SampleCommand& command, const CallForm& form) {
  cl::Event event;
  command.enqueue(form.blocking, form.with_event ? &event : nullptr);
}

testing::AssertionResult all_destroyed(const Destructors& destructors) {
  if (destructors.all_run()) return testing::AssertionSuccess();
  return violation("never destroyed",
                   fmt::format("the destructor callback of {} did not run after the last release",
                               model::count_of(destructors.pending(), "memory object", "memory objects")));
}

testing::AssertionResult none_destroyed(const Destructors& destructors, int watched) {
  if (destructors.pending() == watched) return testing::AssertionSuccess();
  return violation("destroyed early", "a destructor callback ran while its buffer was still needed");
}

CLGATE_CONTRACT(Lifetime, DestructorRuns, "A command keeps no reference to its memory objects once it has finished",
                combine(every<CommandKind>(), kCallForms, kMainPlacements, std::array{4_KiB, 1_MiB})
                    .where([](CommandKind kind, const CallForm& form, auto...) { return has_form(kind, form); })
                    .profiles([](CommandKind, const CallForm& form, Placement placement, std::size_t size) {
                      const bool plain = placement == Placement::device;
                      return (size == 4_KiB ? plain || !form.with_event : plain && form.with_event) ? Profile::standard
                                                                                                    : Profile::deep;
                    }),
                .rule = kReleaseRule) {
  const auto [kind, form, placement, size] = GetParam();
  Destructors destructors;
  {
    SampleCommand command(kind, placement, size, session().make_queue());
    for (const cl::Memory& object : command.objects()) destructors.watch(object);
    for (int round = 0; round < 3; ++round) enqueue_as(command, form);
  }

  EXPECT_TRUE(all_destroyed(destructors));
}

CLGATE_CONTRACT(Lifetime, CommandsLevelOff, "Memory stops growing when a command is repeated, in each form of its call",
                combine(every<CommandKind>(), std::array{32_KiB})
                    .plus(combine(std::array{CommandKind::read, CommandKind::write, CommandKind::map},
                                  std::array{1_MiB}))) {
  const CommandKind kind = std::get<CommandKind>(GetParam());
  const std::size_t size = std::get<std::size_t>(GetParam());
  std::optional<SampleCommand> command;

  insist_memory_levels_off([&](Destructors& destructors) {
    // New objects show a reference that is kept. Large ones are dear, so they are used again.
    if (!command) command.emplace(kind, Placement::device, size, queue());
    for (const CallForm& form : kCallForms) {
      if (has_form(kind, form)) enqueue_as(*command, form);
    }
    queue().finish();
    if (size >= 1_MiB) return;
    for (const cl::Memory& object : command->objects()) destructors.watch(object);
    command.reset();
  });
}

void write_to(const cl::Buffer& buffer, const cl::CommandQueue& on) {
  static const std::vector<std::byte> data(64_KiB, std::byte{1});
  on.enqueueWriteBuffer(buffer, CL_TRUE, 0, data.size(), data.data());
  on.finish();
}

cl::Buffer second_half_of(Buffer& parent) {
  const cl_buffer_region half{parent.size / 2, parent.size / 2};
  return parent.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &half);
}

CLGATE_CONTRACT(Lifetime, BuffersLevelOff,
                "Memory stops growing when buffers and sub-buffers are made, used and released", combine(kPlacements)) {
  const Placement placement = std::get<Placement>(GetParam());
  insist_memory_levels_off([&](Destructors& destructors) {
    Buffer buffer = create_buffer(session(), placement, 128_KiB, {});
    destructors.watch(buffer);
    write_to(buffer, queue());
    write_to(second_half_of(buffer), queue());
  });
}

CLGATE_CONTRACT(Lifetime, QueuesLevelOff, "Memory stops growing when queues are made, used and released", combine()) {
  const Buffer buffer = create_buffer(session(), Placement::device, 64_KiB, {});
  insist_memory_levels_off([&](Destructors&) { write_to(buffer, session().make_queue()); });
}

CLGATE_CONTRACT(Lifetime, ContextsLevelOff, "Memory stops growing when contexts are made, used and released",
                combine()) {
  insist_memory_levels_off([](Destructors& destructors) {
    const Session brief({session().device()});
    const Buffer buffer = create_buffer(brief, Placement::device, 64_KiB, {});
    destructors.watch(buffer);
    write_to(buffer, brief.queue());
  });
}

CLGATE_CONTRACT(Lifetime, ReleaseAfterEnqueue,
                "A buffer that is released straight after an enqueue lasts until the command ends",
                combine(std::array{CommandKind::read, CommandKind::copy, CommandKind::kernel}, kPlacements),
                .rule = kReleaseRule) {
  const auto [kind, placement] = GetParam();
  const Pattern contents = next_pattern();
  const Buffer target = make_buffer(Placement::device, 64_KiB);
  Buffer source = make_buffer(placement, target.size, contents);
  std::vector<std::byte> bytes(target.size);
  Destructors destructors;
  destructors.watch(source);
  queue().finish();
  {
    Gate gate;
    if (kind == CommandKind::read)
      queue().enqueueReadBuffer(source, CL_FALSE, 0, bytes.size(), bytes.data(), gate.list());
    if (kind == CommandKind::copy) queue().enqueueCopyBuffer(source, target, 0, 0, target.size, gate.list());
    if (kind == CommandKind::kernel)
      range_copier(session(), source, target, target.whole()).enqueue(queue(), gate.list());
    source = Buffer();
    const testing::AssertionResult lasted = none_destroyed(destructors, 1);
    if (!gate.is_open()) {
      EXPECT_TRUE(lasted);
    }
    gate.open();
  }
  queue().finish();

  EXPECT_TRUE(holds(kind == CommandKind::read ? bytes : read_back(target, target.whole()), contents));
  EXPECT_TRUE(all_destroyed(destructors));
}

CLGATE_CONTRACT(Lifetime, SubBufferHoldsParent, "A released buffer lasts as long as its sub-buffer, and no longer",
                combine(kMainPlacements), .rule = kReleaseRule) {
  const auto [placement] = GetParam();
  const Pattern contents = next_pattern();
  Buffer parent = make_buffer(placement, 128_KiB, contents);
  cl::Buffer half = second_half_of(parent);
  Destructors destructors;
  destructors.watch(parent);
  destructors.watch(half);
  queue().finish();

  parent = Buffer();

  ASSERT_TRUE(none_destroyed(destructors, 2));
  EXPECT_TRUE(holds(read_back(half, {0, 64_KiB}), contents, 64_KiB));
  half = cl::Buffer();
  EXPECT_TRUE(all_destroyed(destructors));
}

CLGATE_CONTRACT(Lifetime, DestructorsRunInReverse,
                "Destructor callbacks run in the reverse of the order they were set in", combine(),
                .rule = kReleaseRule) {
  // Static, since a faulty driver may call back after the check has ended. Each callback appends its digit.
  static std::atomic<int> order = 0;
  static std::array digits{1, 2, 3};
  Buffer buffer = create_buffer(session(), Placement::device, 4_KiB, {});
  for (int& digit : digits) {
    buffer.setDestructorCallback([](cl_mem, void* own) { order = order * 10 + *static_cast<int*>(own); }, &digit);
  }

  buffer = Buffer();

  if (!comes_true([] { return order > 100; }, 2)) fail("never destroyed", "not every destructor callback ran");
  if (order != 321)
    fail("wrong order", fmt::format("callbacks set in the order 123 ran in the order {}", order.load()));
}

}  // namespace
}  // namespace clgate::suites
