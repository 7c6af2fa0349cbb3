// Memory that is copied, dirty or not to be had.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "audit_memory.hpp"
#include "audit_objects.hpp"
#include "audit_progress.hpp"
#include "layer/discrete.hpp"
#include "layer/effects.hpp"
#include "layer/objects.hpp"

namespace clgate::layer::audit {
namespace {

// Programs ask for huge objects to see whether they can, and never touch them.
constexpr double kMostGarbage = 1 << 30;

// Enough for an object of any format. It is a double, so that no absurd shape overflows.
double most_bytes(const Intercepted& c) {
  if (!makes_image(c)) return static_cast<double>(c.size);
  const cl_image_desc& shape = c.shape;
  const auto is = [&](auto... types) { return ((shape.image_type == cl_mem_object_type(types)) || ...); };
  double bytes = static_cast<double>(shape.image_width) * sizeof(cl_float4);
  if (!is(CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_ARRAY)) bytes *= static_cast<double>(shape.image_height);
  if (is(CL_MEM_OBJECT_IMAGE3D)) bytes *= static_cast<double>(shape.image_depth);
  if (is(CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D_ARRAY))
    bytes *= static_cast<double>(shape.image_array_size);
  return bytes;
}

bool can_be_dirty(const Intercepted& c) {
  return c.host == nullptr && (c.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) == 0 &&
         c.shape.image_row_pitch == 0 && c.shape.image_slice_pitch == 0 && most_bytes(c) <= kMostGarbage;
}

// Some objects take no host pointer, such as those over external memory. They are then made as they were asked for.
void create_from_garbage(Intercepted& c) {
  c.call = [create = c.call](Intercepted& x) {
    const auto size = static_cast<size_t>(most_bytes(x));
    const std::unique_ptr<char[]> garbage(new (std::nothrow) char[size]);
    if (garbage == nullptr) return create(x);
    x.host = std::memset(garbage.get(), kGarbage, size);
    x.flags |= CL_MEM_COPY_HOST_PTR;
    const cl_int status = create(x);
    x.host = nullptr;
    x.flags &= ~cl_mem_flags{CL_MEM_COPY_HOST_PTR};
    return status == CL_SUCCESS ? status : create(x);
  };
}

void fill_svm_with_garbage(Intercepted& c) {
  if (c.host == nullptr) return;
  cl_command_queue queue = driver->clCreateCommandQueue(c.context, device_of(c), 0, nullptr);
  if (queue == nullptr) return;
  driver->clEnqueueSVMMemFill(queue, c.host, &kGarbage, 1, c.size, 0, nullptr, nullptr);
  driver->clFinish(queue);
  driver->clReleaseCommandQueue(queue);
}

// A buffer over SVM or an extension's memory must use that very memory. An image is mapped by a read and a write, which
// the host must be allowed.
bool can_be_copied(const Intercepted& c) {
  if ((c.flags & kPlacement) != CL_MEM_USE_HOST_PTR || allocation_of(c.host) != nullptr) return false;
  if (may_have_unseen_memory) return false;
  return !makes_image(c) || ((c.flags & kHostAccess) == 0 && c.shape.image_type != CL_MEM_OBJECT_IMAGE1D_ARRAY);
}

std::atomic<pid_t> refused_in = 0;

// Only once, so that a program that tries again gets its memory. How the process ends is noted, since a script that
// started it may not pass its status on.
void refuse_once(Intercepted& c) {
  if (refused_in.exchange(::getpid()) != 0) return;
  refuse(c, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  if (c.op == kKernel) note({.kind = Note::Kind::kernel_refused});
  const auto note_ending = [](int status, void*) {
    if (refused_in == ::getpid()) note({.kind = status == 0 ? Note::Kind::went_on : Note::Kind::stopped});
  };
  ::on_exit(note_ending, nullptr);
}

}  // namespace

void alter_allocation(Intercepted& c, Site& site) {
  if (c.op == kAllocate) {
    const bool is_coarse = (c.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) == 0;
    if (is_coarse && can_be_dirty(c) && site.takes(Behaviour::dirty_memory)) on_success(c, fill_svm_with_garbage);
    return;
  }
  const bool has_own_memory = c.op != kCreateSub && c.shape.buffer == nullptr;
  const bool is_copied = has_own_memory && can_be_copied(c) && site.takes(Behaviour::copied_host_pointer);
  follow_creation(c, site.id(), is_copied);
  if (!has_own_memory) return;
  if (is_copied) c.flags = swap_use_and_copy(c.flags);
  if (can_be_dirty(c) && site.takes(Behaviour::dirty_memory)) create_from_garbage(c);
  if ((c.flags & CL_MEM_ALLOC_HOST_PTR) != 0 && site.takes(Behaviour::no_pinned_memory, 0, c.size)) refuse_once(c);
}

void alter_first_use(Intercepted& c, Site& site) {
  if (c.op == kUnmap) return;
  if (refused_in != 0) note({.kind = Note::Kind::enqueued_again});
  for (const Memory& memory : memory_in(c)) {
    const auto object = object_of(memory.handle);
    if (!object || memory.used || memory_of(object->root).used) continue;
    const auto size = ask<size_t>(driver->clGetMemObjectInfo, object->root, CL_MEM_SIZE);
    if (site.takes(Behaviour::failure_at_first_use, object->owner, size)) refuse_once(c);
  }
}

void hide_alterations(Intercepted& c) {
  const auto object = object_of(c.buffer.handle);
  if (!object) return;
  if (c.param == CL_MEM_FLAGS && (object->is_copied || behaviour() == Behaviour::dirty_memory)) {
    amend<cl_mem_flags>(
        c, [placement = object->flags & kPlacement](cl_mem_flags flags) { return (flags & ~kPlacement) | placement; });
  }
  const bool is_buffer = c.buffer.size != 0;
  if (is_buffer && c.param == CL_MEM_MAP_COUNT && behaviour() != Behaviour::as_it_is) answer_as_discrete(c);
  if (!object->is_copied) return;
  if (c.param == CL_MEM_HOST_PTR) answer(c, object->host);
  if (!is_buffer && c.param == CL_IMAGE_ROW_PITCH) answer(c, object->row_pitch);
  if (!is_buffer && c.param == CL_IMAGE_SLICE_PITCH) answer(c, object->slice_pitch);
}

}  // namespace clgate::layer::audit
