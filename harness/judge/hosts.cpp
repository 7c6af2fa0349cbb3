#include "judge/hosts.hpp"

#include <algorithm>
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
  std::erase_if(candidates,
                [&](const Candidate& one) { return distance_of_hosts(one.compared) > nearest + kCalmCopy; });
  // A runner that lives for one job leaves a recording behind, which the next accepted change outdates.
  const auto is_outdated = [&](const Candidate& one) {
    return one.recording->fingerprint != reference.device.fingerprint;
  };
  if (!std::ranges::all_of(candidates, is_outdated)) std::erase_if(candidates, is_outdated);
  const auto& [fastest, compared] = *std::ranges::max_element(
      candidates, {}, [](const Candidate& one) { return loss_of(all_of(one.compared.points)).raw; });
  if (candidates.size() > 1 || (!card.device.uuid.empty() && !fastest->cards.empty()))
    return {*fastest, model::Cause::other_host};
  return {*fastest,
          may_be_another_host(compared, card.device) ? model::Cause::noisy_or_other_host : model::Cause::none};
}

StoredRates earlier_rates(const Reference& reference, const model::Card& card, const Measurements& measurements) {
  const ChosenRecording chosen = choose_recording(reference, card, measurements);
  return chosen.other_host == model::Cause::other_host ? StoredRates() : chosen.recording.rates;
}

}  // namespace clgate::judge
