#include "runner/health_check.hpp"

#include <fmt/format.h>

#include <list>

#include "judge/health.hpp"
#include "model/failure.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"
#include "os/stopwatch.hpp"
#include "os/system.hpp"
#include "report/causes.hpp"
#include "runner/device_lock.hpp"
#include "runner/discovery.hpp"
#include "runner/host_run.hpp"

namespace clgate::runner {
namespace {

using model::CardHealth;
using model::DeviceInfo;
using model::Health;

/// Each of the two rates compares every byte that it moves.
const std::vector<model::CheckInfo>& health_checks() {
  static const std::vector<model::CheckInfo> checks{{"Readback.RateHolds/Pinned_16MiB", model::Kind::rate},
                                                    {"Upload.RateHolds/Pinned_16MiB", model::Kind::rate},
                                                    {"Link.TrainsFully", model::Kind::limit}};
  return checks;
}

/// A command that takes this long, and half of the deadline, has hung. Other calls can be slow on a healthy node.
constexpr double kHungCommandSeconds = 2;

struct Card {
  Card(CardHealth of, judge::Judge by) : health(std::move(of)), judge(std::move(by)) {}

  CardHealth health;
  judge::Judge judge;
  std::optional<os::Lock> lock;
  std::vector<std::string> to_run;
  judge::Measurements rates;

  void add(Health what, std::string text) { health.findings.push_back({what, std::move(text)}); }
};

class NodeCheck {
 public:
  NodeCheck(Workers& workers, const model::Options& options, double deadline_seconds, const model::NodeHealth& last,
            model::NodeHealth& node)
      : workers_(workers), options_(options), deadline_seconds_(deadline_seconds), last_(last), node_(node) {}

  void run() {
    find_cards();
    inspect();
    for (Card& card : cards_) prepare(card);
    transfer();
    // Slow rates get a second process.
    for (Card& card : cards_) {
      for (const auto& [id, measurement] : card.rates) {
        if (card.health.health() == Health::healthy && judge_rate(card, id)) card.to_run.push_back(id);
      }
    }
    transfer();
    for (Card& card : cards_) conclude(card);
  }

 private:
  void find_cards() {
    const Discovery discovery = discover(workers_, options_);
    const bool is_late = stopwatch_.seconds() >= deadline_seconds_ - 0.2 || os::stop_signal() != 0;
    if (is_late) throw Error("the driver did not list its devices in time");
    all_devices_ = discovery.devices;
    const std::vector<std::string>& selectors = options_.selection.devices;
    std::vector<DeviceInfo> devices = select_devices(all_devices_, selectors);
    const auto is_cpu = [](const DeviceInfo& device) { return device.type == model::DeviceType::cpu; };
    const auto was_card = [&](const CardHealth& card) { return !is_cpu(card.device); };
    if (selectors.empty() && (!std::ranges::all_of(devices, is_cpu) || std::ranges::any_of(last_.cards, was_card)))
      std::erase_if(devices, is_cpu);

    const int expected = options_.judging.expect_devices.value_or(0);
    // A driver that offers nothing for want of a home folder, or under a tight limit, says nothing about its cards.
    const Health if_missing = discovery.obstacle.empty() ? Health::sick : Health::cannot_tell;
    const std::string why_missing =
        discovery.obstacle.empty()
            ? fmt::format("the card has vanished\nif it was taken out, delete {} in --out", model::kHealthFile)
            : "not found, perhaps because " + discovery.obstacle;
    if (const std::size_t found = count_cards(devices); std::cmp_less(found, expected))
      node_.findings.push_back(
          {if_missing, fmt::format("found {} of {}", found, model::count_of(expected, "card", "cards"))});
    for (const CardHealth& before : last_.cards) {
      const auto succeeds_it = [&](const DeviceInfo& device) { return before.is_succeeded_by(device); };
      if (std::ranges::any_of(all_devices_, succeeds_it) || select_devices({before.device}, selectors).empty())
        continue;
      node_.cards.push_back({before.device, {{if_missing, why_missing}}});
    }
    for (const model::Problem& problem : discovery.problems)
      node_.findings.push_back({Health::cannot_tell, problem.message});
    if (const auto missing = missing_devices(discovery, selectors))
      node_.findings.push_back({Health::cannot_tell, *missing});
    stored_ = load_baselines(options_.judging, devices, all_devices_);
    for (const DeviceInfo& device : devices)
      cards_.emplace_back(CardHealth{device}, judge::Judge(reference_in(stored_, run_, device), run_, device));
  }

