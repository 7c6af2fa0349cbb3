#include "judge/health.hpp"

#include <fmt/format.h>

#include <cmath>

#include "judge/hosts.hpp"
#include "judge/latches.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "stats/estimates.hpp"

namespace clgate::judge {
namespace {

using model::Health;
using model::HealthFinding;
using model::Remedy;

/// Of the baseline's rate. Healthy hosts with one model of card differ by up to 38%.
constexpr double kShareOfOwnBaseline = 0.65;
constexpr double kShareOfOtherHost = 0.55;
constexpr double kShareOfOtherCards = 0.6;
constexpr double kShareOfLink = 0.25;

/// What packets leave of a link. No card is held to more, since the one that it is compared with may have a wider slot.
constexpr double kUsableShareOfLink = 0.86;

/// Nothing that passes slows a card to this share of its reference, so one process is enough to tell.
constexpr double kShareBeyondDoubt = 0.1;

}  // namespace

HealthFinding judge_absence(const Absence& card) {
  if (!card.state.reserved.empty()) return {Health::busy, "not tested, since " + card.state.reserved};
  if (!card.obstacle.empty()) return {Health::cannot_tell, "not found, perhaps because " + card.obstacle};
  if (!card.on_bus) return missing();
  if (card.on_bus->driver.empty()) return missing("it is on the bus, but has no kernel driver");
  if (card.should_be_offered || card.state.fault > model::DriverFault::none)
    return missing("it is on the bus, but no driver offers it");
  return {Health::cannot_tell, "no OpenCL driver offers it, so it got no transfers"};
}

std::string why_unusable(const Reference& reference, const std::vector<std::string>& rates) {
  if (reference.name.empty()) return "there is no baseline of this device";
  if (reference.recordings.empty() && !reference.host_classes.empty())
    return "the baseline is of another host class\nit has " + reference.host_classes + ", which --host-class can name";
  for (const std::string& id : rates) {
    const auto has_it = [&](const baseline::Recording& recording) { return recording.rates.contains(id); };
    if (std::ranges::none_of(reference.recordings, has_it)) return "the baseline lacks " + id;
  }
  return "";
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
    const char* doubt = rate.is_node_in_use             ? "beside a busy card"
                        : loss.unexcused() <= most_loss ? "on a slow host"
                        : rate.measurement.samples.size() < 2 && loss.unexcused() <= -std::log(kShareBeyondDoubt)
                            ? "in one try"
                            : nullptr;
    return doubt == nullptr ? HealthFinding{Health::sick, text, Remedy::reset}
                            : HealthFinding{Health::cannot_tell, fmt::format("{}, {}", text, doubt), Remedy::wait};
  };
  const auto in_this_slot = [&](baseline::StoredRate of_other_card) {
    if (const auto& link = rate.card.device.ceiling)
      of_other_card.value = std::min(of_other_card.value, kUsableShareOfLink * link->gigabytes_per_second);
    return of_other_card;
  };
  const Measurements measured{{rate.id, rate.measurement}};
  const auto& [recording, other_host, allowance] = choose_recording(rate.reference, rate.card, measured);
  if (const baseline::StoredRate* stored = baseline::find_in(recording.rates, rate.id)) {
    return other_host == model::Cause::other_host ? slow("baseline", in_this_slot(*stored), kShareOfOtherHost)
                                                  : slow("baseline", *stored, kShareOfOwnBaseline);
  }
  if (!rate.of_other_cards.empty()) {
    if (auto finding = slow("other cards", in_this_slot({stats::median(rate.of_other_cards)}), kShareOfOtherCards))
      return finding;
  }
  return rate.card.device.ceiling
             ? slow("its link carries", {rate.card.device.ceiling->gigabytes_per_second}, kShareOfLink)
             : std::nullopt;
}

}  // namespace clgate::judge
