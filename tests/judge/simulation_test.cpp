// The false-alarm rate and the power of the judge, on seeded noise, through the code that a real run uses.

#include <gtest/gtest.h>

#include <random>

#include "judge/cards.hpp"
#include "judge/compare.hpp"
#include "judge/summary.hpp"
#include "stats/critical_value.hpp"

namespace clgate::judge {
namespace {

using model::DeviceResult;
using model::ExitStatus;
using model::Verdict;

constexpr int kRuns = 100;

enum class Noise { normal, heavy_tailed, two_mode, drifting, busy_host };

/// A CPU device whose rates scatter by 3 to 8% between processes, and whose host's copy scatters by 5%.
class Machine {
 public:
  explicit Machine(Noise noise) : noise_(noise) {}

  /// Drift is shared by all processes of a run, so more of them cannot average it away.
  DeviceResult start_run(bool is_baseline) {
    DeviceResult result = card({.processes = 0, .type = model::DeviceType::cpu});
    drift_.clear();
    for (std::size_t rate = 0; rate < result.checks.size(); ++rate)
      drift_.push_back(noise_ == Noise::drifting ? 0.3 * spread(rate) * normal() : 0);
    host_loss_ = noise_ == Noise::busy_host && !is_baseline ? std::uniform_real_distribution(0.0, 0.6)(random_) : 0;
    return result;
  }

  /// Measures the checks in `ids`, or all if it is empty.
  void add_process(DeviceResult& result, const Behaviour& behaviour = {}, const std::set<std::string>& ids = {}) {
    for (std::size_t rate = 0; rate < result.checks.size(); ++rate) {
      model::CheckResult& check = result.checks[rate];
      if (!ids.empty() && !ids.contains(check.info.id)) continue;
      model::Measurement& measurement = *check.observation.measurement;
      // A busy host slows the driver a little more than it slows the host's own copy.
      const double own = std::exp(spread(rate) * deviate() + drift_[rate] - 0.1 * host_loss_);
      const double speed = own * std::exp(0.05 * normal() - host_loss_);
      const model::Sample usual = sample_of(check, behaviour);
      const bool is_time = measurement.unit == model::Unit::microseconds;
      measurement.samples.push_back(
          {.value = is_time ? usual.value / speed : usual.value * speed, .host_ratio = own * *usual.host_ratio});
    }
  }

 private:
  static double spread(std::size_t rate) { return 0.03 + 0.01 * static_cast<double>(rate / 2 % 6); }
  double normal() { return std::normal_distribution()(random_); }

  /// Each has a variance of 1.
  double deviate() {
    if (noise_ == Noise::heavy_tailed) return std::student_t_distribution(3.0)(random_) / std::sqrt(3.0);
    if (noise_ == Noise::two_mode)
      return (std::bernoulli_distribution(0.25)(random_) ? -1.5 : 0.5) * 1.1 + 0.3 * normal();
    return normal();
  }

  Noise noise_;
  std::mt19937_64 random_{2026};
  std::vector<double> drift_;
  double host_loss_ = 0;
};

struct Record {
  int red = 0;
  int too_noisy = 0;
  double processes = 0;  ///< for a rate, on average
};

Record simulate(Noise noise, const Behaviour& behaviour) {
  Machine machine(noise);
  Record record;
  for (int run = 0; run < kRuns; ++run) {
    DeviceResult before = machine.start_run(true);
    for (std::size_t process = 0; process < kFewestForSpread; ++process) machine.add_process(before);
    const Judge judge = judge_of(learn({before}).baseline, before);
    DeviceResult now = machine.start_run(false);
    std::set<std::string> unsettled;
    do {
      machine.add_process(now, behaviour, unsettled);
      record.processes +=
          unsettled.empty() ? 1 : static_cast<double>(unsettled.size()) / static_cast<double>(now.checks.size());
      unsettled = judge.judge(now, {stats::critical_value(now.checks.size())});
    } while (!unsettled.empty());
    record.red += strict_tally(now).status() == ExitStatus::failed ? 1 : 0;
    record.too_noisy += strict_tally(now).status() == ExitStatus::could_not_run ? 1 : 0;
  }
  record.processes /= kRuns;
  fmt::print("'{}' at a speed of {}: of {} runs, {} red and {} too noisy; {:.1f} processes a rate\n", behaviour.slowed,
             behaviour.speed, kRuns, record.red, record.too_noisy, record.processes);
  return record;
}

class OnNoise : public testing::TestWithParam<Noise> {};

TEST_P(OnNoise, UnchangedRatesPassInFewProcesses) {
  const Record record = simulate(GetParam(), {});
  EXPECT_LE(record.red, 1);
  if (GetParam() == Noise::busy_host) return;
  EXPECT_LE(record.too_noisy, 1);
  EXPECT_LT(record.processes, 2.5);
}

TEST_P(OnNoise, SlowdownsAreCaught) {
  EXPECT_GE(simulate(GetParam(), {"Readback.*", 0.85}).red, 95);
  EXPECT_GE(simulate(GetParam(), {"Readback.*_16MiB*:Readback.*_64MiB*", 0.8}).red, 95);
  EXPECT_GE(simulate(GetParam(), {"Readback.*_4MiB*", 0.75}).red, 95);
}

constexpr std::array kNoiseNames{"Normal", "HeavyTailed", "TwoMode", "Drifting", "BusyHost"};
INSTANTIATE_TEST_SUITE_P(Judge, OnNoise,
                         testing::Values(Noise::normal, Noise::heavy_tailed, Noise::two_mode, Noise::drifting,
                                         Noise::busy_host),
                         [](const auto& noise) { return kNoiseNames.at(noise.index); });

/// 200 hosts that differ by up to 17%, with eight cards each, measured in three processes as with no baseline.
model::Results fleet(Machine& machine) {
  model::Results results;
  for (int host = 0; host < 200; ++host) {
    model::HostRun& run = results.runs.emplace_back(model::HostRun{.host = fmt::format("node{}", host)});
    for (int slot = 0; slot < 8; ++slot) {
      DeviceResult& result = run.devices.emplace_back(machine.start_run(false));
      result.device.selector = fmt::format("0000:1{}:00.0", slot);
      result.checks.resize(result.checks.size() / 2);
      for (int process = 0; process < 3; ++process) machine.add_process(result, {"*", 1 + 0.017 * (host % 11)});
    }
  }
  return results;
}

TEST(Rollout, UnchangedCardsGiveUnderOneFalseAlarmAndASlowOneIsFound) {
  Machine machine(Noise::normal);
  constexpr int kRollouts = 3;
  std::size_t false_alarms = 0;
  model::Results before = fleet(machine);
  for (int rollout = 0; rollout < kRollouts; ++rollout) {
    model::Results after = fleet(machine);
    model::Results damaged = after;
    DeviceResult& slow = damaged.runs[7].devices[2];
    for (model::CheckResult& check : slow.checks) check.observation.measurement->samples.clear();
    for (int process = 0; process < 3; ++process) machine.add_process(slow, {"*", 0.8});

    const std::size_t rates = after.runs.size() * after.runs[0].devices.size() * slow.checks.size();
    const model::Results judged = compare(before.runs, std::move(damaged.runs), {}, true, rates);

    const std::size_t found = failed_in(judged.runs[7].devices[2]).size();
    ASSERT_GT(found, 0U);
    false_alarms += Tally(judged).count(Verdict::fail) - found;
    before = std::move(after);
  }
  fmt::print("{} false alarms in {} rollouts\n", false_alarms, kRollouts);
  EXPECT_LT(false_alarms, kRollouts);
}

}  // namespace
}  // namespace clgate::judge
