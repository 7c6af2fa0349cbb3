#include "memory/sequence_driver.hpp"

#include <algorithm>
#include <memory>
#include <set>

#include "device/errors.hpp"
#include "memory/image.hpp"
#include "memory/mapping.hpp"
#include "memory/shared_memory.hpp"
#include "memory/user_event_block.hpp"
#include "os/pages.hpp"
#include "protocol/sequence_job.hpp"
#include "sequence/describe.hpp"
#include "sequence/rules.hpp"
#include "sequence/timing.hpp"

namespace clgate::memory {
namespace {

using sequence::CommandSpec, sequence::Id, sequence::Op, sequence::PlannedCall, sequence::Size, sequence::SyncStep;

cl::Kernel kernel_for(Op op) {
  return session().kernel("sequence", op == Op::stamp ? "sequence_stamp" : "sequence_increment");
}

Triple in_pixels(const Triple& box, sequence::Format format) { return {box[0] / pixel_size(format), box[1], box[2]}; }

const PixelFormat& pixels_of(sequence::Format format) {
  static constexpr std::array kFormats{kRgba8, PixelFormat{"R8", {CL_R, CL_UNSIGNED_INT8}, "r"},
                                       PixelFormat{"R16", {CL_R, CL_UNSIGNED_INT16}, "r"},
                                       PixelFormat{"Rgba16", {CL_RGBA, CL_UNSIGNED_INT16}, "rgba"},
                                       PixelFormat{"Rgba32", {CL_RGBA, CL_UNSIGNED_INT32}, "rgba"}};
  static_assert(kFormats.size() == names_of(sequence::Format{}).size());
  return kFormats.at(static_cast<std::size_t>(format));
}

ImageShape shape_of(const CommandSpec& creation) {
  return {"", creation.kind, in_pixels(creation.box(), creation.format)};
}

/// Runs `step`, and turns a failed call into the observation that execute() catches.
auto checked(const auto& step) {
  try {
    return step();
  } catch (const cl::Error& error) {
    stop(failed_call(error.what(), error_name(error.err())));
  }
}

class OpenClDriver : public sequence::Driver {
 public:
  explicit OpenClDriver(const sequence::Plan& plan) {
    queues_.reserve(plan.queues.size());
    for (const sequence::Queue& queue : plan.queues)
      queues_.push_back(
          session().make_queue(queue.out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, queue.device));
  }

  ~OpenClDriver() override {
    for (const Id id : unset_user_events_) clSetUserEventStatus(user_events_[id](), CL_COMPLETE);
    for (const cl::CommandQueue& queue : queues_) clFinish(queue());
    buffers_.clear();
    allocations_.clear();
    pinned_.clear();
    clFinish(session().queue()());
  }

  std::uint8_t* allocate(Size size, HostMemory kind) override {
    if (kind == HostMemory::pinned) {
      pinned_.push_back(checked([&] { return pinned_memory(size); }));
      return reinterpret_cast<std::uint8_t*>(pinned_.back().bytes().data());
    }
    const auto pages = std::make_shared<os::Pages>(size, os::Pages::State::untouched);
    auto* start = reinterpret_cast<std::uint8_t*>(pages->bytes().data());
    pages_[start] = pages;
    recorded_.push_back(device::note_host_memory(pages->bytes()));
    return start;
  }

  void protect(std::uint8_t* address) override {
    pages_at(address)->make_read_only();
    device::note_read_only(pages_at(address)->bytes());
  }

  std::uint8_t* call(const PlannedCall& call, std::uint8_t* host) override {
    return checked([&] { return is_enqueued(call.command.op) ? issue(call, host) : manage(call, host); });
  }

  void sync(const SyncStep& sync) override {
    checked([&] { wait_or_signal(sync); });
  }

  bool is_complete(Id command) override {
    return checked([&] { return events_.at(command).getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE; });
  }

