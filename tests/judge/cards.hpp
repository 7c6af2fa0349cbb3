#pragma once

// A made-up card with curves of reads, uploads and kernels, for the tests of the judge.

#include <cmath>
#include <functional>

#include "judge/judge.hpp"
#include "judge/status.hpp"
#include "judge/update.hpp"
#include "model/measurement.hpp"
#include "report/causes.hpp"
#include "support/samples.hpp"

namespace clgate::judge {

/// How the card and its host behave in one run. A speed is a factor on the usual one.
struct Behaviour {
  std::string slowed;  ///< a filter of ids
  double speed = 1;    ///< of those checks
  double added_us = 0;
  double host_speed = 1;    ///< of the host's own copy
  double kernel_speed = 1;  ///< of the kernel that uses host memory directly
  double busy = 1;          ///< slows the host's copy and all that follows it, and large transfers over the link less
  std::size_t processes = 9;
  model::DeviceType type = model::DeviceType::gpu;
  std::string uuid = "card-1";
};

/// One process. A command takes 20 us, and its bytes at 48 GB/s if they are pinned and else at 12.
inline model::Sample sample_of(const model::CheckResult& check, const Behaviour& behaviour) {
  const model::Measurement& shape = *check.observation.measurement;
  const auto bytes = static_cast<double>(shape.bytes);
  const double over_link = shape.bytes > 4 * samples::kMiB ? std::pow(behaviour.busy, 0.4) : 1;
  double seconds = 20e-6 + bytes / (shape.host_bound ? 12e9 : 48e9);
  if (!shape.overhead) seconds /= shape.link_bound ? over_link : behaviour.busy;
  if (!behaviour.slowed.empty() && model::matches_filter(behaviour.slowed, check.info.id))
    seconds = seconds / behaviour.speed + behaviour.added_us / 1e6;
  model::Sample sample{.value = from_seconds(seconds, shape.unit, shape.bytes),
                       .host_ratio = bytes / (12e9 * behaviour.host_speed * behaviour.busy) / seconds};
  if (!shape.link_bound || shape.overhead) return sample;
  sample.link_ratio = bytes / (48e9 * behaviour.kernel_speed * over_link) / seconds;
  if (shape.host_bound) sample.store_ratio = bytes / (16e9 * over_link) / seconds;
  return sample;
}

/// Such as "Readback.Holds/Pinned_4MiB" and "Upload.Holds/Pageable_1KiB_NonBlocking", with no samples.
inline model::CheckResult shape_of(model::Curve curve, std::uint64_t bytes, bool blocking, model::DeviceType type) {
  const std::string memory(name_of(curve.memory.value()));
  const char* mode = blocking ? "" : "_NonBlocking";
  const bool is_large = bytes >= samples::kMiB;
  model::Measurement shape{.unit = is_large ? model::Unit::gigabytes_per_second : model::Unit::microseconds,
                           .bytes = bytes,
                           .curve = curve,
                           .blocking = blocking,
                           .overhead = !is_large,
                           .series = title_of(curve) + mode,
                           .host_bound = type == model::DeviceType::cpu || curve.memory != model::HostSide::pinned};
  shape = placed_on({.type = type, .unified_memory = type == model::DeviceType::cpu}, shape);
  const std::string id =
      fmt::format("{}.Holds/{}_{}{}", title_of(curve.operation), memory, model::format_bytes(bytes, ""), mode);
  return {{.id = id, .kind = model::Kind::rate, .per_host = true}, {.measurement = shape}};
}

inline model::DeviceResult card(const Behaviour& behaviour = {}) {
  model::DeviceResult result = samples::card({});
  result.device.type = behaviour.type;
  result.device.unified_memory = behaviour.type == model::DeviceType::cpu;
  if (behaviour.type != model::DeviceType::cpu) result.device.uuid = behaviour.uuid;
  for (const auto operation : {model::Operation::read, model::Operation::write}) {
    for (const auto memory : {model::HostSide::pinned, model::HostSide::pageable}) {
      for (const std::uint64_t kibibytes : {1, 16, 1 << 10, 4 << 10, 16 << 10, 64 << 10}) {
        for (const bool blocking : {true, false}) {
          model::CheckResult& check =
              result.checks.emplace_back(shape_of({operation, memory}, kibibytes << 10, blocking, behaviour.type));
          check.observation.measurement->samples.resize(behaviour.processes, sample_of(check, behaviour));
        }
      }
    }
  }
  return result;
}

/// With further processes, in which the card behaves otherwise.
inline model::DeviceResult followed_by(model::DeviceResult result, const Behaviour& behaviour) {
  const model::DeviceResult later = card(behaviour);
  for (std::size_t index = 0; index < later.checks.size(); ++index)
    pool(result.checks[index].observation.measurement.value(), later.checks[index].observation.measurement.value());
  return result;
}

/// Each card is one run.
inline Update learn(const std::vector<model::DeviceResult>& cards, const std::optional<baseline::Baseline>& old = {},
                    const UpdateRequest& request = {}, const std::string& host = "node1") {
  const model::HostRun run = samples::run(host, cards);
  std::vector<Source> sources;
  sources.reserve(cards.size());
  for (const model::DeviceResult& device : run.devices) sources.push_back({&run, &device});
  return update(old, sources, request);
}

inline Judge judge_of(const std::optional<baseline::Baseline>& baseline, const model::DeviceResult& result,
                      const model::Options& options = {}, const std::string& host = "node1") {
  model::HostRun run = samples::run(host, {});
  run.options = options;
  return {reference_from(baseline, run, result), run, result.device};
}

inline model::DeviceResult judged(const baseline::Baseline& baseline, model::DeviceResult result,
                                  const model::Judging& judging = {}, const std::string& host = "node1") {
  const Judge judge = judge_of(baseline, result, {.judging = judging}, host);
  judge.judge(result, {});
  judge.conclude(result);
  model::Results results{{samples::run(host, {std::move(result)})}};
  report::put_into_words(results);
  return results.runs[0].devices[0];
}

inline std::string words_of(const model::Doubt& doubt) { return report::sentence_of(doubt, {}, {}); }

inline Tally strict_tally(const model::DeviceResult& result) {
  Tally tally;
  tally.add(result, true);
  return tally;
}

inline std::vector<std::string> ids_where(const model::DeviceResult& result,
                                          const std::function<bool(const model::CheckResult&)>& holds) {
  std::vector<std::string> ids;
  for (const model::CheckResult& check : result.checks) {
    if (holds(check)) ids.push_back(check.info.id);
  }
  return ids;
}

inline std::vector<std::string> failed_in(const model::DeviceResult& result) {
  return ids_where(result, [](const model::CheckResult& check) { return is_red(check.judgement.verdict); });
}

/// As a release that had only the host's copy stored it.
inline baseline::Baseline without_link_witnesses(baseline::Baseline baseline) {
  for (auto& [id, rate] : baseline.hosts.begin()->second.rates) rate.link_kernel = rate.host_stores = std::nullopt;
  return baseline;
}

inline std::vector<std::string> matching(const std::string& filter) {
  return ids_where(card(), [&](const auto& check) { return model::matches_filter(filter, check.info.id); });
}

}  // namespace clgate::judge
