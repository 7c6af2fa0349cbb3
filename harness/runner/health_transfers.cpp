#include "runner/health_transfers.hpp"

#include <fmt/format.h>

#include "judge/health.hpp"
#include "model/failure.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "report/causes.hpp"

namespace clgate::runner {
namespace {

using model::Health;
using model::HealthFinding;
using model::Remedy;

const std::vector<model::CheckInfo>& health_checks() {
  static const std::vector<model::CheckInfo> checks{{"Readback.RateHolds/Pinned_16MiB", model::Kind::rate},
                                                    {"Upload.RateHolds/Pinned_16MiB", model::Kind::rate},
                                                    {"Link.TrainsFully", model::Kind::limit}};
  return checks;
}

/// A card whose commands take this long together, and half of the deadline, is hung or far too slow. Other calls can be
/// slow on a healthy node.
constexpr double kHungCommandSeconds = 2;

}  // namespace

HealthTransfers::HealthTransfers(Workers& workers, const model::Options& options, double deadline_seconds,
                                 const std::vector<model::DeviceInfo>& devices,
                                 std::vector<model::DeviceInfo> all_devices)
    : workers_(workers),
      options_(options),
      are_baselines_named_(!options.judging.baselines.empty()),
      run_(new_run(options)),
      deadline_seconds_(deadline_seconds),
      all_devices_(std::move(all_devices)) {
  if (!are_baselines_named_) options_.judging.baselines = model::Judging().baselines;
  stored_ = load_baselines(options_.judging, devices, all_devices_);
  for (const model::DeviceInfo& device : devices)
    trials_.emplace_back(device, judge::Judge(reference_in(stored_, run_, device), run_, device));
}

void HealthTransfers::run(const std::function<bool(const model::DeviceInfo&)>& is_wanted) {
  for (Trial& trial : trials_) {
    trial.was_run = is_wanted(trial.device);
    if (!trial.was_run) continue;
    for (const model::CheckInfo& check : health_checks()) {
      if (const judge::KnownBug* skipped = trial.judge.known().reason_to_skip(check.id)) {
        trial.findings.push_back({Health::cannot_tell, "not run: " + skipped->entry.reason});
      } else {
        trial.to_run.push_back(check.id);
      }
    }
  }
  run_open_checks();
  for (Trial& trial : trials_) {
    for (const auto& [id, measurement] : trial.rates) {
      if (!is_time_up_ && trial.is_clean() && judge_rate(trial, id, false)) trial.to_run.push_back(id);
    }
  }
  deadlines_.waits_for_exit = true;
  run_open_checks();
}

void HealthTransfers::run_open_checks() {
  auto rest = trials_.begin();
  const auto next = [&]() -> std::optional<Assignment> {
    rest = std::find_if(rest, trials_.end(), [](const Trial& trial) { return !trial.to_run.empty(); });
    if (rest == trials_.end()) return std::nullopt;
    Trial& trial = *rest++;
    protocol::Job job = job_for(options_, trial.device, trial.judge, all_devices_, stored_);
    job.checks = trial.to_run;
    job.inputs[protocol::kTurnInput] = turn_.path();
    return Assignment{job,
                      [this, &trial](const protocol::Message& message) {
                        if (message.finished && !trial.to_run.empty()) take(trial, *message.finished);
                      },
                      [this, &trial](const WorkerEnd& end) { take_end(trial, end); }};
  };
  workers_.run_side_by_side(next, deadlines_);
}

void HealthTransfers::take(Trial& trial, const model::Observation& seen) {
  const model::CheckInfo& check = *std::ranges::find(health_checks(), trial.to_run.front(), &model::CheckInfo::id);
  trial.to_run.erase(trial.to_run.begin());
  if (const std::string* link = baseline::find_in(seen.facts, model::kLinkFact)) trial.link = model::parse_link(*link);
  if (seen.outcome == model::Outcome::completed && seen.measurement) {
    const auto [entry, is_first] = trial.rates.try_emplace(check.id, *seen.measurement);
    if (!is_first) pool(entry->second, *seen.measurement);
    return;
  }
  model::CheckResult result{check, seen, trial.judge.judge(check, seen)};
  report::put_into_words(result, {}, trial.device);
  const model::Judgement& judgement = result.judgement;
  const bool is_rate = check.kind == model::Kind::rate;
  const bool is_fault =
      has_failed(seen) || (seen.outcome == model::Outcome::completed && judgement.cause != model::Cause::fixed);
  const std::string doing = !is_rate ? "" : check.id.starts_with("Readback") ? "reading: " : "writing: ";
  if (is_red(judgement.verdict) && is_fault) {
    // Wrong data may not come again at the next try, so it is latched. A link is trained anew by a restart.
    const bool has_link_failed = !is_rate && trial.link;
    trial.findings.push_back({Health::sick, fmt::format("{}{}\n{}", doing, judgement.reason, judgement.message),
                              has_link_failed ? Remedy::reboot : Remedy::reset, seen.wrong_bytes ? "wrong data" : ""});
    trial.has_no_context = trial.has_no_context || seen.call == "clCreateContext";
    // The next look at the card must not take this worker for a job.
    deadlines_.waits_for_exit = true;
  } else if (seen.outcome != model::Outcome::completed) {
    const bool matters = is_rate || has_failed(seen);
    trial.findings.push_back({matters ? Health::cannot_tell : Health::healthy,
                              (matters ? doing : "its link was not read: ") + model::first_line(seen.detail)});
  }
}

void HealthTransfers::take_end(Trial& trial, const WorkerEnd& end) {
  const double too_long = std::max(kHungCommandSeconds, deadline_seconds_ / 2);
  trial.command_seconds += end.command_seconds;
  is_time_up_ = is_time_up_ || end.is_cut_short();
  const bool is_stuck = end.ended_by == EndedBy::deadline && trial.command_seconds >= too_long;
  if (!trial.to_run.empty() && trial.is_clean()) {
    if (!end.is_cut_short() || (is_stuck && end.call_seconds >= too_long)) {
      take(trial, observation_of(end));
    } else if (is_stuck) {
      trial.findings.push_back({Health::sick,
                                fmt::format("its transfers are not done after {:.1f} s", trial.command_seconds),
                                Remedy::reset});
    } else {
      trial.findings.push_back(
          {Health::cannot_tell, "not done in time" + (end.call.empty() ? "" : ", in " + end.call), Remedy::wait});
    }
  }
  trial.to_run.clear();
}

std::optional<HealthFinding> HealthTransfers::judge_rate(const Trial& trial, const std::string& id,
                                                         bool is_node_in_use) const {
  judge::PinnedRate rate{id, trial.rates.at(id), {trial.device, run_.host}, trial.judge.reference(),
                         {}, is_node_in_use};
  for (const Trial& other : trials_) {
    if (&other != &trial && other.device.key == trial.device.key && other.rates.contains(id))
      rate.of_other_cards.push_back(judge::best_of(other.rates.at(id)));
  }
  return judge::judge_rate(rate);
}

bool HealthTransfers::should_look_again() const {
  return !is_time_up_ && std::ranges::any_of(trials_, [&](const Trial& trial) {
    const auto is_slow = [&](const auto& rate) { return judge_rate(trial, rate.first, false).has_value(); };
    return !trial.is_clean() || std::ranges::any_of(trial.rates, is_slow);
  });
}

bool HealthTransfers::conclude(model::CardHealth& card, bool is_node_in_use) const {
  const model::CardState state = card.state.value_or(model::CardState());
  bool is_complete = true;
  for (const Trial& trial : trials_) {
    if (!card.is_in_place_of(trial.device)) continue;
    std::vector<HealthFinding> findings = trial.findings;
    for (const auto& [id, measurement] : trial.rates) {
      card.rates.try_emplace(std::string(name_of(measurement.curve.operation)),
                             model::round_to_digits(judge::best_of(measurement), 4));
      if (const auto finding = judge_rate(trial, id, is_node_in_use)) findings.push_back(*finding);
    }
    if (trial.link) card.link = trial.link;

    // A job that has come since the card was found idle may have taken its memory, its time or its only context.
    for (HealthFinding& finding : findings) {
      if (finding.health < Health::cannot_tell || finding.is_latched() || finding.remedy == Remedy::reboot) continue;
      if (state.is_in_use()) {
        finding = {Health::healthy, "beside a job, " + model::first_line(finding.text)};
      } else if (trial.has_no_context && !state.reserved.empty()) {
        finding = {Health::busy, "not tested, since " + state.reserved};
      } else if (trial.has_no_context && !state.users) {
        finding = {Health::cannot_tell, finding.text};
      }
    }
    is_complete = is_complete && trial.was_run && !state.is_in_use() && worst_of(findings).health != Health::busy &&
                  worst_of(findings).health != Health::cannot_tell;

    const judge::Reference& reference = trial.judge.reference();
    const std::string unusable = judge::why_unusable(reference, {health_checks()[0].id, health_checks()[1].id});
    if (!unusable.empty() && (are_baselines_named_ || !reference.name.empty())) {
      findings.push_back({are_baselines_named_ ? Health::cannot_tell : Health::healthy,
                          fmt::format("{}\nit was looked for in {}", unusable, options_.judging.baselines)});
    }
    for (const HealthFinding& finding : findings) card.add(finding);
  }
  return is_complete;
}

}  // namespace clgate::runner