  std::size_t claim_bytes(const std::uint8_t* first_wrong, ConstBytes expected) override {
    return device::claim_bytes(reinterpret_cast<const std::byte*>(first_wrong), expected);
  }

  std::size_t claim_held() override { return claim_not_complete(); }

 private:
  std::shared_ptr<os::Pages> pages_at(std::uint8_t* address) { return std::prev(pages_.upper_bound(address))->second; }

  void wait_or_signal(const SyncStep& sync) {
    switch (sync.kind) {
      case SyncStep::Kind::flush: queues_.at(sync.id).flush(); break;
      case SyncStep::Kind::mark: queues_.at(sync.id).enqueueMarkerWithWaitList(); break;
      case SyncStep::Kind::finish: queues_.at(sync.id).finish(); break;
      case SyncStep::Kind::wait: events_.at(sync.id).wait(); break;
      case SyncStep::Kind::make_user_event:
        user_events_[sync.id] = cl::UserEvent(session().context());
        unset_user_events_.insert(sync.id);
        break;
      case SyncStep::Kind::set_user_event:
        unset_user_events_.erase(sync.id);
        user_events_.at(sync.id).setStatus(CL_COMPLETE);
        break;
      case SyncStep::Kind::pause: break;
    }
  }

  std::uint8_t* manage(const PlannedCall& call, std::uint8_t* host) {
    const CommandSpec& command = call.command;
    if (command.op == Op::release) {
      buffers_.erase(call.buffer);
      // The plan has waited for its commands. A further wait could meet a user event that is not set yet.
      if (const auto freed = allocations_.extract(call.buffer)) freed.mapped().declare_idle();
    } else if (command.op == Op::sub_buffer) {
      const cl_buffer_region region{command.at.offset, command.size};
      buffers_[command.id] =
          cl::Buffer(buffers_.at(call.buffer)(), true).createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    } else if (is_pointer(storage_of(command.kind))) {
      allocations_.try_emplace(command.id, command.kind, command.size);
    } else {
      const cl_mem_flags flags = flags_of(command).value;
      buffers_[command.id] =
          has_box(command) ? cl::Memory(create_image(shape_of(command), pixels_of(command.format), flags, host), false)
                           : cl::Buffer(session().context(), flags, command.size, host);
      if (command.placement == Placement::use_host) keep_until_destroyed(buffers_[command.id], pages_at(host));
    }
    return nullptr;
  }

  Operand operand(Id buffer, ObjectKind kind, Layout layout, sequence::Format format) const {
    if (is_pointer(storage_of(kind))) return allocations_.at(buffer).at(layout.origin());
    if (storage_of(kind) == Storage::image) layout.offset /= pixel_size(format);
    return {buffers_.at(buffer)(), nullptr, layout, kind};
  }

  std::uint8_t* issue(const PlannedCall& call, std::uint8_t* host) {
    const CommandSpec& command = call.command;
    const CommandInfo info = call.info();
    Events waits(call.waits.size());
    std::ranges::transform(call.waits, waits.begin(), [&](Id id) { return events_.at(id); });
    if (command.gated) waits.push_back(user_events_.at(command.id));
    const Operand target = operand(call.buffer, call.kind, command.at, call.format);
    Operands operands{.source = has_source(command.op)
                                    ? operand(command.source, call.source_kind, command.other, call.format)
                                    : Operand{nullptr, host, command.other},
                      .target = target,
                      .size = is_of_image(command.op) ? in_pixels(command.box(), call.format) : command.box(),
                      .flags = flags_of(command).value,
                      .migrated = {&target.object, 1}};
    if (info.target == Storage::host) std::swap(operands.source, operands.target);
    if (info.action == Action::fill) operands.pattern = std::as_bytes(std::span(host, command.period));
    std::array<cl_uint, 4> color{};
    if (command.op == Op::fill_image) {
      const PixelFormat& pixels = pixels_of(call.format);
      for (std::size_t index = 0; index < pixels.channels(); ++index)
        color.at(index) =
            static_cast<cl_uint>(pixels.channel(index).load(std::as_bytes(std::span(host, pixels.size()))));
      operands.pattern = std::as_bytes(std::span(color));
    }
    if (info.action == Action::kernel)
      operands.launch = {kernel_with_arguments(command), command.size, sequence::kWorkGroupSize};
    if (command.op == Op::migrate && allocations_.contains(call.buffer))
      operands.size = allocations_.at(call.buffer).shape;
    const Call how{queues_.at(command.queue), blocks(command), &waits, command.event ? &events_[command.id] : nullptr};
    const Operand mapped = enqueue(info.value, operands, how);
    if (command.op == Op::free) allocations_.at(call.buffer).disown();
    return static_cast<std::uint8_t*>(mapped.pointer);
  }

