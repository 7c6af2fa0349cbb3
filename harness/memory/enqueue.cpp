#include "memory/enqueue.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "memory/command_buffer.hpp"

namespace clgate::memory {
namespace {

/// Features are those of sequences, so a command is first put as one of a sequence. Any wait list counts as a user
/// event.
sequence::CommandSpec spec_like(sequence::Op op, const CommandInfo& info, const Operands& operands, const Call& call) {
  return {.op = op,
          .size = volume(operands.size),
          .at = {(info.target == Storage::host ? operands.source : operands.target).at.offset},
          .other = {info.action == Action::copy ? operands.source.at.offset : 0},
          .period = operands.pattern.size(),
          .mode = model::with_flags<MapMode>(operands.flags),
          .migration = model::with_flags<Migration>(operands.flags & CL_MIGRATE_MEM_OBJECT_HOST),
          .non_blocking = call.blocking == CL_FALSE,
          .event = call.event != nullptr,
          .gated = call.wait != nullptr};
}

/// The rows and pitches count here, but are no part of what a known failure avoids.
void note_use_of(const CommandInfo& info, const Operands& operands, const Call& call) {
  const Operand& object = info.target == Storage::host ? operands.source : operands.target;
  const Operand& other = info.target == Storage::host ? operands.target : operands.source;
  sequence::CommandSpec like = spec_like(sequence::ops_of(info).front(), info, operands, call);
  if (info.rectangular || info.object == Storage::image) {
    like.size = operands.size[0] * (info.rectangular ? 1 : sequence::kPixelSize);
    like.rows = operands.size[1];
    like.slices = operands.size[2];
    like.at = object.at;
    like.other = other.at;
  }
  sequence::Features features = features_of(tidied(like), {});
  if (call.recording != nullptr) features.insert(sequence::kRecorded);
  protocol::note_use(info.value, {object.kind, info.action == Action::copy ? other.kind : object.kind}, features);
}

void meet_features_of(const CommandInfo& info, const Operands& operands, const Call& call) {
  for (const sequence::Op op : sequence::ops_of(info)) {
    sequence::Features features = features_of(tidied(spec_like(op, info, operands, call)), {});
    for (const Operand& end : {operands.source, operands.target}) sequence::add_features_of(end.kind, features);
    if (call.recording != nullptr) features.insert(sequence::kRecorded);
    meet(features);
  }
}

using Slot = std::array<cl_ulong, 4>;

/// For an array that a driver may read after the call, since the specification does not say when it may be reused.
/// A slot lasts for thousands of further calls.
void* lasting_slot() {
  alignas(sizeof(Slot)) static std::array<Slot, 16384> slots;
  static std::atomic<std::size_t> taken = 0;
  return &slots.at(taken.fetch_add(1, std::memory_order_relaxed) % slots.size());
}

/// OpenCL counts the slices of a 1D array as its rows.
Triple as_called(Triple triple, ObjectKind kind) {
  if (kind == ObjectKind::image_1d_array) std::swap(triple[1], triple[2]);
  return triple;
}

}  // namespace

Operand enqueue(Command command, const Operands& operands, const Call& call) {
  const CommandInfo info = row_of(command);
  if (watches_features()) meet_features_of(info, operands, call);
  if (!device::KnownCalls::are_running) note_use_of(info, operands, call);
  require(command != Command::svm_migrate || session().capabilities().version >= 210,
          "SVM migrates from OpenCL 2.1 on");
  auto* free_place = static_cast<std::byte*>(call.loan.page);
  const auto lend = [&]<class T>(Argument argument, const T* values, std::size_t count) {
    const ConstBytes bytes = std::as_bytes(std::span(values, count));
    const bool is_lent = free_place != nullptr && argument == call.loan.argument;
    const bool is_promised =
        argument == Argument::wait_list || (argument == Argument::pattern && command != Command::fill_image);
    if (bytes.empty() || (!is_lent && (is_promised || bytes.size() > sizeof(Slot)))) return values;
    void* const place = is_lent ? std::exchange(free_place, free_place + 1_KiB) : lasting_slot();
    return static_cast<const T*>(std::memcpy(place, bytes.data(), bytes.size()));
  };
  const auto unless = [&]<class T>(Missing missing, T argument) { return call.missing == missing ? T{} : argument; };
  const Operand& from = operands.source;
  const Operand& to = operands.target;
  const std::array triples{as_called(from.at.origin(), from.kind), as_called(to.at.origin(), to.kind),
                           as_called(operands.size, info.source == Storage::image ? from.kind : to.kind)};
  const std::size_t* const from_origin = unless(Missing::source_origin, lend(Argument::box, triples[0].data(), 3));
  const std::size_t* const to_origin = unless(Missing::target_origin, lend(Argument::box, triples[1].data(), 3));
  const std::size_t* const box = unless(Missing::region, lend(Argument::box, triples[2].data(), 3));
  const std::size_t size = operands.size[0];
  const std::size_t width = operands.pattern.size();
  const void* const pattern = unless(Missing::pattern, lend(Argument::pattern, operands.pattern.data(), width));
  const auto pointers = [&] { return unless(Missing::list, const_cast<void**>(lend(Argument::list, &to.pointer, 1))); };
  const cl_bool blocking = call.blocking;
  const auto given_waits = static_cast<cl_uint>(call.wait == nullptr ? 0 : call.wait->size());
  const cl_uint waits = unless(Missing::wait_count, given_waits);
  const cl_event* const wait_list =
      given_waits == 0 ? nullptr
                       : unless(Missing::wait_list, lend(Argument::wait_list, &call.wait->front()(), given_waits));
  cl_event event = nullptr;
  cl_int status = CL_SUCCESS;
  Operand mapped;
  const auto make = [&](auto function, auto... arguments) {
    if (call.recording != nullptr) return call.recording->record(command, arguments...);
    status = function(call.queue(), arguments..., waits, wait_list, call.event == nullptr ? nullptr : &event);
  };
  const auto map = [&](auto function, auto... arguments) {
    mapped.pointer = function(call.queue(), from.object, blocking, operands.flags, arguments..., waits, wait_list,
                              call.event == nullptr ? nullptr : &event, &status);
  };

  switch (command) {
    case Command::read: make(clEnqueueReadBuffer, from.object, blocking, from.at.offset, size, to.pointer); break;
    case Command::write: make(clEnqueueWriteBuffer, to.object, blocking, to.at.offset, size, from.pointer); break;
    case Command::read_rect:
      make(clEnqueueReadBufferRect, from.object, blocking, from_origin, to_origin, box, from.at.row_pitch,
           from.at.slice_pitch, to.at.row_pitch, to.at.slice_pitch, to.pointer);
      break;
    case Command::write_rect:
      make(clEnqueueWriteBufferRect, to.object, blocking, to_origin, from_origin, box, to.at.row_pitch,
           to.at.slice_pitch, from.at.row_pitch, from.at.slice_pitch, from.pointer);
      break;
    case Command::fill: make(clEnqueueFillBuffer, to.object, pattern, width, to.at.offset, size); break;
    case Command::map: map(clEnqueueMapBuffer, from.at.offset, size); break;
    case Command::copy: make(clEnqueueCopyBuffer, from.object, to.object, from.at.offset, to.at.offset, size); break;
    case Command::copy_rect:
      make(clEnqueueCopyBufferRect, from.object, to.object, from_origin, to_origin, box, from.at.row_pitch,
           from.at.slice_pitch, to.at.row_pitch, to.at.slice_pitch);
      break;
    case Command::unmap:
    case Command::unmap_image:
      make(clEnqueueUnmapMemObject, to.object, from.pointer);
      // The C++ bindings spell the name so, and stored signatures have their spelling.
      succeed("clEnqueueUnMapMemObject", status);
      break;
    case Command::kernel:
    case Command::image_kernel:
    case Command::svm_kernel:
    case Command::usm_kernel: {
      const std::array sizes = operands.launch.work_sizes(call.queue);
      const std::size_t* const lent = lend(Argument::work_sizes, sizes.data(), sizes.size());
      make(clEnqueueNDRangeKernel, operands.launch.kernel(), cl_uint{1}, static_cast<const std::size_t*>(nullptr), lent,
           lent + 1);
      break;
    }
    case Command::migrate:
    case Command::migrate_image:
      make(clEnqueueMigrateMemObjects, unless(Missing::list_count, static_cast<cl_uint>(operands.migrated.size())),
           unless(Missing::list, lend(Argument::list, operands.migrated.data(), operands.migrated.size())),
           operands.flags);
      break;
    case Command::read_image:
      make(clEnqueueReadImage, from.object, blocking, from_origin, box, to.at.row_pitch, to.at.slice_pitch, to.pointer);
      break;
    case Command::write_image:
      make(clEnqueueWriteImage, to.object, blocking, to_origin, box, from.at.row_pitch, from.at.slice_pitch,
           from.pointer);
      break;
    case Command::fill_image: make(clEnqueueFillImage, to.object, pattern, to_origin, box); break;
    case Command::copy_image: make(clEnqueueCopyImage, from.object, to.object, from_origin, to_origin, box); break;
    case Command::image_to_buffer:
      make(clEnqueueCopyImageToBuffer, from.object, to.object, from_origin, box, to.at.offset);
      break;
    case Command::buffer_to_image:
      make(clEnqueueCopyBufferToImage, from.object, to.object, from.at.offset, to_origin, box);
      break;
    case Command::map_image:
      map(clEnqueueMapImage, from_origin, box, unless(Missing::row_pitch, &mapped.at.row_pitch),
          unless(Missing::slice_pitch, &mapped.at.slice_pitch));
      break;
    case Command::svm_map: make(clEnqueueSVMMap, blocking, operands.flags, mapped.pointer = from.pointer, size); break;
    case Command::svm_unmap: make(clEnqueueSVMUnmap, from.pointer); break;
    case Command::svm_read:
    case Command::svm_write:
    case Command::svm_copy:
      // The function that records it has no argument for blocking.
      if (call.recording != nullptr) {
        call.recording->record(command, to.pointer, from.pointer, size);
      } else {
        make(clEnqueueSVMMemcpy, blocking, to.pointer, from.pointer, size);
      }
      break;
    case Command::svm_fill: make(clEnqueueSVMMemFill, to.pointer, pattern, width, size); break;
    case Command::svm_migrate:
      make(clEnqueueSVMMigrateMem, unless(Missing::list_count, cl_uint{1}), const_cast<const void**>(pointers()),
           lend(Argument::list, operands.size.data(), 1), operands.flags);
      break;
    case Command::svm_free:
      make(clEnqueueSVMFree, unless(Missing::list_count, cl_uint{1}), pointers(), nullptr, nullptr);
      break;
    case Command::usm_map:
    case Command::usm_unmap:
      mapped.pointer = from.pointer;
      make(clEnqueueMarkerWithWaitList);
      if (blocking == CL_TRUE) call.queue.finish();
      break;
    case Command::usm_read:
    case Command::usm_write:
    case Command::usm_copy: make(session().extension(info.function), blocking, to.pointer, from.pointer, size); break;
    case Command::usm_fill: make(session().extension(info.function), to.pointer, pattern, width, size); break;
    case Command::usm_migrate: make(session().extension(info.function), to.pointer, size, operands.flags); break;
  }
  succeed(info.function, status);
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

cl::CommandQueue out_of_order_queue() {
  require(session().capabilities().out_of_order, "the device has no out-of-order queues");
  return session().make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

void drain(const cl::CommandQueue& queue) noexcept {
  if (queue() == nullptr) return;
  cl_event marker = nullptr;
  if (clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marker) == CL_SUCCESS) {
    clWaitForEvents(1, &marker);
    clReleaseEvent(marker);
  }
  clFinish(queue());
}

}  // namespace clgate::memory
