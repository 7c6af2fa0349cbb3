#include "runner/card_workers.hpp"

#include <algorithm>

#include "os/system.hpp"

namespace clgate::runner {
namespace {

/// A counter of a card's own memory is safe beside other cards, but a trait may fall back on timing.
bool needs_quiet(const model::CheckInfo& check, const model::DeviceInfo& device, const model::Selection& selection) {
  const bool may_time = check.kind == model::Kind::limit || (check.kind == model::Kind::trait && !selection.no_timing);
  return check.per_host || check.exhausts_memory || check.profile == model::Profile::deep ||
         (check.runs_alone && (may_time || device.unified_memory));
}

}  // namespace

CardWorkers::CardWorkers(SharedHost& host, model::DeviceInfo device, const std::vector<model::CheckInfo>& checks,
                         const model::Selection& selection)
    : host_(host), device_(std::move(device)), held_(host.locks.take({device_})) {
  for (const model::CheckInfo& check : checks) {
    if (check.needs_peer) with_peer_.insert(check.id);
    if (needs_quiet(check, device_, selection)) needing_quiet_.insert(check.id);
  }
}

WorkerEnd CardWorkers::run(const protocol::Job& job, const OnMessage& on_message, const Deadlines& deadlines) {
  const auto has_any = [&](const std::set<std::string>& ids) {
    return std::ranges::any_of(job.checks, [&](const std::string& id) { return ids.contains(id); });
  };
  const bool uses_peer = job.peer && has_any(with_peer_);
  DeviceLocks::Held of_both;
  if (job.peer && uses_peer && DeviceLocks::file_of(*job.peer) != DeviceLocks::file_of(device_)) {
    held_.clear();
    of_both = host_.locks.take({device_, *job.peer});
    held_ = host_.locks.take({device_});
  }
  std::unique_lock alone(host_.quiet, std::defer_lock);
  std::shared_lock in_company(host_.quiet, std::defer_lock);
  if (uses_peer || has_any(needing_quiet_)) {
    alone.lock();
  } else {
    in_company.lock();
  }
  return host_.workers.run(job, on_message, deadlines);
}

std::size_t CardWorkers::places() const {
  if (host_.cards_at_once == 1) return host_.workers.places();
  return std::clamp<std::size_t>(os::usable_cores() / host_.cards_at_once, 1, host_.workers.places());
}

void CardWorkers::run_side_by_side(const NextAssignment& next, const Deadlines& deadlines) {
  const std::shared_lock in_company(host_.quiet);
  std::size_t free_places = places();
  const auto within_places = [&]() -> std::optional<Assignment> {
    std::optional<Assignment> given = free_places > 0 ? next() : std::nullopt;
    if (!given) return given;
    --free_places;
    given->on_end = [&, on_end = given->on_end](const WorkerEnd& end) {
      ++free_places;
      on_end(end);
    };
    return given;
  };
  host_.workers.run_side_by_side(within_places, deadlines);
}

}  // namespace clgate::runner