  cl::Kernel kernel_with_arguments(const CommandSpec& command) {
    cl::Kernel& kernel = kernels_[command.op];
    if (kernel() == nullptr) kernel = kernel_for(command.op);
    const auto pass = [&](cl_uint index, Id buffer) {
      if (allocations_.contains(buffer)) return allocations_.at(buffer).pass_to(kernel, index);
      kernel.setArg(index, buffers_.at(buffer));
    };
    pass(0, command.buffer);
    kernel.setArg(1, static_cast<cl_uint>(command.at.offset));
    kernel.setArg(2, static_cast<cl_uint>(command.size));
    if (command.op == Op::stamp) {
      kernel.setArg(3, cl_uint{command.id});
    } else {
      pass(3, command.source);
      kernel.setArg(4, static_cast<cl_uint>(command.other.offset));
    }
    return kernel;
  }

  std::map<std::uint8_t*, std::shared_ptr<os::Pages>> pages_;
  std::vector<std::shared_ptr<void>> recorded_;
  std::vector<Mapping> pinned_;
  std::vector<cl::CommandQueue> queues_;
  std::map<Id, cl::Memory> buffers_;
  std::map<Id, SharedMemory> allocations_;
  std::map<Op, cl::Kernel> kernels_;
  std::map<Id, cl::Event> events_;
  std::map<Id, cl::UserEvent> user_events_;
  std::set<Id> unset_user_events_;
};

}  // namespace

sequence::Capabilities capabilities_of(const Session& on, Objects objects) {
  const auto devices = static_cast<int>(on.devices().size());
  const Capabilities& has = on.capabilities();
  sequence::Capabilities common{.devices = devices,
                                .sub_buffer_alignment = has.sub_buffer_alignment,
                                .out_of_order = has.out_of_order,
                                .left_out = protocol::left_out_for(job(), devices)};
  // A simulator interprets each work-item. It is known by name, since timing it would make the sequences vary.
  if (job().device.platform == protocol::kSimulator) common.largest_buffer = 4_KiB;
  common.largest_buffer = std::min(common.largest_buffer, has.largest_buffer / 2);
  if (objects == Objects::buffers) return common;
  std::ranges::set_intersection(has.kinds, sequence::any_device().kinds,
                                std::inserter(common.kinds, common.kinds.end()));
  common.migrates_svm = has.version >= 210;
  return common;
}

void prepare(const sequence::Sequence& commands) {
  if (std::ranges::any_of(commands.commands, sequence::is_kernel, &sequence::CommandSpec::op)) kernel_for(Op::stamp);
}

void require_images(const sequence::Sequence& commands) {
  for (const CommandSpec& command : commands.commands) {
    if (command.op == Op::create && has_box(command)) require_image(shape_of(command), pixels_of(command.format));
  }
}

double time_of(const sequence::Plan& plan) {
  OpenClDriver driver(plan);
  return sequence::time_of(plan, driver);
}

std::optional<model::Observation> failure_of(const sequence::Plan& plan) {
  OpenClDriver driver(plan);
  return execute(plan, driver);
}

}  // namespace clgate::memory
