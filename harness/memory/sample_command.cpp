#include "memory/sample_command.hpp"

#include "memory/properties.hpp"
#include "memory/shared_memory.hpp"

namespace clgate::memory {
namespace {

constexpr std::size_t kRowBytes = 1_KiB;
constexpr std::byte kOnHost{1};

}  // namespace

SampleCommand::SampleCommand(const Cell& cell, std::size_t size, Placement placement, cl::CommandQueue on)
    : info_(row_of(cell.what)), queue_(std::move(on)), host_(size, kOnHost) {
  // An image is copied to and from buffers too. The placement is theirs.
  const bool is_image = info_.object == Storage::image;
  for (const ObjectKind kind : {is_image ? ObjectKind::buffer : cell.kind, cell.kind}) {
    std::vector<std::shared_ptr<Object>>& pair = pairs_[storage_of(kind)];
    while (pair.size() < 2) {
      pair.push_back(
          make_object(kind, size, storage_of(kind) == Storage::buffer ? placement : Placement::device, true));
      if (!is_pointer(info_.object)) handles_.push_back(pair.back()->at({}).object);
    }
  }
  const auto end_in = [&](Storage storage, std::size_t which) {
    Operand end = storage == Storage::host ? Operand{.pointer = host_.data()}
                                           : pairs_[storage == Storage::none ? info_.object : storage][which]->at({});
    if (info_.rectangular) end.at = {.row_pitch = kRowBytes, .slice_pitch = size};
    return end;
  };
  const Object& object = *pairs_[info_.object].front();
  fill_ = object.fill_pattern(std::array<std::byte, 4>{std::byte{1}});
  operands_ = {.source = end_in(info_.source, info_.source == info_.target ? 1 : 0),
               .target = end_in(info_.target, 0),
               .size = info_.rectangular ? Triple{kRowBytes, size / kRowBytes, 1} : object.shape,
               .pattern = fill_,
               .flags = flags_of(takes(cell.kind, Migration::to_device) ? Migration::to_device : Migration::to_host),
               .launch = info_.action == Action::kernel ? object.touch_kernel() : Launch{},
               .migrated = std::span(handles_).last(std::min<std::size_t>(2, handles_.size()))};
}

SampleCommand::~SampleCommand() { clFinish(queue_()); }

void SampleCommand::watch_all(Destructors& destructors) const {
  for (const auto& [storage, pair] : pairs_) {
    for (const std::shared_ptr<Object>& object : pair) destructors.watch(object->at({}));
  }
}

void SampleCommand::watch_used(Destructors& destructors) const {
  destructors.watch(operands_.target);
  if (info_.action == Action::read || info_.action == Action::copy) destructors.watch(operands_.source);
}

Operands SampleCommand::operands_of(Action map_or_unmap) const {
  const Object& object = *pairs_.at(info_.object).front();
  return {.source = map_or_unmap == Action::map ? object.at({}) : Operand{.pointer = mapped_},
          .target = object.at({}),
          .size = object.shape,
          .flags = flags_of(info_.action == Action::map ? MapMode::read : MapMode::write)};
}

void SampleCommand::follow(Action action, const Call& call) {
  mapped_ = memory::enqueue(command_for(info_.object, action), operands_of(action), call).pointer;
}

void SampleCommand::give_data() const {
  for (const auto& [storage, pair] : pairs_) {
    for (const std::shared_ptr<Object>& object : pair)
      write_by(command_for(storage, Action::write), *object, object->whole());
  }
}

Assertion SampleCommand::objects_are_untouched() const {
  for (const auto& [storage, pair] : pairs_) {
    if (Assertion is_right = is_intact(*pair.front()); !is_right) return is_right;
  }
  return {};
}

Assertion SampleCommand::host_is_untouched() const {
  return holds(host_, std::vector<std::byte>(host_.size(), kOnHost));
}

void SampleCommand::use_by_kernel(const cl::CommandQueue& by) {
  queue_.finish();
  for (const auto& [storage, pair] : pairs_) {
    for (const std::shared_ptr<Object>& object : pair) {
      memory::enqueue(command_for(storage, Action::kernel),
                      {.target = object->at({}), .launch = object->touch_kernel()}, {by});
    }
  }
  by.finish();
}

void SampleCommand::prepare() {
  if (info_.action == Action::unmap) follow(Action::map, {queue_, CL_TRUE});
  if (info_.action != Action::free) return;
  if (works_around(sequence::kSvmBehindFree)) queue_.finish();
  operands_.target.pointer = allocate_shared(operands_.target.kind, host_.size());
}

void SampleCommand::issue(const Call& call) {
  if (is_map_or_unmap()) return follow(info_.action, call);
  memory::enqueue(info_.value, operands_, call);
}

void SampleCommand::conclude() {
  if (info_.action != Action::map) return;
  queue_.finish();  // the pointer is of no use, even to an unmap, until the map is complete
  follow(Action::unmap, {queue_});
}

void SampleCommand::enqueue(cl_bool blocking, cl::Event* event) {
  prepare();
  issue({queue_, blocking, nullptr, event});
  conclude();
}

std::vector<Cell> cells_that_may_release() {
  return cells_where(
      [](const CommandInfo& row, ObjectKind) { return !is_pointer(row.object) && row.action != Action::map; });
}

void CallForm::enqueue(SampleCommand& command) const {
  cl::Event event;
  command.enqueue(blocking, with_event ? &event : nullptr);
}

void run_in_every_form(SampleCommand& command, const Cell& cell) {
  for (const CallForm& form : kCallForms) {
    if (form.suits(cell)) form.enqueue(command);
  }
  queue().finish();
}

}  // namespace clgate::memory
