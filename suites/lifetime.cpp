// Objects live as long as they are needed, and no longer.

#include "memory/leaks.hpp"
#include "memory/memory_use.hpp"
#include "memory/sample_command.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

/// The commands that applications use most, which get every placement at every size.
bool is_common(const Cell& cell) {
  return cell.kind == ObjectKind::buffer || (cell.kind == ObjectKind::image_2d && cell.what <= Command::map_image);
}

CLGATE_CONTRACT(Lifetime, DestructorRuns, "A command keeps no reference to its memory objects once it has finished",
                combine(cells_where([](const CommandInfo& row, ObjectKind) { return !is_pointer(row.object); }),
                        kCallForms, kMainPlacements, std::array{4_KiB, 1_MiB})
                    .where([](const Cell& cell, const CallForm& form, Placement placement, std::size_t size) {
                      return form.suits(cell) && (is_common(cell) || placement == Placement::device || size == 4_KiB);
                    })
                    .profiles([](const Cell& cell, const CallForm& form, Placement placement, std::size_t size) {
                      const bool plain = placement == Placement::device;
                      if (!is_common(cell) && (!plain || size > 4_KiB)) return Profile::deep;
                      if (!is_common(cell)) return usual_or_one_in(2, cell, form.with_event);
                      return (size == 4_KiB ? plain || !form.with_event : plain && form.with_event) ? Profile::standard
                                                                                                    : Profile::deep;
                    }),
                .rule = rules::kReleasing) {
  const auto& [cell, form, placement, size] = GetParam();
  Destructors destructors;
  {
    SampleCommand command(cell, size, placement, session().make_queue());
    command.watch_all(destructors);
    for (int round = 0; round < 3; ++round) form.enqueue(command);
  }

  assert_that(all_destroyed(destructors));
}

CLGATE_CONTRACT(Lifetime, CommandsLevelOff, "Memory stops growing when a command is repeated, in each form of its call",
                combine(every_cell(), std::array{32_KiB, 1_MiB})
                    .where([](const Cell& cell, std::size_t size) {
                      const CommandInfo row = row_of(cell.what);
                      return size < 1_MiB ||
                             (is_usual(cell.kind) && row.can_block() && row.action != Action::copy && !row.rectangular);
                    })
                    .profiles([](const Cell& cell, std::size_t) { return usual_or_one_in(9, cell); }),
                .runs_alone = true) {
  const Cell& cell = std::get<Cell>(GetParam());
  const std::size_t size = std::get<std::size_t>(GetParam());
  std::optional<SampleCommand> command;

  assert_memory_levels_off([&](Destructors& destructors) {
    // New objects show a reference that is kept. Large ones are dear, so they are used again.
    if (!command) command.emplace(cell, size);
    run_in_every_form(*command, cell);
    if (size >= 1_MiB) return;
    command->watch_all(destructors);
    command.reset();
  });
}

void write_to(const cl::Buffer& buffer, const cl::CommandQueue& on = queue()) {
  static const std::vector<std::byte> data(64_KiB, std::byte{1});
  on.enqueueWriteBuffer(buffer, CL_TRUE, 0, data.size(), data.data());
  on.finish();
}

CLGATE_CONTRACT(Lifetime, BuffersLevelOff,
                "Memory stops growing when buffers and sub-buffers are made, used and released",
                combine(every<Placement>()), .runs_alone = true) {
  const Placement placement = std::get<Placement>(GetParam());
  assert_memory_levels_off([&](Destructors& destructors) {
    const Buffer buffer(placement, 128_KiB, kUnused);
    destructors.watch(buffer);
    write_to(buffer);
    write_to(buffer.sub_buffer({64_KiB, 64_KiB}));
  });
}

CLGATE_CONTRACT(Lifetime, ObjectsLevelOff, "Memory stops growing when images, SVM and USM are made, used and released",
                placed(kinds_in({Storage::image, Storage::svm, Storage::usm})), .runs_alone = true) {
  assert_memory_levels_off([&](Destructors& destructors) {
    use_new_object(std::get<ObjectKind>(GetParam()), 64_KiB, std::get<Placement>(GetParam()), destructors);
  });
}

CLGATE_CONTRACT(Lifetime, QueuesLevelOff, "Memory stops growing when queues are made, used and released", combine(),
                .runs_alone = true) {
  const Buffer buffer(Placement::device, 64_KiB, kUnused);
  assert_memory_levels_off([&](Destructors&) { write_to(buffer, session().make_queue()); });
}

CLGATE_CONTRACT(Lifetime, ContextsLevelOff, "Memory stops growing when contexts are made, used and released", combine(),
                .runs_alone = true) {
  assert_memory_levels_off([](Destructors& destructors) {
    Session brief({session().device()});
    const Using in_brief(brief);
    const Buffer buffer(Placement::device, 64_KiB, kUnused);
    destructors.watch(buffer);
    write_to(buffer);
  });
}

CLGATE_CONTRACT(Lifetime, ReleaseAfterEnqueue,
                "A buffer that is released straight after an enqueue lasts until the command ends",
                combine(std::array{Command::read, Command::copy, Command::kernel}, every<Placement>()),
                .rule = rules::kReleasing) {
  const auto [kind, placement] = GetParam();
  const Pattern contents = next_pattern();
  const Buffer target(Placement::device, 64_KiB);
  Buffer source(placement, target.size, {contents});
  std::vector<std::byte> bytes(target.size);
  Destructors destructors;
  destructors.watch(source);
  queue().finish();
  {
    const Drained before_bytes_go;
    UserEventBlock block;
    enqueue(kind,
            {.source = source.at({}),
             .target = {target(), bytes.data()},
             .size = target.shape,
             .launch = kind == Command::kernel ? range_copier(source, target, target.whole()) : Launch{}},
            {.wait = block.list()});
    source = Buffer();
    const Assertion lasted = none_destroyed(destructors, 1);
    if (!block.is_open()) assert_that(lasted);
    block.open();
  }

  assert_that(holds(kind == Command::read ? bytes : read_back(target), contents));
  assert_that(all_destroyed(destructors));
}

CLGATE_CONTRACT(Lifetime, SubBufferHoldsParent, "A released buffer lasts as long as its sub-buffer, and no longer",
                combine(kMainPlacements), .rule = rules::kReleasing) {
  const auto [placement] = GetParam();
  const Pattern contents = next_pattern();
  Buffer parent(placement, 128_KiB, {contents});
  Buffer half = parent.sub_buffer({64_KiB, 64_KiB});
  Destructors destructors;
  destructors.watch(parent);
  destructors.watch(half);
  queue().finish();

  parent = Buffer();

  assert_that(none_destroyed(destructors, 2));
  assert_that(holds(read_back(half), contents, 64_KiB));
  half = Buffer();
  assert_that(all_destroyed(destructors));
}

CLGATE_CONTRACT(Lifetime, DestructorsRunInReverse,
                "Destructor callbacks run in the reverse of the order they were set in", combine(),
                .rule = rules::kReleasing) {
  // Static, since a faulty driver may call back after the check has ended. Each callback appends its digit.
  static std::atomic<int> order = 0;
  static std::array digits{1, 2, 3};
  Buffer buffer(Placement::device, 4_KiB, kUnused);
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
