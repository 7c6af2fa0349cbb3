// Transfers between each kind of object and each kind of host memory, and migrations on one device.

#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

template <class Route>
auto host_cases() {
  constexpr bool kWrites = std::is_same_v<Route, Writer>;
  return combine(on_every_kind<Route>(true), every<HostMemory>(), std::array{8_KiB, 80_KiB})
      .where([](const On<Route>& on, HostMemory memory, std::size_t) {
        // The other checks of this suite have buffers with all but a file.
        const bool suits = kWrites ? memory != HostMemory::untouched : !is_read_only(memory);
        return on.what.action() <= Action::write && suits &&
               (on.kind != ObjectKind::buffer || memory == HostMemory::file);
      })
      .profiles([](const On<Route>& on, HostMemory memory, std::size_t size) {
        return is_usual(on.kind) ? Profile::standard : size == 8_KiB ? Profile::deep : one_in(3, on, memory);
      });
}

/// At the start of a page, and one element and nearly a page into one.
std::array<HostPlace, 3> places_for(const Object& object, HostMemory memory, Bytes stack) {
  return {{{memory, 0, stack}, {memory, object.element_size, stack}, {memory, 4_KiB - 16, stack}}};
}

CLGATE_CONTRACT(Transfer, ObjectTakesAnySource, "A write to any object takes its data from any kind of host memory",
                host_cases<Writer>(), .rule = rules::kTransfers) {
  const auto& [on, memory, size] = GetParam();
  const auto object = make_object(on.kind, size);
  StackSpace stack;
  for (const HostPlace& place : places_for(*object, memory, stack)) {
    write_by(on.what, *object, object->inside(), place.misalignment == 0 ? Sync::event : Sync::blocking, place);

    assert_that(is_intact(*object), fmt::format("{} bytes into a page", place.misalignment));
  }
}

CLGATE_CONTRACT(Transfer, ObjectTakesAnyTarget,
                "A read of any object fills any kind of host memory, and no byte beside it", host_cases<Reader>(),
                .rule = rules::kTransfers) {
  const auto& [on, memory, size] = GetParam();
  const auto object = make_object(on.kind, size);
  StackSpace stack;
  for (const HostPlace& place : places_for(*object, memory, stack)) {
    assert_that(
        shows(*object, on.what, object->inside(), place.misalignment == 0 ? Sync::event : Sync::blocking, place),
        fmt::format("{} bytes into a page", place.misalignment));
  }
}

CLGATE_CONTRACT(Transfer, MigrationKeepsData,
                "What was written before a migration is there after it, and can be replaced",
                combine(cells_where([](const CommandInfo& row, ObjectKind) { return row.action == Action::migrate; }),
                        every<Migration>())
                    .where([](const Cell& cell, Migration migration) { return takes(cell.kind, migration); })
                    .profiles([](const Cell& cell, Migration migration) {
                      return usual_or_one_in(storage_of(cell.kind) == Storage::usm ? 1 : 2, cell, migration);
                    }),
                .rule = rules::kMigrating) {
  const auto& [cell, migration] = GetParam();
  const auto object = make_object(cell.kind, storage_of(cell.kind) == Storage::image ? 20_KiB : 20_KiB + 100);
  const Operand place = object->at({});
  const Operands operands{
      .target = place, .size = object->shape, .flags = flags_of(migration), .migrated = {&place.object, 1}};
  const bool discards = (operands.flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0;
  for (const Action writer : {Action::kernel, Action::write}) {
    write_by(command_for(cell.kind, writer), *object, object->inside());

    enqueue(cell.what, operands);

    if (discards) write_by(command_for(cell.kind, writer), *object, object->whole());
    assert_that(is_intact(*object, command_for(cell.kind, writer == Action::kernel ? Action::read : Action::kernel)));
  }
}

}  // namespace
}  // namespace clgate::suites
