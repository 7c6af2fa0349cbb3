#pragma once

// Builders of results, for the tests of whatever reads them.

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

#include "fleet/inputs.hpp"
#include "judge/status.hpp"
#include "model/text.hpp"

namespace clgate::samples {

inline constexpr std::uint64_t kMiB = std::uint64_t{1} << 20;

inline void write_results(const os::Path& file, const model::Results& results) {
  model::write_results(file, results, judge::Tally(results).status());
}

inline model::Judgement failure(const std::string& message, model::Cause cause,
                                const std::optional<model::Comparison>& comparison = {}) {
  return {.verdict = model::Verdict::fail, .cause = cause, .comparison = comparison, .message = message};
}

inline model::CheckResult contract(const std::string& id, model::Verdict verdict = model::Verdict::pass,
                                   const std::string& reason = "", const std::string& message = "") {
  using model::Cause;
  constexpr std::array kUsual{Cause::none,          Cause::failure,     Cause::failure,
                              Cause::known_failure, Cause::unsupported, Cause::undecided};
  const Cause usual = kUsual.at(static_cast<std::size_t>(verdict));
  return {.info = {.id = id},
          .judgement = {.verdict = verdict,
                        .cause = reason.empty() ? Cause::none : model::from_name<Cause>(reason).value_or(usual),
                        .reason = reason,
                        .message = message},
          .seconds = 0.1,
          .rerun = is_red(verdict) ? "clgate run --filter " + id : ""};
}

inline model::CheckResult trait(const std::string& id, const std::string& value, const std::string& meaning) {
  model::CheckResult check = contract(id);
  check.info.kind = model::Kind::trait;
  check.observation.trait = {.value = value, .evidence = "NVML", .meaning = meaning};
  return check;
}

/// A point of `series` that passed against a baseline of the same rate.
inline model::CheckResult rate(const std::string& series, std::uint64_t bytes, double gigabytes_per_second) {
  model::CheckResult check = contract(fmt::format(
      "Transfer.RateHolds/{}_{}", model::join(model::split(series, ", "), "_"), model::format_bytes(bytes, "")));
  check.info.kind = model::Kind::rate;
  check.observation.measurement = {
      .bytes = bytes,
      .curve =
          {model::from_name<model::Operation>(series.substr(0, series.find(','))).value_or(model::Operation::other)},
      .series = series,
      .samples = {{.value = gigabytes_per_second, .event_value = 1.1 * gigabytes_per_second, .start_delay_us = 4}}};
  check.judgement.comparison = {.baseline = gigabytes_per_second, .tolerance = 0.1, .detectable = 0.12};
  return check;
}

inline model::DeviceResult card(std::vector<model::CheckResult> checks, const std::string& address = "0000:17:00.0") {
  return {.device = {.key = "acme-gpu-9",
                     .selector = address,
                     .platform = "Acme OpenCL",
                     .name = "Acme GPU 9",
                     .type = model::DeviceType::gpu,
                     .driver_version = "550.54",
                     .pci_address = address,
                     .link = model::Link{5, 16},
                     .ceiling = model::Ceiling{63, "Gen5 x16, from NVML"}},
          .host_class = "acme-16",
          .baseline = "baselines/acme-gpu-9.json",
          .checks = std::move(checks)};
}

inline model::HostRun run(const std::string& host, std::vector<model::DeviceResult> cards) {
  return {.host = host,
          .kernel = "6.1.0",
          .version = "1.0.0",
          .started = "2026-01-31T12:00:00Z",
          .seconds = 12,
          .devices = std::move(cards)};
}

/// One host with one card.
inline model::Results results(std::vector<model::CheckResult> checks) {
  return {.runs = {run("node1", {card(std::move(checks))})}};
}

/// A card as a standard run leaves it: 1,500 checks, of which 25 series of 17 sizes are rates near `speed` GB/s.
inline model::DeviceResult full_card(double speed) {
  std::vector<model::CheckResult> checks;
  checks.reserve(1500);
  for (const char* operation : {"read", "write", "map", "copy", "fill"}) {
    for (const char* memory : {"pinned", "pageable", "unaligned", "untouched", "pinned, non-blocking"}) {
      for (std::uint64_t bytes = 1024; bytes <= 64 * kMiB; bytes *= 2) {
        const auto size = static_cast<double>(bytes);
        checks.push_back(rate(fmt::format("{}, {}", operation, memory), bytes, speed * size / (size + 4e5)));
      }
    }
  }
  checks.push_back(trait("Allocation.Moment/Default_Write", "lazy", "buffers get their memory at first use"));
  checks.push_back(trait("Allocation.Moment/Default_Fill", "lazy", "buffers get their memory at first use"));
  while (checks.size() < 1500) {
    checks.push_back(
        contract(fmt::format("Visibility.MapShowsKernelWrites{}/Pinned_{}B", checks.size() % 9, checks.size())));
  }
  for (model::CheckResult& check : checks) {
    check.info.purpose = "After a blocking map, or a non-blocking one and its event, the host sees what a kernel wrote";
    check.info.rule = "Mapping Buffer Objects";
  }
  return card(std::move(checks));
}

}  // namespace clgate::samples
