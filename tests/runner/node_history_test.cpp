// Random histories of a node, in which each health check is held against what is true of the cards.

#include "runner/fake_node.hpp"
#include "support/properties.hpp"

namespace clgate::runner {
namespace {

using model::Health;
using test::below;

struct Killed {};

/// What is true of a card.
struct Truth {
  bool needs_reset = false;
  bool is_shown = false;    ///< a check has stored that the driver asks for a reset after its latest error
  bool owes_clear = false;  ///< it was reset, and its driver cannot show that
  bool is_counted = false;  ///< a check has stored its counts since the node started
  int changes = 0;
};

class History : FakeNode {
 public:
  /// The first card's driver has a recovery action, and the second card's is too old for that.
  History() { gpus[0].state.recovery = 0; }

  void play_event(bool is_inside_check) {
    const auto index = static_cast<std::size_t>(below(2));
    FakeGpu& gpu = gpus[index];
    switch (below(is_inside_check ? 7 : 11)) {
      case 0: return suffer_error(gpu, truths_[index]);
      case 1: return reset(gpu, truths_[index]);
      case 2: gpu.state.users = gpu.state.is_in_use() ? "" : "1 process"; return;
      case 3: return make_noise(gpu);
      case 4:
      case 5:
      case 6: return call({});
      case 7: return restart_node();
      case 8: return clear(index);
      case 9: return call({.options = {.selection = {.devices = {gpu.address}}}});
      default: return call_with_trouble();
    }
  }

  int sick_verdicts = 0;
  int healthy_verdicts_after_errors = 0;

 private:
  void suffer_error(FakeGpu& gpu, Truth& truth) {
    const int signs = truth.is_counted ? below(3) : 0;
    if (signs != 1) xid(gpu, below(2) == 0 ? "48, pid=1" : "95, pid=1");
    if (signs != 0) ++gpu.state.counts["ecc_uncorrected"];
    // A driver that has a recovery action does not set it for every error.
    if (gpu.state.recovery && (!truth.is_counted || below(3) > 0)) gpu.state.recovery = 1;
    truth.needs_reset = true;
    truth.is_shown = false;
    ++truth.changes;
  }

  static void reset(FakeGpu& gpu, Truth& truth) {
    if (!truth.needs_reset) return;
    if (gpu.state.recovery) gpu.state.recovery = 0;
    gpu.state.counts["pcie_replays"] = 0;
    truth.needs_reset = false;
    truth.owes_clear = !truth.is_shown;
    ++truth.changes;
  }

  void make_noise(FakeGpu& gpu) {
    for (int line = below(300); line > 0; --line) xid(gpu, "13, pid=1, name=Fatal, Graphics Exception");
    gpu.state.counts["pcie_replays"] += below(30);
    gpu.state.counts["ecc_corrected"] += below(10);
  }

  void restart_node() {
    restart();
    for (std::size_t index = 0; index < gpus.size(); ++index) {
      reset(gpus[index], truths_[index]);
      truths_[index] = {.changes = truths_[index].changes};
    }
  }

  /// An operator who clears a card that needs a reset is believed, unless its driver knows better.
  void clear(std::size_t index) {
    Truth& truth = truths_[index];
    if (truth.needs_reset && gpus[index].state.recovery != 1U) return;
    check({.to_clear = {gpus[index].address}});
    truth.owes_clear = false;
  }

  /// The driver hangs, or at some step the check is killed or other things happen, other checks among them.
  void call_with_trouble() {
    const int trouble = below(4);
    if (trouble == 0) hangs = {below(2) == 0 ? protocol::Task::inspect : protocol::Task::discover};
    int steps_left = below(7);
    before_worker = [&](const protocol::Job&) {
      if (trouble == 0 || steps_left-- > 0) return;
      before_worker = nullptr;
      if (trouble == 1) throw Killed();
      is_overlapping_ = true;
      for (int event = 0; event < 3; ++event) play_event(true);
      is_overlapping_ = false;
    };
    try {
      call({});
    } catch (const Killed&) {
      RC_LOG() << "killed\n";
    }
    before_worker = nullptr;
    hangs = {};
  }

  void call(const HealthRequest& request) {
    const std::array<Truth, 2> before = truths_;
    const model::NodeHealth node = check(request);
    RC_LOG() << report::health_report(node);
    RC_ASSERT(node.cards.size() == (request.options.selection.devices.empty() ? 2U : 1U));
    for (const model::CardHealth& card : node.cards) {
      const std::size_t index = card.device.pci_address == gpus[0].address ? 0 : 1;
      Truth& truth = truths_[index];
      if (truth.changes != before[index].changes) continue;  // either answer was true for a while
      if (hangs.contains(protocol::Task::inspect)) {
        RC_ASSERT(node.health() != Health::healthy);
        continue;
      }
      if (truth.needs_reset) {
        RC_ASSERT(card.health() == Health::sick);
        ++sick_verdicts;
      } else if (!truth.owes_clear) {
        RC_ASSERT(card.health() != Health::sick);
        healthy_verdicts_after_errors += truth.changes > 0 ? 1 : 0;
      }
      // A check that overlaps another may be unable to store what it has seen.
      if (is_overlapping_) continue;
      truth.is_counted = true;
      truth.is_shown = truth.needs_reset && gpus[index].state.recovery == 1U;
    }
  }

  std::array<Truth, 2> truths_;
  bool is_overlapping_ = false;
};

TEST(NodeHistory, ACardThatNeedsAResetIsNeverHealthyAndASoundOneNeverSick) {
  int sick = 0, healthy = 0;
  test::expect_property([&] {
    History history;
    for (int event = 0; event < 60; ++event) history.play_event(false);
    sick += history.sick_verdicts;
    healthy += history.healthy_verdicts_after_errors;
  });
  EXPECT_GT(sick, 500);
  EXPECT_GT(healthy, 500);
}

}  // namespace
}  // namespace clgate::runner
