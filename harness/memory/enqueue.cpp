#include "memory/enqueue.hpp"

namespace clgate::memory {

Operand enqueue(Command command, const Operands& operands, const Call& call) {
  const Operand& from = operands.source;
  const Operand& to = operands.target;
  const Triple from_origin = from.at.origin();
  const Triple to_origin = to.at.origin();
  const std::size_t* const box = operands.size.data();
  const ConstBytes pattern = operands.pattern;
  const cl_bool blocking = call.blocking;
  const auto waits = static_cast<cl_uint>(call.wait == nullptr ? 0 : call.wait->size());
  const cl_event* const wait_list = waits == 0 ? nullptr : &call.wait->front()();
  cl_event event = nullptr;
  cl_int status = CL_SUCCESS;
  Operand mapped;
  const auto make = [&](auto function, auto... arguments) {
    status = function(call.queue(), arguments..., waits, wait_list, call.event == nullptr ? nullptr : &event);
  };
  const auto map = [&](auto function, auto... arguments) {
    mapped.pointer = function(call.queue(), from.object, blocking, operands.flags, arguments..., waits, wait_list,
                              call.event == nullptr ? nullptr : &event, &status);
  };

  switch (command) {
    case Command::read: make(clEnqueueReadBuffer, from.object, blocking, from.at.offset, *box, to.pointer); break;
    case Command::write: make(clEnqueueWriteBuffer, to.object, blocking, to.at.offset, *box, from.pointer); break;
    case Command::read_rect:
      make(clEnqueueReadBufferRect, from.object, blocking, from_origin.data(), to_origin.data(), box, from.at.row_pitch,
           from.at.slice_pitch, to.at.row_pitch, to.at.slice_pitch, to.pointer);
      break;
    case Command::write_rect:
      make(clEnqueueWriteBufferRect, to.object, blocking, to_origin.data(), from_origin.data(), box, to.at.row_pitch,
           to.at.slice_pitch, from.at.row_pitch, from.at.slice_pitch, from.pointer);
      break;
    case Command::fill: make(clEnqueueFillBuffer, to.object, pattern.data(), pattern.size(), to.at.offset, *box); break;
    case Command::map: map(clEnqueueMapBuffer, from.at.offset, *box); break;
    case Command::copy: make(clEnqueueCopyBuffer, from.object, to.object, from.at.offset, to.at.offset, *box); break;
    case Command::copy_rect:
      make(clEnqueueCopyBufferRect, from.object, to.object, from_origin.data(), to_origin.data(), box,
           from.at.row_pitch, from.at.slice_pitch, to.at.row_pitch, to.at.slice_pitch);
      break;
    case Command::unmap:
    case Command::unmap_image:
      make(clEnqueueUnmapMemObject, to.object, from.pointer);
      // The bindings' spelling, which stored signatures have.
      if (status != CL_SUCCESS) throw cl::Error(status, "clEnqueueUnMapMemObject");
      break;
    case Command::kernel:
    case Command::image_kernel:
    case Command::svm_kernel: operands.launch.enqueue(call.queue, call.wait, call.event); return {};
    case Command::migrate:
      make(clEnqueueMigrateMemObjects, static_cast<cl_uint>(operands.migrated.size()), operands.migrated.data(),
           operands.flags);
      break;
    case Command::read_image:
      make(clEnqueueReadImage, from.object, blocking, from_origin.data(), box, to.at.row_pitch, to.at.slice_pitch,
           to.pointer);
      break;
    case Command::write_image:
      make(clEnqueueWriteImage, to.object, blocking, to_origin.data(), box, from.at.row_pitch, from.at.slice_pitch,
           from.pointer);
      break;
    case Command::fill_image: make(clEnqueueFillImage, to.object, pattern.data(), to_origin.data(), box); break;
    case Command::copy_image:
      make(clEnqueueCopyImage, from.object, to.object, from_origin.data(), to_origin.data(), box);
      break;
    case Command::image_to_buffer:
      make(clEnqueueCopyImageToBuffer, from.object, to.object, from_origin.data(), box, to.at.offset);
      break;
    case Command::buffer_to_image:
      make(clEnqueueCopyBufferToImage, from.object, to.object, from.at.offset, to_origin.data(), box);
      break;
    case Command::map_image:
      map(clEnqueueMapImage, from_origin.data(), box, &mapped.at.row_pitch, &mapped.at.slice_pitch);
      break;
    case Command::svm_map: make(clEnqueueSVMMap, blocking, operands.flags, mapped.pointer = from.pointer, *box); break;
    case Command::svm_unmap: make(clEnqueueSVMUnmap, from.pointer); break;
    case Command::svm_read:
    case Command::svm_write:
    case Command::svm_copy: make(clEnqueueSVMMemcpy, blocking, to.pointer, from.pointer, *box); break;
    case Command::svm_fill: make(clEnqueueSVMMemFill, to.pointer, pattern.data(), pattern.size(), *box); break;
  }
  if (status != CL_SUCCESS) throw cl::Error(status, row_of(command).function);
  if (call.event != nullptr) *call.event = event;
  return mapped;
}

void submit(Sync sync, const std::function<void(const Call&)>& issue) {
  cl::Event event;
  issue({.queue = QueueReference(queue()),
         .blocking = sync == Sync::blocking || sync == Sync::blocking_event,
         .event = sync == Sync::event || sync == Sync::blocking_event ? &event : nullptr});
  if (sync == Sync::event) event.wait();
  if (sync == Sync::finish) queue().finish();
}

void drain(const cl::CommandQueue& queue) noexcept {
  cl_event marker = nullptr;
  if (clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marker) == CL_SUCCESS) {
    clWaitForEvents(1, &marker);
    clReleaseEvent(marker);
  }
  clFinish(queue());
}

}  // namespace clgate::memory
