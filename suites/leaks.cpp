// Leaks of a few bytes, such as one event for each call, object or migration. Only the heap shows so little.

#include "memory/leaks.hpp"

#include "memory/sample_command.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

CLGATE_CONTRACT(Heap, CallsLeaveNothing, "A command leaves nothing on the heap, in any form of its call",
                sampled_cells(6)) {
  const Cell& cell = std::get<Cell>(GetParam());
  SampleCommand command(cell, 4_KiB);

  assert_heap_levels_off([&](Destructors&) { run_in_every_form(command, cell); });
}

CLGATE_CONTRACT(Heap, FirstUsesLeaveNothing, "The first command on new objects leaves nothing on the heap",
                sampled_cells(9)) {
  assert_heap_levels_off([&](Destructors& destructors) {
    SampleCommand command(std::get<Cell>(GetParam()), 4_KiB);
    command.watch_all(destructors);
    command.enqueue(CL_FALSE, nullptr);
  });
}

CLGATE_CONTRACT(Heap, ObjectsLeaveNothing, "An object that is made, used and released leaves nothing on the heap",
                placed(every<ObjectKind>())) {
  assert_heap_levels_off([&](Destructors& destructors) {
    use_new_object(std::get<ObjectKind>(GetParam()), 4_KiB, std::get<Placement>(GetParam()), destructors);
  });
}

enum class Move { to_host, to_peer, by_use_on_peer };
constexpr auto names_of(Move) { return std::array{"ToHost", "ToPeer", "ByUseOnPeer"}; }

/// Moves an object away from the device, and has a kernel bring it back.
void assert_moves_leave_nothing(ObjectKind kind, Move move, const cl::CommandQueue& there) {
  const auto object = make_object(kind, 64_KiB);
  const Operand place = object->at({});
  const Operands touch{.target = place, .launch = object->touch_kernel()};
  const Operands migration{.target = place,
                           .size = object->shape,
                           .flags = flags_of(move == Move::to_host ? Migration::to_host : Migration::to_device),
                           .migrated = {&place.object, 1}};
  const bool by_use = move == Move::by_use_on_peer;

  assert_heap_levels_off([&](Destructors&) {
    enqueue(command_for(kind, Action::kernel), touch);
    queue().finish();
    enqueue(command_for(kind, by_use ? Action::kernel : Action::migrate), by_use ? touch : migration, {there});
    there.finish();
  });
}

CLGATE_CONTRACT(Heap, MigrationsLeaveNothing, "A migration to the host and back leaves nothing on the heap",
                combine(std::array{ObjectKind::buffer, ObjectKind::image_2d, ObjectKind::svm_coarse,
                                   ObjectKind::usm_shared})) {
  assert_moves_leave_nothing(std::get<0>(GetParam()), Move::to_host, queue());
}

CLGATE_CONTRACT(Heap, MovesToPeerLeaveNothing, "A move to another device and back leaves nothing on the heap",
                combine(std::array{ObjectKind::buffer, ObjectKind::image_2d},
                        std::array{Move::to_peer, Move::by_use_on_peer}),
                .needs_peer = true) {
  const auto [kind, move] = GetParam();
  const Using both(pair_session());
  assert_moves_leave_nothing(kind, move, session().make_queue(0, 1));
}

}  // namespace
}  // namespace clgate::suites
