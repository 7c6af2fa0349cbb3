#include "judge/hosts.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "judge/stretches.hpp"

namespace clgate::judge {

std::string stored_name_of(const model::Card& card) { return card.device.uuid.empty() ? card.host : card.device.uuid; }

const std::string* find_card(const baseline::Recording& recording, const model::Card& card) {
  const auto is_host = [&](const std::string& name) { return model::is_same_host(name, card.host); };
  const auto found = card.device.uuid.empty() ? std::ranges::find_if(recording.cards, is_host)
                                              : recording.cards.find(card.device.uuid);
  return found == recording.cards.end() ? nullptr : &*found;
}

double distance_of_hosts(const Compared& compared) {
  return compared.points.empty() ? HUGE_VAL : std::abs(compared.copy.value_or(0));
}

bool may_be_another_host(const Compared& compared, const model::DeviceInfo& device) {
  constexpr double kCopyOfOtherHost = 0.3;
  return device.type != model::DeviceType::cpu && std::abs(compared.copy.value_or(0)) > kCopyOfOtherHost;
}

ChosenRecording choose_recording(const Reference& reference, const model::Card& card,
                                 const Measurements& measurements) {
  // Healthy hosts with one model of card differ by up to this loss, whatever their own copies show.
  constexpr double kBetweenHosts = 0.45;
  static const baseline::Recording none;
  struct Candidate {
    const baseline::Recording* recording;
    Compared compared;
  };
  std::vector<Candidate> candidates;
  double nearest = HUGE_VAL;
  for (const baseline::Recording& recording : reference.recordings) {
    if (find_card(recording, card) != nullptr) return {recording};
    candidates.push_back({&recording, set_against(measurements, recording.rates)});
    nearest = std::min(nearest, distance_of_hosts(candidates.back().compared));
  }
  if (std::isinf(nearest)) return {none};
  // The driver of a CPU device shares its cores with the host's copy, and could so steer the choice.
  const double farthest = card.device.type == model::DeviceType::cpu ? DBL_MAX : nearest + kCalmCopy;
  std::erase_if(candidates, [&](const Candidate& one) { return distance_of_hosts(one.compared) > farthest; });
  const auto loss_against = [](const Candidate& one) { return loss_of(all_of(one.compared.points)).raw; };
  const auto [slowest, fastest] = std::ranges::minmax_element(candidates, {}, loss_against);
  const baseline::Recording& chosen = *fastest->recording;
  const double allowance = kBetweenHosts + loss_against(*fastest) - loss_against(*slowest);
  if (candidates.size() > 1 || (!card.device.uuid.empty() && !chosen.cards.empty()))
    return {chosen, model::Cause::other_host, allowance};
  if (may_be_another_host(fastest->compared, card.device))
    return {chosen, model::Cause::noisy_or_other_host, allowance};
  return {chosen};
}

StoredRates earlier_rates(const Reference& reference, const model::Card& card, const Measurements& measurements) {
  const ChosenRecording chosen = choose_recording(reference, card, measurements);
  return chosen.other_host == model::Cause::other_host ? StoredRates() : chosen.recording.rates;
}

}  // namespace clgate::judge
