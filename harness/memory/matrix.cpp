#include "memory/matrix.hpp"

#include <algorithm>

#include "memory/image.hpp"
#include "memory/shared_memory.hpp"

namespace clgate::memory {
namespace {

/// Within the least limits that the specification gives each type.
Triple image_size(ObjectKind kind, std::size_t size) {
  const std::size_t pixels = size / kRgba8.size();
  const std::size_t width = size > 1_MiB ? 2048 : 256;
  const model::ObjectKindInfo info = row_of(kind);
  if (info.has_rows && info.has_slices)
    return {size > 1_MiB ? width : 64, pixels / (size > 1_MiB ? 4 * width : 256), 4};
  if (info.has_rows) return {width, pixels / width, 1};
  if (info.has_slices) return {width, 1, std::min<std::size_t>(pixels / width, 2000)};
  return {std::min<std::size_t>(pixels, info.has_parent ? 32_KiB : 4_KiB), 1, 1};
}

}  // namespace

std::vector<Cell> cells_where(const std::function<bool(const CommandInfo&, ObjectKind)>& wanted) {
  std::vector<Cell> cells;
  for (const ObjectKind kind : every<ObjectKind>()) {
    for (const CommandInfo& row : model::kCommands) {
      // The specification does not say that memory which clSVMAlloc did not give may be mapped.
      const bool is_map = row.action == Action::map || row.action == Action::unmap;
      if (takes(kind, row.value) && !row.is_marker() && !(is_map && kind == ObjectKind::svm_system) &&
          wanted(row, kind))
        cells.emplace_back(kind, row.value);
    }
  }
  return cells;
}

std::vector<ObjectKind> kinds_in(std::initializer_list<Storage> storages) {
  std::vector<ObjectKind> kinds = every<ObjectKind>();
  std::erase_if(kinds, [&](ObjectKind kind) { return std::ranges::count(storages, storage_of(kind)) == 0; });
  return kinds;
}

std::vector<ObjectKind> allocated_kinds() {
  std::vector<ObjectKind> kinds = kinds_in({Storage::svm, Storage::usm});
  std::erase(kinds, ObjectKind::svm_system);
  return kinds;
}

std::shared_ptr<Object> make_object(ObjectKind kind, std::size_t size, Placement placement, bool unused) {
  if (kind == ObjectKind::buffer) return std::make_shared<Buffer>(placement, size, BufferOptions{.unused = unused});
  if (kind == ObjectKind::sub_buffer) {
    const std::size_t origin = session().capabilities().sub_buffer_alignment;
    const Buffer parent(placement, 2 * origin + size, {.unused = unused});
    return {new Buffer(parent.sub_buffer({origin, size})), [parent](const Object* part) { delete part; }};
  }
  if (storage_of(kind) == Storage::image)
    return make_image({"", kind, image_size(kind, size)}, kRgba8, {.placement = placement, .unused = unused});
  auto memory = std::make_shared<SharedMemory>(kind, size);
  if (!unused) write_by(command_for(storage_of(kind), Action::write), *memory, memory->whole());
  return memory;
}

std::shared_ptr<Object> settled_object(ObjectKind kind, std::size_t size) {
  std::shared_ptr<Object> object = make_object(kind, size);
  drain(queue());
  return object;
}

}  // namespace clgate::memory
