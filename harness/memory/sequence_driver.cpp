#include "memory/sequence_driver.hpp"

#include <algorithm>
#include <memory>
#include <set>

#include "device/errors.hpp"
#include "memory/mapping.hpp"
#include "os/pages.hpp"
#include "sequence/describe.hpp"
#include "sequence/sources.hpp"

namespace clgate::memory {
namespace {

using sequence::Id;
using sequence::Op;

cl::Kernel kernel_for(Op op) {
  return session().kernel("sequence", op == Op::stamp ? "sequence_stamp" : "sequence_increment");
}

/// Runs `step`, and words a failed call as the plan's executor wants it.
auto checked(const auto& step) {
  try {
    return step();
  } catch (const cl::Error& error) {
    const Finding failure = failed_call(error.what(), error_name(error.err()));
    throw sequence::CallFailed(failure.signature, failure.call, failure.error);
  }
}

class OpenClDriver : public sequence::Driver {
  using Call = sequence::Call;
  using Command = sequence::Command;
  using Size = sequence::Size;
  using Sync = sequence::Sync;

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
    return start;
  }

  void protect(std::uint8_t* pages, Size) override { pages_.at(pages)->make_read_only(); }

  std::uint8_t* call(const Call& call, std::uint8_t* host) override {
    return checked([&] { return is_enqueued(call.command.op) ? issue(call, host) : manage(call, host); });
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
      case Sync::Kind::make_user_event:
        user_events_[sync.id] = cl::UserEvent(session().context());
        unset_user_events_.insert(sync.id);
        break;
      case Sync::Kind::set_user_event:
        unset_user_events_.erase(sync.id);
        user_events_.at(sync.id).setStatus(CL_COMPLETE);
        break;
      case Sync::Kind::pause: break;
    }
  }

  std::uint8_t* manage(const Call& call, std::uint8_t* host) {
    const Command& command = call.command;
    if (command.op == Op::create) {
      buffers_[command.id] = cl::Buffer(session().context(), flags_of(command).value, command.size, host);
      if (command.placement == Placement::use_host)
        keep_until_destroyed(buffers_[command.id], std::prev(pages_.upper_bound(host))->second);
    } else if (command.op == Op::sub_buffer) {
      const cl_buffer_region region{command.at.offset, command.size};
      buffers_[command.id] = buffers_.at(call.buffer).createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    } else {
      buffers_.erase(call.buffer);
    }
    return nullptr;
  }

  std::uint8_t* issue(const Call& call, std::uint8_t* host) {
    const Command& command = call.command;
    const CommandInfo info = *info_of(command.op);
    Events waits(call.waits.size());
    std::ranges::transform(call.waits, waits.begin(), [&](Id id) { return events_.at(id); });
    if (command.gated) waits.push_back(user_events_.at(command.id));
    // The list of a migration outlives the command, as it does in a reproducer.
    const cl_mem& buffer = handles_[command.id] = buffers_.at(call.buffer)();
    Operands operands{.source = {has_source(command.op) ? buffers_.at(command.source)() : nullptr, host, command.other},
                      .target = {.object = buffer, .at = command.at},
                      .size = command.box(),
                      .flags = flags_of(command).value,
                      .migrated = {&buffer, 1}};
    if (info.target == Storage::host) std::swap(operands.source, operands.target);
    if (info.action == Action::fill) operands.pattern = std::as_bytes(std::span(host, command.period));
    if (info.action == Action::kernel)
      operands.launch = {kernel_with_arguments(command), command.size, sequence::kWorkGroupSize};
    const memory::Call how{queues_.at(command.queue), blocks(command), &waits,
                           command.event ? &events_[command.id] : nullptr};
    return static_cast<std::uint8_t*>(enqueue(info.value, operands, how).pointer);
  }

  cl::Kernel kernel_with_arguments(const Command& command) {
    cl::Kernel& kernel = kernels_[command.op];
    if (kernel() == nullptr) kernel = kernel_for(command.op);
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

  std::map<std::uint8_t*, std::shared_ptr<os::Pages>> pages_;
  std::vector<Mapping> pinned_;
  std::map<Id, cl_mem> handles_;
  std::vector<cl::CommandQueue> queues_;
  std::map<Id, cl::Buffer> buffers_;
  std::map<Op, cl::Kernel> kernels_;
  std::map<Id, cl::Event> events_;
  std::map<Id, cl::UserEvent> user_events_;
  std::set<Id> unset_user_events_;
};

}  // namespace

void prepare(const sequence::Sequence& commands) {
  if (std::ranges::any_of(commands.commands, sequence::is_kernel, &sequence::Command::op)) kernel_for(Op::stamp);
}

std::optional<sequence::Failure> follow(const sequence::Plan& plan) {
  OpenClDriver driver(plan);
  return execute(plan, driver);
}

}  // namespace clgate::memory
