#include "support/sequence_driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <set>

#include "device/buffer.hpp"
#include "device/errors.hpp"
#include "os/pages.hpp"
#include "sequence/describe.hpp"
#include "sequence/sources.hpp"

namespace clgate::suites {
namespace {

using sequence::Call;
using sequence::Command;
using sequence::Id;
using sequence::Op;
using sequence::Size;
using sequence::Sync;
using SharedPages = std::shared_ptr<os::Pages>;

cl::Kernel kernel_for(Op op, device::Session& session) {
  return session.kernel("sequence", op == Op::stamp ? "sequence_stamp" : "sequence_increment");
}

std::array<std::size_t, 3> origin_of(const sequence::Layout& layout) {
  return {layout.offset, layout.row, layout.slice};
}

/// Runs `step`, and words a failed call as the plan's executor wants it.
auto checked(const auto& step) {
  try {
    return step();
  } catch (const cl::Error& error) {
    throw sequence::CallFailed(fmt::format("{} returned {}", error.what(), device::error_name(error.err())));
  }
}

class OpenClDriver : public sequence::Driver {
 public:
  OpenClDriver(const sequence::Plan& plan, device::Session& session) : session_(session) {
    queues_.reserve(plan.queues.size());
    for (const sequence::Queue& queue : plan.queues)
      queues_.push_back(
          session.make_queue(queue.out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, queue.device));
  }

  ~OpenClDriver() override {
    for (const Id gate : shut_gates_) clSetUserEventStatus(gates_[gate](), CL_COMPLETE);
    for (const cl::CommandQueue& queue : queues_) clFinish(queue());
    buffers_.clear();
    pinned_.clear();
    clFinish(session_.queue()());
  }

  std::uint8_t* allocate(Size size, sequence::HostMemory kind) override {
    if (kind == sequence::HostMemory::pinned) {
      pinned_.push_back(checked([&] { return device::pinned_memory(session_, size); }));
      return reinterpret_cast<std::uint8_t*>(pinned_.back().bytes().data());
    }
    const auto pages = std::make_shared<os::Pages>(size, os::Pages::State::untouched);
    auto* start = reinterpret_cast<std::uint8_t*>(pages->bytes().data());
    pages_[start] = pages;
    return start;
  }

  void protect(std::uint8_t* pages, Size) override { pages_.at(pages)->make_read_only(); }

  std::uint8_t* call(const Call& call, std::uint8_t* host) override {
    return checked([&] { return is_enqueued(call.command.op) ? enqueue(call, host) : manage(call, host); });
  }

  void sync(const Sync& sync) override {
    checked([&] { wait_or_signal(sync); });
  }

  bool is_complete(Id command) override {
    return checked([&] { return events_.at(command).getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE; });
  }

 private:
  void wait_or_signal(const Sync& sync) {
    switch (sync.kind) {
      case Sync::Kind::flush: queues_.at(sync.id).flush(); break;
      case Sync::Kind::mark: queues_.at(sync.id).enqueueMarkerWithWaitList(); break;
      case Sync::Kind::finish: queues_.at(sync.id).finish(); break;
      case Sync::Kind::wait: events_.at(sync.id).wait(); break;
      case Sync::Kind::make_gate:
        gates_[sync.id] = cl::UserEvent(session_.context());
        shut_gates_.insert(sync.id);
        break;
      case Sync::Kind::open_gate:
        shut_gates_.erase(sync.id);
        gates_.at(sync.id).setStatus(CL_COMPLETE);
        break;
      case Sync::Kind::pause: break;
    }
  }

  std::uint8_t* manage(const Call& call, std::uint8_t* host) {
    const Command& command = call.command;
    if (command.op == Op::create) {
      buffers_[command.id] = cl::Buffer(session_.context(), flags_of(command).value, command.size, host);
      if (command.placement == sequence::Placement::use_host) keep_for(buffers_[command.id], host);
    } else if (command.op == Op::sub_buffer) {
      const cl_buffer_region region{command.at.offset, command.size};
      buffers_[command.id] = buffers_.at(call.buffer).createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    } else {
      buffers_.erase(call.buffer);
    }
    return nullptr;
  }

  /// The driver may use a buffer's host memory until it destroys the buffer, which can be well after the release.
  void keep_for(cl::Buffer& buffer, std::uint8_t* host) {
    const auto after = pages_.upper_bound(host);
    if (after == pages_.begin()) return;
    buffer.setDestructorCallback([](cl_mem, void* kept) { delete static_cast<SharedPages*>(kept); },
                                 new SharedPages(std::prev(after)->second));
  }