  void side_by_side(const std::function<std::optional<Assignment>(Card&)>& assignment_of) {
    auto card = cards_.begin();
    const auto next = [&] {
      std::optional<Assignment> assignment;
      while (!assignment && card != cards_.end()) assignment = assignment_of(*card++);
      return assignment;
    };
    workers_.run_side_by_side(next, {});
  }

  const CardHealth* last_of(const DeviceInfo& device) const {
    const auto found = std::ranges::find_if(last_.cards, [&](const CardHealth& card) { return card.is_of(device); });
    return found == last_.cards.end() ? nullptr : &*found;
  }

  void inspect() {
    side_by_side([&](Card& card) {
      const auto on_message = [&](const protocol::Message& message) {
        if (message.inspected) card.health.state = message.inspected;
      };
      const auto on_end = [&](const WorkerEnd& end) {
        const CardHealth* before = last_of(card.health.device);
        const model::CardState* last = before != nullptr && before->state ? &*before->state : nullptr;
        if (card.health.state) {
          card.health.findings = judge::judge_state(*card.health.state, last,
                                                    os::seconds_of(node_.started) - os::seconds_of(last_.started));
        } else {
          card.add(Health::cannot_tell, end.ended_by == EndedBy::deadline
                                            ? "its counters were not read in time"
                                            : "its counters could not be read: " + observation_of(end).detail);
        }
      };
      return Assignment{
          {.task = protocol::Task::inspect, .execution = options_.execution, .device = card.health.device},
          on_message,
          on_end};
    });
  }

  /// Only a card that is sound and idle gets transfers.
  void prepare(Card& card) {
    if (card.health.health() != Health::healthy) return;
    const os::Path file = DeviceLocks::file_of(card.health.device);
    const auto shares_lock = [&](const Card& other) {
      return other.lock && other.lock->is_held() && DeviceLocks::file_of(other.health.device) == file;
    };
    const auto say_nothing = [] {};
    if (std::ranges::none_of(cards_, shares_lock) && !card.lock.emplace(file, say_nothing, 0).is_held())
      return card.add(Health::busy, "in use by " + os::holder_of_lock(file));
    for (const model::CheckInfo& check : health_checks()) {
      if (const judge::KnownBug* skipped = card.judge.known().reason_to_skip(check.id)) {
        card.add(Health::cannot_tell, "not run: " + skipped->entry.reason);
      } else {
        card.to_run.push_back(check.id);
      }
    }
  }

  void transfer() {
    side_by_side([&](Card& card) -> std::optional<Assignment> {
      if (card.to_run.empty()) return std::nullopt;
      protocol::Job job = job_for(options_, card.health.device, card.judge, all_devices_, stored_);
      job.checks = card.to_run;
      job.inputs[protocol::kTurnInput] = turn_.path();
      return Assignment{job,
                        [&](const protocol::Message& message) {
                          if (message.finished && !card.to_run.empty()) take(card, *message.finished);
                        },
                        [&](const WorkerEnd& end) { take_end(card, end); }};
    });
  }

