#include "sequence/fake_driver.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>

namespace clgate::sequence {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// The formula of the rect calls, worked out apart from the model's.
Size address(const Layout& layout, const CommandSpec& command, Size row, Size slice) {
  const Size row_pitch = layout.row_pitch != 0 ? layout.row_pitch : command.size;
  const Size slice_pitch = layout.slice_pitch != 0 ? layout.slice_pitch : row_pitch * command.rows;
  return (layout.slice + slice) * slice_pitch + (layout.row + row) * row_pitch + layout.offset;
}

void copy_box(const CommandSpec& command, const std::uint8_t* from, const Layout& source, std::uint8_t* to,
              const Layout& target) {
  for (Size slice = 0; slice < command.slices; ++slice) {
    for (Size row = 0; row < command.rows; ++row) {
      std::memmove(to + address(target, command, row, slice), from + address(source, command, row, slice),
                   command.size);
    }
  }
}

class FakeDriver final : public Driver {
 public:
  FakeDriver(std::vector<Queue> queues, Bug bug) : queues_(std::move(queues)), bug_(bug) {}

  std::uint8_t* allocate(Size size, HostMemory) override { return memory_.emplace_back(size, 0xee).data(); }
  void protect(std::uint8_t*) override {}
  bool is_complete(Id command) override { return !jobs_.contains(command); }

  std::uint8_t* call(const PlannedCall& call, std::uint8_t* host) override {
    const CommandSpec& command = call.command;
    if (!is_enqueued(command.op)) {
      make_buffer(command, host);
      return nullptr;
    }
    if (command.op == Op::fill) host = memory_.emplace_back(host, host + command.period).data();
    if (command.op == Op::map) host = start_mapping(command);
    jobs_[command.id] = {call, host, dependencies_of(call)};

    const bool late = (bug_ == Bug::read_returns_early && is_read(command.op) && command.size > 4096) ||
                      (bug_ == Bug::takes_source_late && is_write(command.op) && command.host == HostMemory::pinned);
    const bool eager = command.event || command.queue == 1;
    if (!late && (blocks(command) || (eager && !is_held(command.id)))) run(command.id);
    return command.op == Op::map ? host : nullptr;
  }

  void sync(const SyncStep& sync) override {
    if (sync.kind == SyncStep::Kind::make_user_event && bug_ != Bug::ignores_user_events) user_events_.insert(sync.id);
    if (sync.kind == SyncStep::Kind::set_user_event) user_events_.erase(sync.id);
    if (sync.kind == SyncStep::Kind::wait) run(sync.id);
    if (sync.kind != SyncStep::Kind::finish) return;
    for (const Id id : jobs_on(sync.id)) run(id);
  }

 private:
  struct Buffer {
    std::uint8_t* bytes = nullptr;
    std::uint8_t* host = nullptr;  ///< for USE_HOST_PTR
    Size size = 0;
    Size origin = 0;
    int maps = 0;
  };
  struct Job {
    PlannedCall call;
    std::uint8_t* host = nullptr;
    std::vector<Id> after;
  };

  void make_buffer(const CommandSpec& command, std::uint8_t* host) {
    if (command.op == Op::create) {
      buffers_[command.id] = {allocate(command.size, {}), command.placement == Placement::use_host ? host : nullptr,
                              command.size};
      if (host != nullptr) std::memcpy(buffers_[command.id].bytes, host, command.size);
    } else if (command.op == Op::sub_buffer) {
      const Buffer& parent = buffers_.at(command.buffer);
      const Size origin = command.at.offset;
      buffers_[command.id] = {parent.bytes + origin, parent.host != nullptr ? parent.host + origin : nullptr,
                              command.size, origin};
    }
  }

  std::uint8_t* start_mapping(const CommandSpec& command) {
    maps_[command.id] = command;
    std::uint8_t* host = buffers_.at(command.buffer).host;
    return host != nullptr ? host + command.at.offset : allocate(command.size, {});
  }

  /// Latest first.
  std::vector<Id> jobs_on(Id queue) const {
    std::vector<Id> ids;
    for (auto job = jobs_.rbegin(); job != jobs_.rend(); ++job) {
      if (job->second.call.command.queue == queue) ids.push_back(job->first);
    }
    return ids;
  }

  std::vector<Id> dependencies_of(const PlannedCall& call) const {
    std::vector<Id> after = bug_ == Bug::ignores_wait_lists ? std::vector<Id>{} : call.waits;
    const std::vector<Id> earlier = jobs_on(call.command.queue);
    if (!queues_[call.command.queue].out_of_order && !earlier.empty()) after.push_back(earlier.front());
    return after;
  }

