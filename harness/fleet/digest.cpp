#include "fleet/digest.hpp"

#include <algorithm>
#include <array>

#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::fleet {
namespace {

using model::CheckResult;
using model::Verdict;

/// The text that a large fleet keeps of one message.
constexpr std::size_t kLongestMessage = 2000;

std::size_t weight_of(const CheckResult& check) {
  constexpr std::size_t kKeys = 300;
  constexpr std::size_t kSample = 140;
  const model::Observation& seen = check.observation;
  std::size_t weight = kKeys + (seen.measurement ? kKeys + kSample * seen.measurement->samples.size() : 0);
  for (const std::string* text : {&check.info.id, &check.info.purpose, &check.info.rule, &seen.detail, &seen.signature,
                                  &check.judgement.message, &check.judgement.cause, &check.rerun}) {
    weight += text->size();
  }
  for (const auto& [name, value] : seen.facts) weight += name.size() + value.size();
  return weight + (seen.trait ? kKeys + seen.trait->meaning.size() : 0);
}

CheckResult check_of(const CheckDigest& digest) {
  CheckResult check{.info = *digest.info,
                    .observation = {.outcome = digest.outcome,
                                    .signature = *digest.signature,
                                    .external = digest.external,
                                    .call = *digest.call},
                    .judgement = {.verdict = digest.verdict, .cause = *digest.cause}};
  if (digest.bytes > 0) check.observation.measurement = {.bytes = digest.bytes, .overhead = digest.overhead};
  if (digest.rate > 0)
    check.observation.measurement = {
        .bytes = digest.bytes, .overhead = digest.overhead, .samples = {{.value = digest.rate}}};
  return check;
}

}  // namespace

CheckDigest SharedTexts::digest_of(const CheckResult& check) {
  const Verdict verdict = check.judgement.verdict;
  const bool plain_pass = verdict == Verdict::pass && check.judgement.cause.empty();
  CheckDigest digest{&checks_.try_emplace(check.info.id, check.info).first->second,
                     &*texts_.insert(plain_pass ? "" : cause_of(check)).first,
                     &*texts_.insert(model::gist_of(check.observation.signature)).first,
                     &*texts_.insert(model::gist_of(check.observation.call)).first,
                     verdict,
                     check.observation.outcome,
                     check.observation.external};
  const auto& measurement = check.observation.measurement;
  if (!measurement) return digest;
  digest.bytes = measurement->bytes;
  digest.overhead = measurement->overhead;
  const bool is_rate = check.info.kind == model::Kind::rate && measurement->unit == model::Unit::gigabytes_per_second;
  if (is_rate && digest.bytes >= model::kLargeTransfer && check.observation.outcome == model::Outcome::completed) {
    digest.rate = model::typical(*measurement).value;
  }
  return digest;
}

CardDigest::CardDigest(const model::DeviceResult& first)
    : card_{.device = first.device, .host_class = first.host_class} {}

bool CardDigest::is_of(const model::DeviceResult& result) const {
  return result.device.key == card_.device.key && result.device.selector == card_.device.selector &&
         result.device.uuid == card_.device.uuid && result.device.driver_version == card_.device.driver_version &&
         result.host_class == card_.host_class;
}

void CardDigest::add(model::DeviceResult part, SharedTexts& texts, Retention retention) {
  // Only the part that read the link under load may have seen that it trained down.
  const auto& link = part.device.link;
  if (link && (!card_.device.link || capacity_of(*link) < capacity_of(*card_.device.link))) card_.device.link = link;
  if (card_.baseline.empty()) card_.baseline = part.baseline;
  unite(card_.changes, part.changes);
  card_.driver_changed = card_.driver_changed || part.driver_changed;
  unite(card_.problems, part.problems);
  unite(card_.cliffs, part.cliffs);
  for (model::Story& story : part.stories) {
    const auto is_told = [&](const std::string& id) {
      return std::ranges::any_of(card_.stories,
                                 [&](const auto& told) { return std::ranges::count(told.checks, id) > 0; });
    };
    if (!std::ranges::all_of(story.checks, is_told)) card_.stories.push_back(std::move(story));
  }
  for (model::CurveResult& curve : part.curves) add_curve(card_.curves, std::move(curve));

  std::unordered_map<const model::CheckInfo*, std::size_t> places;
  for (std::size_t place = 0; place < digests_.size(); ++place) places[digests_[place].info] = place;
  if (digests_.empty()) digests_.reserve(part.checks.size());
  for (CheckResult& check : part.checks) {
    const CheckDigest digest = texts.digest_of(check);
    const auto [entry, is_new] = places.try_emplace(digest.info, digests_.size());
    if (is_new) digests_.push_back(digest);
    if (!is_new && !is_worse(digest.verdict, digests_[entry->second].verdict)) continue;
    digests_[entry->second] = digest;
    kept_[entry->second] = std::move(check);
  }
  thin(retention);
}

void CardDigest::thin(Retention retention) {
  if (!retention.everything) {
    std::size_t red = 0;
    std::erase_if(kept_, [&](const auto& entry) {
      const model::Judgement& judgement = entry.second.judgement;
      return !(is_red(judgement.verdict) || judgement.cause == model::kCauseFixed) || ++red > retention.red_checks;
    });
    for (auto& [place, check] : kept_) {
      check.judgement.message = model::clip(check.judgement.message, kLongestMessage);
      check.observation.detail = model::clip(check.observation.detail, kLongestMessage);
    }
    for (model::Problem& problem : card_.problems) problem.message = model::clip(problem.message, kLongestMessage);
    card_.cliffs.clear();
  }
  weight_ = 0;
  for (const auto& [place, check] : kept_) weight_ += weight_of(check);
}

void CardDigest::restore(const std::string& id) {
  const auto found = std::ranges::find_if(digests_, [&](const CheckDigest& digest) { return digest.info->id == id; });
  if (found != digests_.end()) kept_.try_emplace(static_cast<std::size_t>(found - digests_.begin()), check_of(*found));
}

CardTotals CardDigest::totals(bool strict) const {
  CardTotals totals;
  model::DeviceResult whole = card_;
  whole.checks.reserve(digests_.size());
  for (std::size_t place = 0; place < digests_.size(); ++place) {
    whole.checks.push_back(check_of(digests_[place]));
    if (!kept_.contains(place)) ++totals.left_out[{digests_[place].verdict, *digests_[place].cause}];
  }
  totals.tally.add(whole, strict);
  return totals;
}

model::DeviceResult CardDigest::take() {
  card_.checks.reserve(kept_.size());
  for (auto& [place, check] : kept_) card_.checks.push_back(std::move(check));
  kept_.clear();
  return std::move(card_);
}

}  // namespace clgate::fleet
