#include "sequence/plan.hpp"

#include <algorithm>
#include <utility>

#include "os/error.hpp"
#include "sequence/rules.hpp"
#include "sequence/schedule.hpp"

namespace clgate::sequence {
namespace {

/// Added to a command's number, it names the data that replaces a source once the driver must be done with it.
constexpr Id kSpoiled = 1000000;

/// One side of a transfer.
struct Side {
  Contents& contents;
  Size origin;
  Layout layout;
};

void transfer(const CommandSpec& command, const Side& from, const Side& to) {
  for (Size row = 0; row < command.rows * command.slices; ++row) {
    std::vector<Run> runs = from.contents.get(from.origin + from.layout.row_start(command.box(), row), command.size);
    if (command.op == Op::increment) {
      for (Run& run : runs) ++run.added;
    }
    to.contents.put(to.origin + to.layout.row_start(command.box(), row), runs);
  }
}

/// Appends a check of each defined run, the last one first.
void expect(std::vector<Step>& checks, Id command, Id memory, Size offset, const std::vector<Run>& runs) {
  const auto before = std::ssize(checks);
  for (const Run& run : runs) {
    if (run.seed != 0) checks.emplace_back(ExpectBytes{command, memory, offset, run});
    offset += run.size;
  }
  std::reverse(checks.begin() + before, checks.end());
}

/// The host model. Commands take effect here in the order of the sequence, which the schedule then enforces.
class Model {
 public:
  Model(const std::vector<Queue>& queues, const Capabilities& capabilities)
      : left_out_(capabilities.left_out),
        plan_{queues, {}, {}},
        rules_(capabilities, queues),
        schedule_(queues, plan_.steps, left_out_.contains(kFinishAfterFlush)) {}

  void add(const CommandSpec& command) {
    if (command.after_wait) schedule_.await_all();
    if (has_host_memory(command)) prepare_host_memory(command);
    if (command.op == Op::create) create(command);
    if (command.op == Op::free && left_out_.contains(kSvmBehindFree)) queues_with_frees_.insert(command.queue);
    if (is_map(command.op) && left_out_.contains(kMapBehindUnmap))
      schedule_.await(last_unmaps_[rules_.extent(command.buffer).root], command.ordering);
    if (command.op == Op::unmap) {
      unmap(command);
    } else if (is_enqueued(command.op)) {
      schedule_.enqueue(call_of(command, command.buffer), uses_of(command), take_effect(command));
    } else {
      // SVM and USM are freed at once, and not when their commands are done.
      if (command.op == Op::release && is_pointer(storage_of(rules_.kind(command.buffer))))
        schedule_.await_users(rules_.extent(command.buffer));
      plan_.steps.emplace_back(call_of(command, command.buffer));
    }
    if (frees_its_source(command)) store(command.id, 0, {command.other.end_of(command.box()), command.id + kSpoiled});
    rules_.record(command);
    last_id_ = command.id;
  }

  Plan end() {
    while (!rules_.mappings().empty())
      add({.id = last_id_ + 1, .op = Op::unmap, .buffer = rules_.mappings().begin()->first});
    for (Id queue = 0; queue < plan_.queues.size(); ++queue) schedule_.finish(queue);
    for (const Id buffer : on_host_memory_) plan_.steps.emplace_back(ExpectGuards{buffer});
    while (!rules_.buffers().empty())
      add({.id = last_id_ + 1, .op = Op::release, .buffer = rules_.buffers().rbegin()->first});
    return std::move(plan_);
  }

 private:
  static bool frees_its_source(const CommandSpec& command) {
    if (!has_host_memory(command) || command.host == HostMemory::read_only) return false;
    return command.op == Op::create ? command.placement != Placement::use_host
                                    : is_write(command.op) && blocks(command);
  }

  PlannedCall call_of(const CommandSpec& command, Id buffer) const {
    return {command,
            buffer,
            {},
            buffer == 0 ? command.kind : rules_.kind(buffer),
            command.source == 0 ? ObjectKind::buffer : rules_.kind(command.source),
            rules_.format_of(command)};
  }

  void store(Id memory, Size offset, const Run& run) { plan_.steps.emplace_back(Store{memory, offset, run}); }

  void prepare_host_memory(const CommandSpec& command) {
    const Size size = command.other.end_of(command.box());
    plan_.blocks.push_back({command.id, size, command.misalignment, command.host});
    store(command.id, 0, {size, command.id});
  }

  void create(const CommandSpec& command) {
    if (storage_of(command.kind) == Storage::svm) {
      for (const Id queue : std::exchange(queues_with_frees_, {})) schedule_.finish(queue);
    }
    contents_.emplace(command.id, Run{model::volume(command.box()), has_host_memory(command) ? command.id : 0});
    if (command.placement == Placement::use_host) on_host_memory_.insert(command.id);
  }