  bool is_held(Id id) const {
    std::set<Id> held = user_events_;
    for (const auto& [other, job] : jobs_) {
      if (std::ranges::any_of(job.after, [&](Id earlier) { return held.contains(earlier); })) held.insert(other);
    }
    return held.contains(id);
  }

  void run(Id id) {
    if (user_events_.contains(id))
      throw model::Observation{.outcome = model::Outcome::violated, .signature = "deadlock"};
    const auto job = jobs_.extract(id);
    if (job.empty()) return;
    for (const Id earlier : job.mapped().after) run(earlier);
    CommandSpec command = job.mapped().call.command;
    Buffer& buffer = buffers_.at(job.mapped().call.buffer);
    if (!misbehave(command, buffer, job.mapped().host)) perform(command, buffer, job.mapped().host);
  }

  /// Applies the bug, and says whether the command is thereby lost.
  bool misbehave(CommandSpec& command, Buffer& buffer, std::uint8_t* host) {
    switch (bug_) {
      case Bug::overruns_unaligned_target:
        if (command.op == Op::read && command.misalignment % 4 != 0) host[command.size] = 0;
        return false;
      case Bug::stale_second_map: return command.op == Op::map && ++buffer.maps > 1;
      case Bug::loses_unmap_of_sub_buffer: return command.op == Op::unmap && buffer.origin > 0;
      case Bug::loses_fill_without_event: return command.op == Op::fill && !command.event;
      case Bug::truncates_large_copy:
        if (command.op == Op::copy) command.size = std::min(command.size, Size{1} << 20);
        return false;
      case Bug::wrong_default_pitch:
        if (command.op == Op::read_rect && command.at.slice_pitch == 0)
          command.at.slice_pitch = command.size * command.rows;
        return false;
      case Bug::kernel_ignores_origin:
        if (is_kernel(command.op)) command.at.offset -= buffer.origin;
        return false;
      case Bug::loses_kernel_on_second_device: return is_kernel(command.op) && queues_[command.queue].device > 0;
      case Bug::migration_discards:
        if (command.migration == Migration::to_host) command.migration = Migration::discarding;
        return false;
      default: return false;
    }
  }

  void perform(const CommandSpec& command, const Buffer& buffer, std::uint8_t* host) {
    const auto start = [&] { return buffer.bytes + static_cast<std::ptrdiff_t>(command.at.offset); };
    if (is_write(command.op)) copy_box(command, host, command.other, buffer.bytes, command.at);
    if (is_read(command.op)) copy_box(command, buffer.bytes, command.at, host, command.other);
    if (has_source(command.op)) copy_within(command, start(), buffer);
    if (command.op == Op::stamp) store({command.size, command.id}, start());
    if (command.op == Op::fill) {
      for (Size i = 0; i < command.size; ++i) start()[i] = host[i & (command.period - 1)];
    }
    if (command.op == Op::map && command.mode != MapMode::invalidate) std::memcpy(host, start(), command.size);
    if (command.op == Op::unmap) {
      const CommandSpec& map = maps_.at(command.buffer);
      if (map.mode != MapMode::read) std::memcpy(buffer.bytes + map.at.offset, host, map.size);
    }
    if (command.migration == Migration::discarding) std::memset(buffer.bytes, 0xdd, buffer.size);
  }

  void copy_within(const CommandSpec& command, std::uint8_t* start, const Buffer& target) {
    const std::uint8_t* source = buffers_.at(command.source).bytes;
    if (command.op != Op::increment) return copy_box(command, source, command.other, target.bytes, command.at);
    for (Size i = 0; i < command.size; ++i) start[i] = static_cast<std::uint8_t>(source[command.other.offset + i] + 1);
  }

  std::vector<Queue> queues_;
  Bug bug_;
  std::deque<Bytes> memory_;
  std::map<Id, Buffer> buffers_;
  std::map<Id, CommandSpec> maps_;
  std::map<Id, Job> jobs_;    ///< not yet run
  std::set<Id> user_events_;  ///< shut
};

}  // namespace

std::optional<model::Observation> run_on_fake(const Sequence& sequence, const Capabilities& capabilities, Bug bug) {
  FakeDriver driver(sequence.queues, bug);
  return execute(plan_of(sequence, capabilities), driver);
}

}  // namespace clgate::sequence
