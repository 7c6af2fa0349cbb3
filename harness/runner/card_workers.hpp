#pragma once

#include <set>
#include <shared_mutex>

#include "runner/device_lock.hpp"
#include "runner/workers.hpp"

namespace clgate::runner {

/// What the cards of a run have in common.
struct SharedHost {
  Workers& workers;
  DeviceLocks locks;
  std::size_t cards_at_once = 1;
  std::shared_mutex quiet;  ///< a worker that must have the host to itself holds it alone
};

/// The workers of one card, which is locked for as long as this lives. A worker that uses the peer also locks that, and
/// one that measures waits until those of the other cards have ended.
class CardWorkers : public Workers {
 public:
  CardWorkers(SharedHost& host, model::DeviceInfo device, const std::vector<model::CheckInfo>& checks,
              const model::Selection& selection);

  WorkerEnd run(const protocol::Job& job, const OnMessage& on_message, const Deadlines& deadlines) override;
  std::size_t places() const override;
  void run_side_by_side(const NextAssignment& next, const Deadlines& deadlines) override;

 private:
  SharedHost& host_;
  model::DeviceInfo device_;
  DeviceLocks::Held held_;
  std::set<std::string> with_peer_{model::kFirstSequencesOnTwoDevices};  ///< which also replays sequences
  std::set<std::string> needing_quiet_;
};

}  // namespace clgate::runner
