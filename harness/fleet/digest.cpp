#include "fleet/digest.hpp"

#include <algorithm>
#include <array>

#include "judge/doubts.hpp"
#include "judge/status.hpp"
#include "model/card.hpp"
#include "model/failure.hpp"
#include "model/groups.hpp"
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
  for (const std::string* text :
       {&check.info.id, &check.info.purpose, &check.info.rule, &seen.detail, &seen.signature, &check.judgement.message,
        &check.judgement.evidence, &check.judgement.reason, &check.rerun}) {
    weight += text->size();
  }
  if (is_red(check.judgement.verdict) && check.rerun.empty()) weight += 2 * kKeys;  // for words that are still to come
  for (const auto& [name, value] : seen.facts) weight += name.size() + value.size();
  return weight + (seen.trait ? kKeys + seen.trait->meaning.size() : 0);
}

bool is_worth_keeping(const CheckResult& check) {
  return is_red(check.judgement.verdict) || check.judgement.cause == model::Cause::fixed;
}

CheckResult check_of(const CheckDigest& digest) {
  CheckResult check{.info = {.id = digest.info->id, .kind = digest.info->kind, .profile = digest.info->profile},
                    .observation = {.outcome = digest.outcome,
                                    .signature = digest.signature,
                                    .external = digest.external,
                                    .call = digest.call},
                    .judgement = {.verdict = digest.verdict, .cause = digest.cause, .reason = digest.reason}};
  if (digest.bytes > 0) check.observation.measurement = {.bytes = digest.bytes, .overhead = digest.overhead};
  return check;
}

/// A disturbed process is nearly always slower, so the fastest one tells most about the card.
FleetRate rate_of(const CheckDigest* digest, const model::Measurement& measurement) {
  return {digest, std::ranges::max(measurement.samples, {}, &model::Sample::value), measurement.host_bound};
}

}  // namespace

const CheckDigest* SharedDigests::digest_of(const CheckResult& check) {
  const auto [entry, is_new] = by_id_.try_emplace(check.info.id);
  auto& [info, digests] = entry->second;
  if (is_new) info = check.info;
  const model::Observation& seen = check.observation;
  const auto gist = [](const std::string& text) { return text.empty() ? text : model::gist_of(text); };
  const model::Judgement& judged = check.judgement;
  CheckDigest digest{&info,          gist(judged.reason), gist(seen.signature), gist(seen.call),
                     judged.verdict, judged.cause,        seen.outcome,         seen.external};
  if (const auto& measurement = seen.measurement) {
    digest.bytes = measurement->bytes;
    digest.overhead = measurement->overhead;
    if (info.kind == model::Kind::rate && measurement->unit == model::Unit::gigabytes_per_second && !digest.overhead &&
        digest.bytes >= model::kLargeTransfer && seen.outcome == model::Outcome::completed &&
        !measurement->samples.empty())
      digest.curve = title_of(measurement->curve);
  }
  const auto known = std::ranges::find(digests, digest);
  return known != digests.end() ? &*known : &digests.emplace_back(std::move(digest));
}

CardDigest::CardDigest(const model::DeviceResult& first)
    : card_{.device = first.device, .host_class = first.host_class} {}

bool CardDigest::is_of(const model::DeviceResult& result) const {
  return is_same_device(result.device, card_.device) && driver_of(result.device) == driver_of(card_.device) &&
         result.host_class == card_.host_class;
}

void CardDigest::describe_card(model::DeviceResult& part) {
  // Only the part that read the link under load may have seen that it trained down.
  const auto& link = part.device.link;
  if (link && (!card_.device.link || capacity_of(*link) < capacity_of(*card_.device.link))) card_.device.link = link;
  if (card_.baseline.empty()) card_.baseline = part.baseline;
  model::unite(card_.changes, part.changes);
  card_.driver_changed = card_.driver_changed || part.driver_changed;
  model::unite(card_.problems, part.problems);
  model::unite(card_.cliffs, part.cliffs);
  for (model::Story& story : part.stories) {
    const auto is_told = [&](const std::string& id) {
      return std::ranges::any_of(card_.stories,
                                 [&](const auto& told) { return std::ranges::count(told.checks, id) > 0; });
    };
    if (!std::ranges::all_of(story.checks, is_told)) card_.stories.push_back(std::move(story));
  }
  for (model::CurveResult& curve : part.curves) judge::add_curve(card_.curves, std::move(curve));
  has_whole_part_ = has_whole_part_ || !part.unlisted;
  card_.unlisted = has_whole_part_ ? std::nullopt : std::move(part.unlisted);
}

