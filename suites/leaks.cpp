// Leaks of a few bytes, such as one event for each call, object or migration. Only the heap shows so little.

#include "memory/leaks.hpp"

#include "memory/refusals.hpp"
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
                combine(every_cell()).profiles([](const Cell& cell) {
                  const bool is_write = cell.what == Command::write || cell.what == Command::copy;
                  return cell.kind == ObjectKind::sub_buffer && is_write ? Profile::standard : usual_or_one_in(9, cell);
                })) {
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

/// Something that an application makes, uses and releases again and again, other than memory.
struct Errand {
  const char* name;
  void (*run)(const Buffer&, Destructors&);
};

void write_on(const cl::CommandQueue& on, const Buffer& buffer, const Call& call = {}) {
  static constexpr cl_uint kWord = 1;
  on.enqueueWriteBuffer(buffer, CL_FALSE, 0, sizeof kWord, &kWord, call.wait, call.event);
}

/// A GPU takes a good part of a second for a context, and only the Lifetime suite can afford a few.
Session brief_session() {
  require_of_host(job().device.type == model::DeviceType::cpu, "contexts are too slow on this device to make hundreds");
  return Session({session().device()});
}

constexpr auto kErrands = std::to_array<Errand>({
    {"Queue_Unused", [](const Buffer&, Destructors&) { session().make_queue(); }},
    {"Queue_Write", [](const Buffer& buffer, Destructors&) { write_on(Drained(session().make_queue(0)), buffer); }},
    {"Queue_OutOfOrder", [](const Buffer& buffer, Destructors&) { write_on(Drained(out_of_order_queue()), buffer); }},
    {"Queue_Kernel", [](const Buffer& buffer,
                        Destructors&) { page_marker(buffer, buffer.size).enqueue(Drained(session().make_queue())); }},
    {"Queue_Map",
     [](const Buffer& buffer, Destructors&) {
       const Drained own(session().make_queue());
       Mapping(buffer, MapMode::write, {}, {own, CL_TRUE}).unmap();
     }},
    {"Queue_NativeKernel",
     [](const Buffer&, Destructors&) {
       require_native_kernels();
       const Drained own(session().make_queue());
       const auto do_nothing = [](void*) {};
       succeed("clEnqueueNativeKernel",
               clEnqueueNativeKernel(own(), do_nothing, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr));
     }},
    {"Queue_Fences",
     [](const Buffer&, Destructors&) {
       const Drained own(session().make_queue());
       own.enqueueBarrierWithWaitList();
       own.enqueueMarkerWithWaitList();
     }},
    {"Queue_ReleasedWhileBusy",
     [](const Buffer& buffer, Destructors&) {
       cl::Event done;
       write_on(session().make_queue(), buffer, {.event = &done});
       done.wait();
     }},
    {"Context_Unused", [](const Buffer&, Destructors&) { brief_session(); }},
    {"Context_Write",
     [](const Buffer& like, Destructors& destructors) {
       Session brief = brief_session();
       const Using in_brief(brief);
       const Buffer own(Placement::device, like.size, kUnused);
       // A driver may destroy the buffer late, and until then its context lasts too.
       destructors.watch(own);
       write_on(Drained(), own);
     }},
    {"Event_User",
     [](const Buffer&, Destructors&) {
       complete_event();
       drain(queue());
     }},
    {"Event_HoldsCommand",
     [](const Buffer& buffer, Destructors&) {
       meet({"user-event"});
       cl::UserEvent gate(session().context());
       const Events list{gate};
       write_on(queue(), buffer, {.wait = &list});
       gate.setStatus(CL_COMPLETE);
       queue().finish();
     }},
    {"Event_WaitedForElsewhere",
     [](const Buffer& buffer, Destructors&) {
       Events first(1);
       write_on(queue(), buffer, {.event = &first.front()});
       queue().flush();
       write_on(Drained(session().make_queue()), buffer, {.wait = &first});
     }},
    {"Event_WithCallback",
     [](const Buffer& buffer, Destructors&) {
       cl::Event done;
       write_on(queue(), buffer, {.event = &done});
       done.setCallback(CL_COMPLETE, [](cl_event, cl_int, void*) {});
       queue().finish();
     }},
    {"Event_OfMarker", [](const Buffer&, Destructors&) { drain(queue()); }},
    {"Event_OfBarrier",
     [](const Buffer&, Destructors&) {
       cl::Event done;
       queue().enqueueBarrierWithWaitList(nullptr, &done);
       done.wait();
     }},
    {"Kernel_Unused", [](const Buffer&, Destructors&) { session().kernel("access", "mark_pages"); }},
    {"Kernel_WithArguments", [](const Buffer& buffer, Destructors&) { page_marker(buffer, buffer.size); }},
    {"Kernel_Run", [](const Buffer& buffer, Destructors&) { page_marker(buffer, buffer.size).enqueue(Drained()); }},
    {"Sampler_Unused",
     [](const Buffer&, Destructors&) {
       require_kind(ObjectKind::image_2d);
       require_version(200);
       cl::Sampler(session().context(), CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
     }},
});

CLGATE_CONTRACT(Heap, HandlesLeaveNothing,
                "A queue, a context, an event or a kernel leaves nothing on the heap, however it was used",
                combine(kErrands)) {
  const Buffer buffer(Placement::device, 4_KiB);

  assert_heap_levels_off([&](Destructors& destructors) { std::get<0>(GetParam()).run(buffer, destructors); }, 256);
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
