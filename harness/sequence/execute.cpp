#include "sequence/execute.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>

namespace clgate::sequence {
namespace {

class Execution {
 public:
  explicit Execution(Driver& driver) : driver_(driver) {}

  std::optional<model::Observation> run(const Plan& plan) {
    try {
      for (const PlannedBlock& block : plan.blocks) allocate(block);
      for (const Step& step : plan.steps) std::visit(*this, step);
    } catch (model::Observation& ending) {
      if (ending.outcome != model::Outcome::violated) throw;
      ending.detail = fmt::format("{}, at or after command {}", ending.signature, last_call_);
      return failure_.value_or(ending);
    }
    return failure_;
  }

  void operator()(const PlannedCall& call) {
    const CommandSpec& command = call.command;
    last_call_ = command.id;
    if (does(command.op, model::Action::fill)) {
      std::array<std::uint8_t, 128> pattern{};
      store({period_of(command, call.format), command.id}, pattern.data());
      driver_.call(call, pattern.data());
    } else if (is_map(command.op)) {
      memory_[command.id] = driver_.call(call, nullptr);
      if (memory_[command.id] == nullptr)
        throw model::Observation{.outcome = model::Outcome::violated, .signature = "a map gave a null pointer"};
    } else {
      driver_.call(call, memory_[command.op == Op::unmap ? command.buffer : command.id]);
    }
  }

  void operator()(const SyncStep& sync) {
    if (sync.kind != SyncStep::Kind::pause) return driver_.sync(sync);
    std::this_thread::sleep_for(std::chrono::microseconds(sync.id));
  }

  void operator()(const Store& step) {
    store(step.run, memory_.at(step.memory) + step.offset);
    if (blocks_[step.memory].kind == HostMemory::read_only) driver_.protect(memory_.at(step.memory));
  }

  void operator()(const ExpectBytes& step) {
    if (failure_) return;
    const auto wrong = compare(step.run, memory_.at(step.memory) + step.offset);
    if (!wrong) return;
    std::vector<std::uint8_t> right(std::min<Size>(8, step.run.size - wrong->first));
    store(part_of(step.run, wrong->first, right.size()), right.data());
    const std::uint8_t* const first = memory_.at(step.memory) + step.offset + wrong->first;
    fail("wrong bytes", driver_.claim_bytes(first, std::as_bytes(std::span(right))),
         fmt::format("after command {}, byte {} of {} is {:#04x}, expected {:#04x} ({} of {} bytes there differ)",
                     step.command, step.offset + wrong->first,
                     step.memory == step.command ? "what it delivered" : "the buffer's host memory", wrong->actual,
                     wrong->expected, wrong->count, step.run.size),
         {{wrong->first, wrong->last, step.run.size}});
  }

  void operator()(const ExpectGuards& step) {
    const std::uint8_t* start = memory_.at(step.memory);
    for (const std::uint8_t* guard : {start - kGuardSize, start + blocks_.at(step.memory).size}) {
      const auto* wrong = std::find_if(guard, guard + kGuardSize, [](std::uint8_t byte) { return byte != kGuardByte; });
      if (wrong == guard + kGuardSize) continue;
      fail("damage beside host memory", driver_.claim_bytes(wrong, std::as_bytes(std::span(&kGuardByte, 1))),
           fmt::format("byte {}, outside the host memory of command {}, changed from {:#04x} to {:#04x}", wrong - start,
                       step.memory, kGuardByte, *wrong));
    }
  }

  void operator()(const ExpectHeld& step) {
    if (!driver_.is_complete(step.command)) return;
    fail("ran too early", driver_.claim_held(),
         fmt::format("command {} completed before a user event that it depends on", step.command));
  }

 private:
  void allocate(const PlannedBlock& block) {
    // A page before the block, and enough after it, hold the guards.
    const Size size = (2 * kPageSize + block.misalignment + block.size + kGuardSize - 1) / kPageSize * kPageSize;
    std::uint8_t* start = driver_.allocate(size, block.kind) + kPageSize + block.misalignment;
    std::fill_n(start - kGuardSize, kGuardSize, kGuardByte);
    std::fill_n(start + block.size, kGuardSize, kGuardByte);
    memory_[block.id] = start;
    blocks_[block.id] = block;
  }

  void fail(const std::string& signature, std::size_t claim, const std::string& detail,
            std::optional<model::WrongBytes> wrong = {}) {
    if (failure_) return;
    failure_ = {.outcome = model::Outcome::violated,
                .detail = detail,
                .signature = signature,
                .wrong_bytes = wrong,
                .recorded_step = claim};
  }

  Driver& driver_;
  std::map<Id, PlannedBlock> blocks_;
  std::map<Id, std::uint8_t*> memory_;
  std::optional<model::Observation> failure_;
  Id last_call_ = 0;
};

}  // namespace

std::optional<model::Observation> execute(const Plan& plan, Driver& driver) { return Execution(driver).run(plan); }

}  // namespace clgate::sequence
