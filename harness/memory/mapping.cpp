#include "memory/mapping.hpp"

#include <utility>

namespace clgate::memory {

Mapping::Mapping(const Object& object, MapMode mode, std::optional<Region> region, const Call& call)
    : queue_(call.queue), kind_(object.kind) {
  const auto [origin, size] = region.value_or(object.whole());
  object_ = cl::Memory(object.at(origin).object, true);
  const Operand mapped = enqueue(command_for(kind_, Action::map),
                                 {.source = object.at(origin), .size = size, .flags = flags_of(mode)}, call);
  const Triple box = object.in_bytes(size);
  layout_ = mapped.at;
  bytes_ = {static_cast<std::byte*>(mapped.pointer), layout_.end_of(box)};
  // An image with no rows needs no pitch for them.
  const std::size_t row_pitch = row_of(kind_).has_rows ? layout_.row_pitch : box[0];
  if (row_pitch < box[0] || (object.shape[2] > 1 && layout_.slice_pitch < row_pitch * box[1])) {
    unmap();
    fail("wrong pitch", fmt::format("a map gave pitches of {} and {} for {} rows of {} bytes", layout_.row_pitch,
                                    layout_.slice_pitch, box[1], box[0]));
  }
}

Mapping::~Mapping() {
  try {
    if (queue_() != nullptr && bytes_.data() != nullptr) unmap();
  } catch (...) {
    // A destructor cannot report an error. A check that is about unmapping calls unmap().
  }
}

void Mapping::unmap(const Call& call) {
  void* const pointer = std::exchange(bytes_, {}).data();
  enqueue(command_for(kind_, Action::unmap),
          {.source = {.pointer = pointer}, .target = {object_(), nullptr, {}, kind_}}, call);
}

Mapping pinned_memory(std::size_t size) { return {Buffer(Placement::alloc_host, size, kUnused), MapMode::read_write}; }

}  // namespace clgate::memory
