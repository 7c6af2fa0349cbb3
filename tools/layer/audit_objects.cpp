#include "audit_objects.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "layer/effects.hpp"
#include "layer/objects.hpp"

namespace clgate::layer::audit {
namespace {

// The driver is never called under this lock, since its callbacks take it. That holds for every lock of the audit.
struct Register {
  std::mutex mutex;
  std::map<cl_mem, Object> objects;
};

void enter(cl_mem handle, const Object& object) {
  auto& known = immortal<Register>();
  when_destroyed(handle, [&known, handle] {
    const std::lock_guard lock(known.mutex);
    known.objects.erase(handle);
  });
  const std::lock_guard lock(known.mutex);
  known.objects[handle] = object;
}

// A pitch of 0 stands for rows or slices with no gap.
Rows rows_at(void* start, const Triple& extent, size_t row_pitch, size_t slice_pitch) {
  if (row_pitch == 0) row_pitch = extent[0];
  return {static_cast<char*>(start), extent, row_pitch, slice_pitch == 0 ? row_pitch * extent[1] : slice_pitch};
}

Rows image_rows(const Intercepted& c, size_t row_pitch, size_t slice_pitch) {
  // Drivers disagree on which pitch parts the layers of a 1D array, so only the first layer is certain.
  const size_t rows = is_image_array_1d(c.buffer.handle) ? 1 : c.region[1];
  return rows_at(c.host, {c.region[0] * pixel_size(c.buffer.handle), rows, c.region[2]}, row_pitch, slice_pitch);
}

}  // namespace

void follow_creation(Intercepted& c, SiteId site, bool is_copied) {
  Object object{.owner = site, .flags = c.flags, .is_copied = is_copied};
  if ((c.flags & CL_MEM_USE_HOST_PTR) != 0) object.host = static_cast<char*>(c.host);
  if (cl_mem parent_handle = makes_image(c) ? c.shape.buffer : c.source.handle) {
    const auto parent = object_of(parent_handle);
    if (!parent) return;
    object = *parent;
    object.origin += c.offset;
    object.flags = c.flags | (parent->flags & (kPlacement | ((c.flags & kHostAccess) == 0 ? kHostAccess : 0)));
    if (object.host != nullptr) object.host += c.offset;
  }
  on_success(c, [object](Intercepted& done) mutable {
    if (object.root == nullptr) object.root = done.buffer.handle;
    if (makes_image(done) && object.row_pitch == 0) {
      const cl_image_desc& shape = done.shape;
      const Triple extent{shape.image_width * pixel_size(done.buffer.handle), shape.image_height};
      const Rows rows = rows_at(nullptr, extent, shape.image_row_pitch, shape.image_slice_pitch);
      const bool has_slices =
          shape.image_type == CL_MEM_OBJECT_IMAGE3D || shape.image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
      object.row_pitch = rows.row_pitch;
      object.slice_pitch = has_slices ? rows.slice_pitch : 0;
    }
    enter(done.buffer.handle, object);
  });
}

std::optional<Object> object_of(cl_mem handle) {
  auto& known = immortal<Register>();
  const std::lock_guard lock(known.mutex);
  const auto found = known.objects.find(handle);
  return found == known.objects.end() ? std::nullopt : std::optional(found->second);
}

SiteId owner_of(const Intercepted& c) { return object_of(c.buffer.handle).value_or(Object{}).owner; }

bool is_image_array_1d(cl_mem image) {
  return ask<cl_mem_object_type>(driver->clGetMemObjectInfo, image, CL_MEM_TYPE) == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

size_t pixel_size(cl_mem image) { return ask<size_t>(driver->clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE); }

void Rows::for_each(const std::function<void(char*, size_t)>& visit) const {
  for (size_t slice = 0; slice < extent[2]; ++slice) {
    for (size_t row = 0; row < extent[1]; ++row) visit(start + slice * slice_pitch + row * row_pitch, extent[0]);
  }
}

size_t Rows::digest() const {
  size_t sum = 0;
  for_each([&](const char* row, size_t size) { sum = sum * 31 + std::hash<std::string_view>()({row, size}); });
  return sum;
}

Rows host_rows(const Intercepted& c) {
  const Corner& corner = c.far_corner;
  if (c.op == kWriteImage) return image_rows(c, corner.row_pitch, corner.slice_pitch);
  if (c.op == kMapImage) {
    const auto given = [](const size_t* pitch) { return pitch == nullptr ? 0 : *pitch; };
    return image_rows(c, given(c.row_pitch_out), given(c.slice_pitch_out));
  }
  if (c.op != kWriteRect) return rows_at(c.op == kSvmCopy ? const_cast<void*>(c.array) : c.host, {c.size, 1, 1}, 0, 0);
  Rows rows = rows_at(c.host, c.region, corner.row_pitch, corner.slice_pitch);
  rows.start += corner.origin[0] + corner.origin[1] * rows.row_pitch + corner.origin[2] * rows.slice_pitch;
  return rows;
}

}  // namespace clgate::layer::audit
