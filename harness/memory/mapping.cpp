#include "memory/mapping.hpp"

#include <utility>

namespace clgate::memory {
namespace {

void stand_in(const Call& call) {
  call.queue.enqueueMarkerWithWaitList(call.wait, call.event);
  if (call.blocking == CL_TRUE) call.queue.finish();
}

}  // namespace

Mapping::Mapping(const Object& object, MapMode mode, std::optional<Region> region, const Call& call)
    : queue_(call.queue) {
  const auto [origin, size] = region.value_or(object.whole());
  Operand mapped = object.at(origin);
  object_ = cl::Memory(mapped.object, true);
  if (object.needs_map) {
    mapped =
        enqueue(command_for(object.kind, Action::map), {.source = mapped, .size = size, .flags = flags_of(mode)}, call);
    unmap_ = command_for(object.kind, Action::unmap);
  } else {
    stand_in(call);
  }
  const Triple box = object.in_bytes(size);
  layout_ = mapped.at;
  bytes_ = {static_cast<std::byte*>(mapped.pointer), layout_.end_of(box)};
  if (object.kind == Storage::image &&
      (layout_.row_pitch < box[0] || (object.shape[2] > 1 && layout_.slice_pitch < layout_.row_pitch * box[1]))) {
    unmap();
    fail("wrong pitch", fmt::format("a map gave pitches of {} and {} for {} rows of {} bytes", layout_.row_pitch,
                                    layout_.slice_pitch, box[1], box[0]));
  }
}

Mapping::Mapping(Mapping&& other) noexcept
    : queue_(std::move(other.queue_)),
      object_(std::move(other.object_)),
      unmap_(other.unmap_),
      layout_(other.layout_),
      bytes_(std::exchange(other.bytes_, {})) {}

Mapping::~Mapping() {
  try {
    if (bytes_.data() != nullptr) unmap();
  } catch (const cl::Error&) {
    // A destructor cannot report an error. A check that is about unmapping calls unmap().
  }
}

void Mapping::unmap(const Call& call) {
  void* const pointer = std::exchange(bytes_, {}).data();
  if (!unmap_) return stand_in(call);
  enqueue(*unmap_, {.source = {.pointer = pointer}, .target = {object_()}}, call);
}

Mapping pinned_memory(std::size_t size) { return {Buffer(Placement::alloc_host, size, kUnused), MapMode::read_write}; }

}  // namespace clgate::memory