  static void take(Card& card, const model::Observation& seen) {
    const model::CheckInfo& check = *std::ranges::find(health_checks(), card.to_run.front(), &model::CheckInfo::id);
    card.to_run.erase(card.to_run.begin());
    if (const std::string* link = baseline::find_in(seen.facts, model::kLinkFact))
      card.health.link = model::parse_link(*link);
    if (seen.outcome == model::Outcome::completed && seen.measurement) {
      const auto [entry, is_first] = card.rates.try_emplace(check.id, *seen.measurement);
      if (!is_first) pool(entry->second, *seen.measurement);
      return;
    }
    model::CheckResult result{check, seen, card.judge.judge(check, seen)};
    report::put_into_words(result, {}, card.health.device);
    const model::Judgement& judgement = result.judgement;
    // A card in an exclusive mode gives no context to a second process.
    const bool may_be_taken = seen.call == "clCreateContext" && !(card.health.state && card.health.state->users);
    const bool is_fault =
        has_failed(seen) || (seen.outcome == model::Outcome::completed && judgement.cause != model::Cause::fixed);
    const char* doing = check.kind != model::Kind::rate    ? ""
                        : check.id.starts_with("Readback") ? "reading: "
                                                           : "writing: ";
    if (is_red(judgement.verdict) && is_fault && !may_be_taken) {
      card.add(Health::sick, fmt::format("{}{}\n{}", doing, judgement.reason, judgement.message));
    } else if (seen.outcome != model::Outcome::completed) {
      const bool matters = check.kind == model::Kind::rate || has_failed(seen);
      card.add(matters ? Health::cannot_tell : Health::healthy,
               (matters ? doing : "its link was not read: ") + std::string(model::first_line(seen.detail)));
    }
  }

  void take_end(Card& card, const WorkerEnd& end) const {
    const bool has_hung = model::matches_filter("clEnqueue*:clFinish:clWaitForEvents", end.call) &&
                          end.call_seconds >= std::max(kHungCommandSeconds, deadline_seconds_ / 2);
    const bool is_open = !card.to_run.empty() && card.health.health() == Health::healthy;
    if (is_open && (end.ended_by == EndedBy::stop_signal || (end.ended_by == EndedBy::deadline && !has_hung))) {
      card.add(Health::cannot_tell, "not done in time" + (end.call.empty() ? "" : ", in " + end.call));
    } else if (is_open) {
      take(card, observation_of(end));
    }
    card.to_run.clear();
  }

  std::optional<model::HealthFinding> judge_rate(const Card& card, const std::string& id) const {
    const DeviceInfo& device = card.health.device;
    judge::PinnedRate rate{id, card.rates.at(id), {device, run_.host}, card.judge.reference()};
    for (const Card& other : cards_) {
      rate.is_node_in_use = rate.is_node_in_use || other.health.health() == Health::busy;
      if (&other != &card && other.health.device.key == device.key && other.rates.contains(id))
        rate.of_other_cards.push_back(judge::best_of(other.rates.at(id)));
    }
    return judge::judge_rate(rate);
  }

  void conclude(Card& card) {
    for (const auto& [id, measurement] : card.rates) {
      card.health.rates[std::string(name_of(measurement.curve.operation))] =
          model::round_to_digits(judge::best_of(measurement), 4);
      if (const auto finding = judge_rate(card, id)) card.health.findings.push_back(*finding);
    }
    node_.cards.emplace_back(card.health).device.fingerprint.clear();  // the stored format has no place for it
  }

  Workers& workers_;
  const model::Options& options_;
  model::HostRun run_ = new_run(options_);
  double deadline_seconds_;
  const model::NodeHealth& last_;
  model::NodeHealth& node_;
  os::Stopwatch stopwatch_;
  os::TemporaryFolder turn_;
  std::vector<DeviceInfo> all_devices_;
  Baselines stored_;
  std::list<Card> cards_;
};

}  // namespace

model::NodeHealth check_node(Workers& workers, const model::Options& options, double deadline_seconds,
                             const model::NodeHealth& last) {
  const os::Stopwatch stopwatch;
  model::NodeHealth node{model::clean_line(os::host_name()), os::utc_now()};
  try {
    NodeCheck(workers, options, deadline_seconds, last, node).run();
  } catch (const Error& error) {
    node.findings.push_back({Health::cannot_tell, error.what()});
  }
  node.seconds = model::round_to_digits(stopwatch.seconds(), 3);
  return node;
}

}  // namespace clgate::runner
