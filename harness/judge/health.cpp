#include "judge/health.hpp"

#include <fmt/format.h>

#include <cmath>
#include <regex>

#include "judge/hosts.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "stats/estimates.hpp"

namespace clgate::judge {
namespace {

using model::Counter;
using model::Health;
using model::HealthFinding;

/// Corrected errors harm nothing until they come in storms.
constexpr double kStormInAnHour = 1000;
constexpr std::uint64_t kSmallestStorm = 100;

/// Of the baseline's rate. Healthy hosts with one model of card differ by up to 38%.
constexpr double kShareOfOwnBaseline = 0.65;
constexpr double kShareOfOtherHost = 0.55;
constexpr double kShareOfOtherCards = 0.6;
constexpr double kShareOfLink = 0.25;

bool is_corrected(Counter counter) {
  return counter == Counter::ecc_corrected || counter == Counter::rows_remapped_correctable ||
         counter == Counter::pcie_replays || counter == Counter::aer_correctable;
}

std::optional<HealthFinding> judge_count(const std::string& name, std::uint64_t count, const std::uint64_t* last,
                                         double seconds_ago) {
  const Counter counter = model::from_name<Counter>(name).value_or(Counter::ecc_corrected);
  if (count == 0) return std::nullopt;
  if (counter == Counter::remap_pending)
    return HealthFinding{Health::sick, "bad memory waits for a reset to be remapped"};
  if (counter == Counter::remap_failed) return HealthFinding{Health::sick, "bad memory could not be remapped"};
  if (last == nullptr)
    return HealthFinding{Health::healthy, fmt::format("{} is {}, with no earlier count to go by", name, count)};
  if (count == *last) return std::nullopt;
  const std::uint64_t growth = count > *last ? count - *last : count;  // it was reset
  const bool is_storm = growth >= kSmallestStorm && static_cast<double>(growth) > kStormInAnHour * seconds_ago / 3600;
  return HealthFinding{is_corrected(counter) && !is_storm ? Health::healthy : Health::sick,
                       fmt::format("{} grew by {} to {}", name, growth, count)};
}

/// Other Xids are set off by programs. These tell of memory, the bus, NVLink or the card's firmware.
HealthFinding judge_line(const model::KernelLine& line, bool is_new) {
  static const std::regex of_hardware(R"(Xid \([^)]*\): (48|62|64|74|79|95|119|120|140),)");
  std::smatch match;
  if (!is_new || !std::regex_search(line.text, match, of_hardware)) return {Health::healthy, "kernel: " + line.text};
  return {Health::sick, fmt::format("Xid {} in the kernel log\n{}", match.str(1), line.text)};
}

}  // namespace

std::vector<HealthFinding> judge_state(const model::CardState& state, const model::CardState* last,
                                       double seconds_ago) {
  std::vector<HealthFinding> findings;
  for (const auto& [name, count] : state.counts) {
    const std::uint64_t* before = last == nullptr ? nullptr : baseline::find_in(last->counts, name);
    if (const auto finding = judge_count(name, count, before, seconds_ago)) findings.push_back(*finding);
  }
  for (const model::KernelLine& line : state.log.value_or(std::vector<model::KernelLine>())) {
    const bool has_earlier = last != nullptr && last->log;
    if (!has_earlier || std::ranges::count(*last->log, line) == 0) findings.push_back(judge_line(line, has_earlier));
  }
  if (const std::string reasons = state.throttling.value_or(""); !reasons.empty())
    findings.push_back({state.is_slowed_by_hardware ? Health::sick : Health::healthy, "throttled: " + reasons});
  if (const std::string users = state.users.value_or(""); !users.empty())
    findings.push_back({Health::busy, "in use by " + users});
  return findings;
}

double best_of(const model::Measurement& measurement) {
  return std::ranges::max(measurement.samples, {}, &model::Sample::value).value;
}

std::optional<HealthFinding> judge_rate(const PinnedRate& rate) {
  model::Measurement best = placed_on(rate.card.device, rate.measurement);
  best.samples = {std::ranges::max(best.samples, {}, &model::Sample::value)};
  const auto slow = [&](const char* of_what, const baseline::StoredRate& reference,
                        double share) -> std::optional<HealthFinding> {
    const stats::Loss loss = estimate_loss(best, reference);
    const double most_loss = -std::log(share);
    if (loss.raw <= most_loss) return std::nullopt;
    const std::string text = fmt::format("{}s at {}, {} {}", name_of(best.curve.operation),
                                         model::format_value(best.samples.front().value, best.unit), of_what,
                                         model::format_number(reference.value));
    const char* doubt = rate.is_node_in_use                   ? "beside a busy card"
                        : loss.unexcused() <= most_loss       ? "on a slow host"
                        : rate.measurement.samples.size() < 2 ? "in one try"
                                                              : nullptr;
    return doubt == nullptr ? HealthFinding{Health::sick, text}
                            : HealthFinding{Health::cannot_tell, fmt::format("{}, {}", text, doubt)};
  };
  const auto& [recording, other_host, allowance] =
      choose_recording(rate.reference, rate.card, {{rate.id, rate.measurement}});
  if (const baseline::StoredRate* stored = baseline::find_in(recording.rates, rate.id))
    return slow("baseline", *stored, other_host == model::Cause::other_host ? kShareOfOtherHost : kShareOfOwnBaseline);
  if (!rate.of_other_cards.empty()) {
    if (auto finding = slow("other cards", {stats::median(rate.of_other_cards)}, kShareOfOtherCards)) return finding;
  }
  return rate.card.device.ceiling
             ? slow("its link carries", {rate.card.device.ceiling->gigabytes_per_second}, kShareOfLink)
             : std::nullopt;
}

}  // namespace clgate::judge
