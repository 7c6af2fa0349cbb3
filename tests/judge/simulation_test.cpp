// The false-alarm rate and the power of the judge, on seeded noise, through the code that a real run uses.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "baseline/compare.hpp"
#include "baseline/rates.hpp"
#include "model/status.hpp"
#include "stats/critical_value.hpp"
#include "support/samples.hpp"

namespace clgate::baseline {
namespace {

using model::Measurement;
using model::Verdict;

constexpr int kRates = 60;
constexpr int kSizes = 10;
constexpr int kRuns = 200;

enum class Noise { normal, heavy_tailed, two_mode, drifting, busy_host };

/// A machine whose rates scatter by 3 to 8% between processes, by size.
class Machine {
 public:
  explicit Machine(Noise noise) : noise_(noise) {}

  /// Drift is shared by all processes of a day, so more of them cannot average it away.
  void new_day(bool is_baseline) {
    for (int rate = 0; rate < kRates; ++rate)
      drift_.at(rate) = noise_ == Noise::drifting ? 0.3 * spread(rate) * normal() : 0;
    host_loss_ = noise_ == Noise::busy_host && !is_baseline ? std::uniform_real_distribution(0.0, 0.6)(random_) : 0;
  }

  void add_process(Measurement& measurement, int rate, double slowdown) {
    measurement.bytes = std::uint64_t{1} << (20 + rate % kSizes);
    measurement.host_bound = noise_ == Noise::busy_host;
    const double own = (1 - slowdown) * std::exp(spread(rate) * deviate() + drift_.at(rate));
    // A busy host slows the driver a little more than it slows the host's own copy.
    const double ratio = own * std::exp(-0.1 * host_loss_);
    const double host = 10 * std::exp(-host_loss_ + (measurement.host_bound ? 0.05 * normal() : 0));
    measurement.samples.push_back({.value = host * ratio, .host_ratio = ratio});
  }

  Measurements measure(int processes, int rates = kRates) {
    Measurements all;
    for (int rate = 0; rate < rates; ++rate) {
      for (int process = 0; process < processes; ++process) add_process(all[std::to_string(rate)], rate, 0);
    }
    return all;
  }

 private:
  static double spread(int rate) { return 0.03 + 0.05 * (rate % kSizes) / (kSizes - 1); }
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
  std::array<double, kRates> drift_{};
  double host_loss_ = 0;
};

struct Record {
  int red_runs = 0;
  int inconclusive = 0;
  int processes = 0;
};

/// In each run the first `slowed` rates, counting on from where the last run stopped, lose `slowdown`.
Record simulate(Noise noise, int slowed, double slowdown, int rates_judged = kRates) {
  Machine machine(noise);
  const stats::Policy policy{stats::critical_value(kRates)};
  Record record;
  for (int run = 0; run < kRuns; ++run) {
    machine.new_day(true);
    const auto stored = summarise(machine.measure(10));
    machine.new_day(false);
    bool is_red = false;
    for (int index = 0; index < rates_judged; ++index) {
      const int rate = (run * slowed + index) % kRates;
      Measurement measurement;
      Ruling ruling{.wants_more = true};
      for (; ruling.wants_more; ++record.processes) {
        machine.add_process(measurement, rate, index < slowed ? slowdown : 0);
        ruling = judge_rate(measurement, stored.at(std::to_string(rate)), 10, policy);
      }
      is_red = is_red || ruling.judgement.verdict == Verdict::fail;
      record.inconclusive += ruling.judgement.verdict == Verdict::inconclusive ? 1 : 0;
    }
    record.red_runs += is_red ? 1 : 0;
  }
  fmt::print("{} rates slowed by {}: {} of {} runs red, {:.1f}% inconclusive, {:.1f} processes a rate\n", slowed,
             slowdown, record.red_runs, kRuns, 100.0 * record.inconclusive / (kRuns * rates_judged),
             1.0 * record.processes / (kRuns * rates_judged));
  return record;
}

class OnNoise : public testing::TestWithParam<Noise> {};

TEST_P(OnNoise, UnchangedRatesRaiseFewFalseAlarmsAndTakeFewProcesses) {
  const Record record = simulate(GetParam(), 0, 0);
  EXPECT_LE(record.red_runs, kRuns / 100);
  if (GetParam() == Noise::busy_host) return;
  EXPECT_LT(record.inconclusive, kRuns * kRates / 20);
  EXPECT_LT(record.processes, 2 * kRuns * kRates);
}

TEST_P(OnNoise, SlowdownsAreCaught) {
  const bool is_busy = GetParam() == Noise::busy_host;
  EXPECT_GE(simulate(GetParam(), 1, 0.25, 1).red_runs, kRuns * (is_busy ? 80 : 95) / 100);
  EXPECT_GE(simulate(GetParam(), 6, 0.15, 6).red_runs, kRuns * (is_busy ? 50 : 95) / 100);
  EXPECT_GE(simulate(GetParam(), 1, 0.15, 1).red_runs, kRuns * (is_busy ? 20 : 50) / 100);
}

constexpr std::array kNoiseNames{"Normal", "HeavyTailed", "TwoMode", "Drifting", "BusyHost"};
INSTANTIATE_TEST_SUITE_P(Judge, OnNoise,
                         testing::Values(Noise::normal, Noise::heavy_tailed, Noise::two_mode, Noise::drifting,
                                         Noise::busy_host),
                         [](const auto& noise) { return kNoiseNames.at(noise.index); });

/// 200 hosts that differ by up to 17%, with eight cards each, measured in three processes as with no baseline.
model::Results fleet(Machine& machine) {
  constexpr int kRatesOfACard = 20;
  model::Results results;
  for (int host = 0; host < 200; ++host) {
    model::HostRun& run = results.runs.emplace_back(model::HostRun{.host = fmt::format("node{}", host)});
    for (int card = 0; card < 8; ++card) {
      machine.new_day(false);
      run.devices.push_back(samples::card({}, fmt::format("0000:1{}:00.0", card)));
      for (auto& [id, measurement] : machine.measure(3, kRatesOfACard)) {
        for (model::Sample& sample : measurement.samples) sample.value *= 1 + 0.017 * (host % 11);
        run.devices.back().checks.push_back({{.id = id, .kind = model::Kind::rate}, {.measurement = measurement}});
      }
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
    for (model::Sample& sample : damaged.runs[7].devices[2].checks[0].observation.measurement->samples)
      sample.value /= 2;

    const model::Results judged = compare(before, std::move(damaged), {}, Pairing::by_host);

    ASSERT_EQ(judged.runs[7].devices[2].checks[0].judgement.verdict, Verdict::fail);
    false_alarms += model::Tally(judged).count(Verdict::fail) - 1;
    before = std::move(after);
  }
  fmt::print("{} false alarms in {} rollouts\n", false_alarms, kRollouts);
  EXPECT_LT(false_alarms, kRollouts);
}

}  // namespace
}  // namespace clgate::baseline