  std::uint8_t* enqueue(const Call& call, std::uint8_t* host) {
    const Command& command = call.command;
    device::Events waits(call.waits.size());
    std::ranges::transform(call.waits, waits.begin(), [&](Id id) { return events_.at(id); });
    if (command.gated) waits.push_back(gates_.at(command.id));
    cl::Event* event = command.event ? &events_[command.id] : nullptr;
    const cl::CommandQueue& queue = queues_.at(command.queue);
    const cl::Buffer& buffer = buffers_.at(call.buffer);
    const sequence::Layout& at = command.at;
    const sequence::Layout& other = command.other;
    const std::array<std::size_t, 3> box{command.size, command.rows, command.slices};
    const cl_bool blocking = blocks(command) ? CL_TRUE : CL_FALSE;

    switch (command.op) {
      case Op::write: queue.enqueueWriteBuffer(buffer, blocking, at.offset, command.size, host, &waits, event); break;
      case Op::read: queue.enqueueReadBuffer(buffer, blocking, at.offset, command.size, host, &waits, event); break;
      case Op::copy:
        queue.enqueueCopyBuffer(buffers_.at(command.source), buffer, other.offset, at.offset, command.size, &waits,
                                event);
        break;
      case Op::write_rect:
        queue.enqueueWriteBufferRect(buffer, blocking, origin_of(at), origin_of(other), box, at.row_pitch,
                                     at.slice_pitch, other.row_pitch, other.slice_pitch, host, &waits, event);
        break;
      case Op::read_rect:
        queue.enqueueReadBufferRect(buffer, blocking, origin_of(at), origin_of(other), box, at.row_pitch,
                                    at.slice_pitch, other.row_pitch, other.slice_pitch, host, &waits, event);
        break;
      case Op::copy_rect:
        queue.enqueueCopyBufferRect(buffers_.at(command.source), buffer, origin_of(other), origin_of(at), box,
                                    other.row_pitch, other.slice_pitch, at.row_pitch, at.slice_pitch, &waits, event);
        break;
      case Op::fill: fill(command, host, waits, event); break;
      case Op::map:
        return static_cast<std::uint8_t*>(
            queue.enqueueMapBuffer(buffer, blocking, flags_of(command).value, at.offset, command.size, &waits, event));
      case Op::unmap: queue.enqueueUnmapMemObject(buffer, host, &waits, event); break;
      case Op::migrate: migrate(command, waits, event); break;
      default:
        queue.enqueueNDRangeKernel(kernel_with_arguments(command), cl::NullRange,
                                   sequence::work_items_for(command.size), sequence::kWorkGroupSize, &waits, event);
    }
    return nullptr;
  }

  /// The bindings only take a pattern whose size is known at compile time.
  void fill(const Command& command, const std::uint8_t* pattern, const device::Events& waits, cl::Event* event) {
    call_directly("clEnqueueFillBuffer", clEnqueueFillBuffer, command, waits, event, buffers_.at(command.buffer)(),
                  pattern, command.period, command.at.offset, command.size);
  }

  /// The list outlives the command, as it does in a reproducer. The bindings would free theirs at once.
  void migrate(const Command& command, const device::Events& waits, cl::Event* event) {
    const cl_mem& list = migrated_[command.id] = buffers_.at(command.buffer)();
    call_directly("clEnqueueMigrateMemObjects", clEnqueueMigrateMemObjects, command, waits, event, 1U, &list,
                  flags_of(command).value);
  }

  void call_directly(const char* name, auto function, const Command& command, const device::Events& waits,
                     cl::Event* event, auto... arguments) {
    std::vector<cl_event> handles(waits.size());
    std::ranges::transform(waits, handles.begin(), [](const cl::Event& wait) { return wait(); });
    const cl_int status =
        function(queues_.at(command.queue)(), arguments..., static_cast<cl_uint>(handles.size()),
                 handles.empty() ? nullptr : handles.data(), event != nullptr ? &(*event)() : nullptr);
    if (status != CL_SUCCESS) throw cl::Error(status, name);
  }

  cl::Kernel kernel_with_arguments(const Command& command) {
    cl::Kernel& kernel = kernels_[command.op];
    if (kernel() == nullptr) kernel = kernel_for(command.op, session_);
    kernel.setArg(0, buffers_.at(command.buffer));
    kernel.setArg(1, static_cast<cl_uint>(command.at.offset));
    kernel.setArg(2, static_cast<cl_uint>(command.size));
    if (command.op == Op::stamp) {
      kernel.setArg(3, cl_uint{command.id});
    } else {
      kernel.setArg(3, buffers_.at(command.source));
      kernel.setArg(4, static_cast<cl_uint>(command.other.offset));
    }
    return kernel;
  }

  device::Session& session_;
  std::map<std::uint8_t*, SharedPages> pages_;
  std::vector<device::Mapping> pinned_;
  std::map<Id, cl_mem> migrated_;
  std::vector<cl::CommandQueue> queues_;
  std::map<Id, cl::Buffer> buffers_;
  std::map<Op, cl::Kernel> kernels_;
  std::map<Id, cl::Event> events_;
  std::map<Id, cl::UserEvent> gates_;
  std::set<Id> shut_gates_;
};

}  // namespace

void prepare(const sequence::Sequence& commands, device::Session& session) {
  if (std::ranges::any_of(commands.commands, sequence::is_kernel, &Command::op)) kernel_for(Op::stamp, session);
}

std::optional<sequence::Failure> follow(const sequence::Plan& plan, device::Session& session) {
  OpenClDriver driver(plan, session);
  return execute(plan, driver);
}

}  // namespace clgate::suites