/// The passes of shards add up. Those of a part that mostly repeats checks, as another night's run does, do not.
void CardDigest::add_passes(const model::DeviceResult& part, std::size_t new_checks) {
  const bool is_repeat = 2 * new_checks < part.checks.size();
  for (const auto& [cell, passes] : part.passes_by_cell) {
    std::size_t& held = card_.passes_by_cell[cell];
    held = is_repeat ? std::max(held, passes) : held + passes;
  }
}

void CardDigest::add(model::DeviceResult part, SharedDigests& shared, Retention retention) {
  describe_card(part);
  // A race has shown if it has in any part.
  for (auto& [probe, seen] : part.probes) {
    if (model::Observation& held = card_.probes.try_emplace(probe, seen).first->second; has_failed(seen)) held = seen;
  }
  std::unordered_map<const model::CheckInfo*, std::size_t> places;
  for (std::size_t place = 0; place < digests_.size(); ++place) places[digests_[place]->info] = place;
  if (digests_.empty()) digests_.reserve(part.checks.size());
  for (CheckResult& check : part.checks) {
    const CheckDigest* digest = shared.digest_of(check);
    const auto earlier = places.find(digest->info);
    const std::size_t place = earlier == places.end() ? digests_.size() : earlier->second;
    if (earlier == places.end()) {
      digests_.push_back(digest);
    } else if (judge::is_worse(digest->verdict, digests_[place]->verdict)) {
      digests_[place] = digest;
      kept_.erase(place);
      std::erase_if(rates_, [&](const FleetRate& rate) { return rate.check->info == digest->info; });
    } else {
      continue;
    }
    if (const auto& measurement = check.observation.measurement; measurement && !digest->curve.empty())
      rates_.push_back(rate_of(digest, *measurement));
    if (retention.everything || is_worth_keeping(check)) kept_.emplace(place, std::move(check));
  }
  add_passes(part, digests_.size() - places.size());
  thin(retention);
}

void CardDigest::thin(Retention retention) {
  if (!retention.everything) {
    std::size_t red = 0;
    std::erase_if(kept_,
                  [&](const auto& entry) { return !is_worth_keeping(entry.second) || ++red > retention.red_checks; });
    for (auto& [place, check] : kept_) {
      check.judgement.message = model::clip(check.judgement.message, kLongestMessage);
      check.observation.detail = model::clip(check.observation.detail, kLongestMessage);
    }
    for (model::Problem& problem : card_.problems) problem.message = model::clip(problem.message, kLongestMessage);
    card_.cliffs.clear();
    card_.probes.clear();
    card_.passes_by_cell.clear();
  }
  weight_ = 0;
  for (const auto& [place, check] : kept_) weight_ += weight_of(check);
}

void CardDigest::restore(const std::string& id) {
  const auto rate = std::ranges::find_if(rates_, [&](const FleetRate& one) { return one.check->info->id == id; });
  if (rate == rates_.end()) return;
  CheckResult check = check_of(*rate->check);
  check.observation.measurement = {.bytes = rate->check->bytes, .samples = {rate->fastest}};
  kept_.try_emplace(static_cast<std::size_t>(std::ranges::find(digests_, rate->check) - digests_.begin()), check);
}

model::Unlisted CardDigest::unlisted(bool strict) const {
  model::Unlisted unlisted = card_.unlisted.value_or(model::Unlisted());
  model::DeviceResult whole = card_;
  whole.checks.reserve(strict ? digests_.size() : 0);
  for (std::size_t place = 0; place < digests_.size(); ++place) {
    const CheckDigest& digest = *digests_[place];
    // Without --strict, nothing else can raise a doubt.
    if (strict || digest.external || digest.cause == model::Cause::host_class_changed)
      whole.checks.push_back(check_of(digest));
    if (kept_.contains(place)) continue;
    auto group = std::ranges::find_if(unlisted.groups, [&](const auto& one) {
      return one.verdict == digest.verdict && one.cause == digest.cause && one.reason == digest.reason;
    });
    if (group == unlisted.groups.end())
      group = unlisted.groups.insert(group, {digest.verdict, digest.cause, digest.reason});
    ++group->count;
    unlisted.judged +=
        digest.verdict == Verdict::pass || (digest.verdict != Verdict::skip && judge::was_judged(check_of(digest))) ? 1
                                                                                                                    : 0;
  }
  if (!card_.unlisted) unlisted.doubts = judge::doubts_about(whole, strict);
  return unlisted;
}

model::DeviceResult CardDigest::take(bool strict) {
  if (kept_.size() < digests_.size()) card_.unlisted = unlisted(strict);
  card_.checks.reserve(kept_.size());
  for (auto& [place, check] : kept_) card_.checks.push_back(std::move(check));
  kept_.clear();
  return std::move(card_);
}

}  // namespace clgate::fleet
