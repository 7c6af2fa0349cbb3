// The layer's part in `capture`: it changes no call, and writes a record of each to clgate.

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <thread>
#include <utility>

#include "layer/objects.hpp"
#include "protocol/captured_call.hpp"
#include "uses.hpp"

namespace clgate::layer {
namespace {

using protocol::Address, protocol::CapturedCall, sequence::Op;

constexpr std::array<std::pair<Ops, Op>, 27> kCapturedOps{{{kRead, Op::read},
                                                           {kWrite, Op::write},
                                                           {kCopy, Op::copy},
                                                           {kFill, Op::fill},
                                                           {kMap, Op::map},
                                                           {kUnmap, Op::unmap},
                                                           {kMigrate, Op::migrate},
                                                           {kReadRect, Op::read_rect},
                                                           {kWriteRect, Op::write_rect},
                                                           {kCopyRect, Op::copy_rect},
                                                           {kReadImage, Op::read_image},
                                                           {kWriteImage, Op::write_image},
                                                           {kCopyImage, Op::copy_image},
                                                           {kFillImage, Op::fill_image},
                                                           {kMapImage, Op::map_image},
                                                           {kImageToBuffer, Op::image_to_buffer},
                                                           {kBufferToImage, Op::buffer_to_image},
                                                           {kSvmCopy, Op::copy},
                                                           {kSvmFill, Op::fill},
                                                           {kSvmMap, Op::map},
                                                           {kSvmUnmap, Op::unmap},
                                                           {kSvmFree, Op::free},
                                                           {kCreate, Op::create},
                                                           {kAllocate, Op::create},
                                                           {kCreateSub, Op::sub_buffer},
                                                           {kRelease, Op::release},
                                                           {kFree, Op::release}}};
constexpr Ops kOfSvm = kSvmCopy | kSvmFill | kSvmMap | kSvmUnmap | kSvmFree | kAllocate | kFree;

// These have a result to record. Any other is recorded before the driver sees it, so that a crash in it is kept.
constexpr Ops kWithResult = kCreate | kCreateSub | kCreateImage | kAllocate | kMap | kMapImage | kOther;

protocol::CapturedCalls* captured = nullptr;
int process_id = 0;
thread_local bool has_waited = false;

Address address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

void send(CapturedCall& record) {
  thread_local const auto thread = static_cast<int>(::syscall(SYS_gettid));
  record.process = process_id;
  record.thread = thread;
  // A writer that died has left no half record, since only the count makes one visible.
  if (::pthread_mutex_lock(&captured->writing) == EOWNERDEAD) ::pthread_mutex_consistent(&captured->writing);
  const std::uint64_t count = captured->written;
  while (count - captured->taken == captured->ring.size()) std::this_thread::sleep_for(std::chrono::microseconds(100));
  captured->at(count) = record;
  captured->written.store(count + 1, std::memory_order_release);
  ::pthread_mutex_unlock(&captured->writing);
}

model::Layout layout_of(const Corner& corner) {
  return {corner.origin[0], corner.origin[1], corner.origin[2], corner.row_pitch, corner.slice_pitch};
}

void describe_place(const Intercepted& c, sequence::CommandSpec& command) {
  command.size = c.size;
  command.at = {c.offset};
  command.other = {c.source_offset};
  if (c.op == kFill || c.op == kSvmFill) command.period = c.pattern.size();
  if ((c.op & (kRects | kImageCommands)) == 0) return;
  command.size = c.region[0];
  command.rows = c.region[1];
  command.slices = c.region[2];
  (c.op == kImageToBuffer ? command.other : command.at) = layout_of(c.corner);
  if (c.op != kImageToBuffer && c.op != kBufferToImage) command.other = layout_of(c.far_corner);
}

// The driver is asked, since it has several functions that make images.
void describe_image(cl_mem image, CapturedCall& record) {
  const auto side = [&](cl_image_info which) { return ask<size_t>(driver->clGetImageInfo, image, which); };
  const auto type = ask<cl_mem_object_type>(driver->clGetMemObjectInfo, image, CL_MEM_TYPE);
  const auto* kind = std::ranges::find(model::kObjectKinds, type, &model::ObjectKindInfo::type);
  if (kind == model::kObjectKinds.end()) return;
  record.type = CapturedCall::Type::command;
  record.command = {
      .op = Op::create,
      .size = side(CL_IMAGE_WIDTH),
      .rows = kind->has_rows ? side(CL_IMAGE_HEIGHT) : 1,
      .slices = kind->has_slices ? side(type == CL_MEM_OBJECT_IMAGE3D ? CL_IMAGE_DEPTH : CL_IMAGE_ARRAY_SIZE) : 1,
      .kind = kind->value};
  record.pixel_size = side(CL_IMAGE_ELEMENT_SIZE);
  record.flags = ask<cl_mem_flags>(driver->clGetMemObjectInfo, image, CL_MEM_FLAGS);
  record.host = address_of(ask<void*>(driver->clGetMemObjectInfo, image, CL_MEM_HOST_PTR));
}

void capture(const Intercepted& c) {
  CapturedCall record{.type = CapturedCall::Type::other,
                      .flags = c.flags,
                      .queue = address_of(c.queue),
                      .object = address_of(c.buffer.handle),
                      .source = address_of(c.source.handle),
                      .host = address_of(c.host),
                      .is_of_svm = (c.op & kOfSvm) != 0};
  c.name.copy(record.function.data(), record.function.size() - 1);
  if (const auto* row = std::ranges::find(kCapturedOps, c.op, &std::pair<Ops, Op>::first); row != kCapturedOps.end()) {
    record.type = CapturedCall::Type::command;
    record.command.op = row->second;
    record.command.non_blocking = !c.blocking;
    record.command.event = c.wants_event;
    if (!c.waits.empty()) record.command.ordering = sequence::Ordering::wait_list;
    describe_place(c, record.command);
  } else if (c.name.starts_with("clCreateImage")) {
    describe_image(c.buffer.handle, record);
    record.command.other.row_pitch = c.shape.image_row_pitch;
  } else if (c.op == kKernel) {
    record.type = CapturedCall::Type::kernel;
    for (size_t index = 0; index < std::min(c.others.size(), record.arguments.size()); ++index)
      record.arguments.at(index) = address_of(c.others[index].handle);
  }
  if (record.is_of_svm) record.object = record.host;
  if (c.op == kSvmCopy) record.source = address_of(c.array);
  if (c.queue != nullptr) {
    record.device = address_of(device_of(c));
    record.is_out_of_order = !is_in_order(c.queue);
    if (record.type == CapturedCall::Type::command) record.command.after_wait = std::exchange(has_waited, false);
  }
  if (c.op != kMigrate) return send(record);
  for (const Memory& migrated : c.others) {
    record.object = address_of(migrated.handle);
    send(record);
  }
}

bool is_of_interest(const Intercepted& c) {
  if (c.op == kRelease) return c.buffer.references == 0;
  if (c.op == kAllocate || c.op == kFree) return c.host != nullptr;
  if (c.op == kOther) return c.buffer.handle != nullptr;
  return (c.op & (kEnqueues | kCreate | kCreateSub | kCreateImage) & ~(kMarker | kBarrier)) != 0;
}

cl_int capture_and_pass_on(Intercepted& c) {
  has_waited |= c.op == kFinish || c.op == kWait;
  const bool has_result = (c.op & kWithResult) != 0;
  if (!has_result && is_of_interest(c)) capture(c);
  if (pass_on(c) == CL_SUCCESS && has_result && is_of_interest(c)) capture(c);
  return c.status;
}

}  // namespace

Handler set_up_capture(cl_icd_dispatch& table, const char* file) {
  const int opened = ::open(file, O_RDWR | O_CLOEXEC);
  void* const mapped = ::mmap(nullptr, sizeof *captured, PROT_READ | PROT_WRITE, MAP_SHARED, opened, 0);
  ::close(opened);
  if (mapped == MAP_FAILED) return pass_on;  // NOLINT(performance-no-int-to-ptr)
  captured = static_cast<protocol::CapturedCalls*>(mapped);
  process_id = ::getpid();
  ::pthread_atfork(nullptr, nullptr, [] { process_id = ::getpid(); });
  CapturedCall loaded{.type = CapturedCall::Type::loaded};
  send(loaded);

  takes_all_events = false;
  intercept_other_calls(table);
  intercept_objects(table);
  intercept_enqueues(table);
  intercept_deprecated_enqueues(table);
  intercept_pointers(table);
  return capture_and_pass_on;
}

}  // namespace clgate::layer