  Side side(Id buffer, const Layout& layout) {
    const Extent& extent = rules_.extent(buffer);
    return {contents_.at(extent.root), extent.origin, rules_.placed(buffer, layout)};
  }

  void overwrite(Id buffer, Size offset, const Run& run) {
    const Side target = side(buffer, {});
    target.contents.put(target.origin + offset, {run});
  }

  Use whole_family(Id buffer, bool exclusive) const { return {{rules_.extent(buffer).root, 0, ~Size{0}}, exclusive}; }

  Use use(Id buffer, bool exclusive) const {
    return left_out_.contains(kConcurrentSubBuffers) ? whole_family(buffer, exclusive)
                                                     : Use{rules_.extent(buffer), exclusive};
  }

  std::vector<Use> uses_of(const CommandSpec& command) const {
    if (is_map(command.op)) return {whole_family(command.buffer, true)};
    if (has_source(command.op)) return {use(command.buffer, true), use(command.source, false)};
    return {use(command.buffer, !is_read(command.op))};
  }

  /// Changes the contents, and returns what to check once the command completes.
  std::vector<Step> take_effect(const CommandSpec& command) {
    if (is_read(command.op)) return read(command);
    if (is_map(command.op)) return map(command);
    if (has_source(command.op)) {
      transfer(command, side(command.source, command.other), side(command.buffer, command.at));
    } else if (!is_of_whole(command.op)) {
      // A write, a fill and a stamp all bring the command's own data, which a fill repeats.
      const Size period = does(command.op, model::Action::fill) ? period_of(command, rules_.format_of(command)) : 0;
      Contents data({command.other.end_of(command.box()), command.id, 0, period});
      transfer(command, {data, 0, command.other}, side(command.buffer, command.at));
    } else if (command.migration == Migration::discarding) {
      overwrite(command.buffer, 0, {rules_.extent(command.buffer).size});
    }
    return {};
  }

  std::vector<Step> read(const CommandSpec& command) {
    const Size size = command.other.end_of(command.box());
    Contents host({size, command.id});
    transfer(command, side(command.buffer, command.at), {host, 0, command.other});
    std::vector<Step> checks;
    expect(checks, command.id, command.id, 0, host.get(0, size));
    checks.emplace_back(ExpectGuards{command.id});
    return checks;
  }

  std::vector<Step> map(const CommandSpec& command) {
    if (command.mode == MapMode::invalidate) return {};
    const Extent& extent = rules_.extent(command.buffer);
    const Size offset = extent.origin + side(command.buffer, command.at).layout.row_start(command.box(), 0);
    const std::vector<Run> runs = contents_.at(extent.root).get(offset, command.size);
    std::vector<Step> checks;
    expect(checks, command.id, command.id, 0, runs);
    if (on_host_memory_.contains(extent.root)) expect(checks, command.id, extent.root, offset, runs);
    return checks;
  }

  void unmap(const CommandSpec& command) {
    const CommandSpec& map = rules_.mappings().at(command.buffer);
    schedule_.await(map.id, command.ordering);
    const Run stored{map.mode == MapMode::invalidate ? map.size : command.size, command.id};
    if (stored.size > 0) store(map.id, command.at.offset, stored);
    overwrite(map.buffer, map.at.offset + command.at.offset, stored);
    schedule_.enqueue(call_of(command, map.buffer), {whole_family(map.buffer, true)}, {});
    last_unmaps_[rules_.extent(map.buffer).root] = command.id;
  }

  const std::set<std::string>& left_out_;
  Plan plan_;
  Rules rules_;
  Schedule schedule_;
  std::set<Id> queues_with_frees_;   ///< to finish before SVM is allocated
  std::map<Id, Id> last_unmaps_;     ///< of each buffer that is no sub-buffer, or of its sub-buffers
  std::map<Id, Contents> contents_;  ///< of each buffer that is no sub-buffer
  std::set<Id> on_host_memory_;      ///< USE_HOST_PTR buffers
  Id last_id_ = 0;
};

}  // namespace

bool compares_bytes(const Plan& plan) {
  return std::ranges::any_of(plan.steps, [](const Step& step) {
    // Bytes with the read's own seed are the padding between the host's rows, which no command delivers.
    const auto* expected = std::get_if<ExpectBytes>(&step);
    return expected != nullptr && expected->run.seed != expected->command;
  });
}

Plan plan_of(const Sequence& sequence, const Capabilities& capabilities) {
  const std::string objection = objection_to(sequence, capabilities);
  if (!objection.empty()) throw Error("the sequence is invalid: " + objection);
  Model model(sequence.queues, capabilities);
  for (const CommandSpec& command : sequence.commands) model.add(command);
  return model.end();
}

}  // namespace clgate::sequence
