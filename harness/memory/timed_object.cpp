#include "memory/timed_object.hpp"

#include <algorithm>

#include "memory/link_witness.hpp"

namespace clgate::memory {
namespace {

std::shared_ptr<Object> object_to_time(ObjectKind kind, std::size_t size) {
  require_hardware_speed();
  require_memory(size, size, 3 * size);
  return make_object(kind, size, Placement::device, true);
}

}  // namespace

std::vector<Cell> timed_transfers_of_objects() {
  return cells_where([](const CommandInfo& row, ObjectKind kind) {
    return row.action <= Action::write && (is_pointer(row.object) || row_of(kind).has_rows);
  });
}

TimedObject::TimedObject(ObjectKind kind, std::size_t size) : TimedObject(object_to_time(kind, size), {}, {}) {}

TimedObject::TimedObject(std::size_t width, std::size_t rows, std::size_t pitch)
    : TimedObject(object_to_time(ObjectKind::buffer, rows * pitch), Triple{width, rows, 1}, {.row_pitch = pitch}) {}

TimedObject::TimedObject(std::shared_ptr<Object> object, std::optional<Triple> rectangle, const Layout& layout)
    : object_(std::move(object)),
      is_rectangle_(rectangle),
      box_(rectangle.value_or(object_->shape)),
      layout_(layout),
      sent_(size()),
      seen_(size()),
      spare_(object_->size) {}

void TimedObject::transfer(Action action, Bytes host, cl::Event* event) const {
  const bool reads = action == Action::read;
  Operands operands{{.pointer = host.data()}, object_->at({}), box_};
  operands.target.at = layout_;
  if (reads) std::swap(operands.source, operands.target);
  enqueue(is_rectangle_ ? (reads ? Command::read_rect : Command::write_rect) : command_for(object_->kind, action),
          operands, {.blocking = CL_TRUE, .event = event});
  if (!reads) queue().finish();  // a driver may complete a write before its bytes have left the host
}

TimedTransfer TimedObject::time(Action action) {
  const Bytes sent = sent_.bytes().first(size());
  const Bytes seen = seen_.bytes().first(size());
  if (action == Action::write) {
    (payload_ = next_pattern())->write(sent);
    const Timing timing = time_command([&](cl::Event* event) { transfer(action, sent, event); });
    transfer(Action::read, seen);
    return {timing, holds(seen, *payload_)};
  }
  const bool is_new = !payload_;
  if (is_new) (payload_ = next_pattern())->write(sent);
  // Memory that the host shares is surely on the device only after a kernel.
  if (is_pointer(object_->storage())) {
    object_->pattern_kernel(object_->whole(), *payload_).enqueue();
  } else if (is_new) {
    transfer(Action::write, sent);
  }
  queue().finish();
  std::ranges::fill(seen, std::byte{0});
  const Timing timing = time_command([&](cl::Event* event) { transfer(action, seen, event); });
  return {timing, holds(seen, *payload_)};
}

double TimedObject::time_host_copy(Action action) {
  const Triple box = is_rectangle_ ? box_ : Triple{size(), 1, 1};
  return time_on_host([&] {
    if (action == Action::read) return copy_box(spare_.bytes(), layout_, seen_.bytes(), {}, box);
    copy_box(sent_.bytes(), {}, spare_.bytes(), layout_, box);
  });
}

void TimedObject::record_rate(Action action, const std::string& curve, const std::string& series) {
  const Operation operation = action == Action::read ? Operation::read : Operation::write;
  const auto steady = steady_cores(size());
  record(measure_transfer({.unit = unit_for(size()),
                           .bytes = size(),
                           .curve = {operation, HostSide::pageable, curve},
                           .series = fmt::format("{}, {}", name_of(operation), series),
                           .host_bound = true},
                          [&](int) {
                            const TimedTransfer one = time(action);
                            assert_that(one.arrived, kDidNotArrive);
                            return Repeat{one.timing, time_host_copy(action)};
                          }));
}

}  // namespace clgate::memory
