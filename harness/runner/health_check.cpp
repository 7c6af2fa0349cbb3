#include "runner/health_check.hpp"

#include <fmt/format.h>

#include <thread>

#include "judge/latches.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/stopwatch.hpp"
#include "os/system.hpp"
#include "protocol/sequence_job.hpp"
#include "runner/card_state.hpp"
#include "runner/device_lock.hpp"
#include "runner/health_store.hpp"
#include "runner/health_transfers.hpp"
#include "runner/node_cards.hpp"

namespace clgate::runner {
namespace {

using model::CardHealth;
using model::DeviceInfo;
using model::Health;
using model::HealthFinding;
using model::NodeHealth;
using model::Remedy;

/// The longest waits, each of which is at most a share of the deadline: before a sign that may pass is read again, and
/// for another clgate to let go of the state or of a card.
constexpr double kSecondsBetweenReadings = 0.25;
constexpr double kSecondsForState = 10;
constexpr double kSecondsForCards = 2;

constexpr std::size_t kLogLinesNoted = 5;

class NodeCheck {
 public:
  NodeCheck(Workers& workers, const HealthRequest& request)
      : workers_(workers),
        request_(request),
        options_(request.options),
        store_(options_.out, std::min(kSecondsForState, request.deadline_seconds / 3)) {}

  NodeHealth run() {
    try {
      // What needs no driver is stored first, so that a hung one hides nothing.
      survey();
      inspect([&](const NodeCard& card) { return cards_.may_be_meant(card) || is_to_be_cleared(card); });
      discover_devices();
      transfer();
    } catch (const Error& error) {
      node_.findings.push_back({Health::cannot_tell, error.what(), is_time_up_ ? Remedy::wait : Remedy::none});
    }
    conclude();
    return node_;
  }

 private:
  judge::Moment now() const {
    const auto since_1970 = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch());
    return {node_.started, since_1970.count(), protocol::steady_seconds()};
  }

  bool is_meant(const NodeCard& card) const { return cards_.is_meant(card); }
  bool is_to_be_cleared(const NodeCard& card) const {
    return !card.is_cleared && store_.is_shared() && cards_.is_named(card, request_.to_clear);
  }

  void update(const std::function<void(NodeHealth&)>& change) {
    store_.update(change);
    cards_.take_errors(store_.state());
  }

  void survey() {
    std::optional<model::Survey> survey;
    std::vector<model::KernelLine> new_lines;
    update([&](NodeHealth& state) {
      if (survey_.boot.empty()) before_ = state;
      survey = survey_node(workers_, options_.execution);
      if (!survey) return;
      new_lines = judge::take_survey(state, *survey, now());
      state.host = node_.host;
      state.started = node_.started;
    });
    cards_.take_survey(survey.value_or(survey_), store_.state());
    if (!survey) throw Error("the bus and the kernel log were not read");
    survey_ = std::move(*survey);
    for (NodeCard& card : cards_) {
      const std::vector<model::KernelLine> lines = warnings_about(card.device.pci_address, new_lines);
      for (std::size_t index = lines.size() - std::min(lines.size(), kLogLinesNoted); index < lines.size(); ++index)
        card.add({Health::healthy, "kernel: " + lines[index].text});
    }
  }

  /// Reads these cards, and clears those that are to be, with their counts as they are now.
  void inspect(const std::function<bool(const NodeCard&)>& is_wanted) {
    std::vector<DeviceInfo> devices;
    for (const NodeCard& card : cards_) {
      if (is_wanted(card)) devices.push_back(card.device);
    }
    if (devices.empty()) return;
    update([&](NodeHealth& state) {
      const std::vector<Inspection> inspections = inspect_cards(workers_, options_.execution, devices);
      for (std::size_t index = 0; index < devices.size(); ++index)
        take(cards_.at(devices[index]), state.card_at(devices[index]), inspections[index]);
    });
    since_reading_ = {};
    if (is_time_up_) throw Error("a driver did not give a card's counters in time");
  }

  void take(NodeCard& card, CardHealth& stored, const Inspection& inspection) {
    if (!inspection.end.was_done) {
      is_time_up_ = is_time_up_ || inspection.end.is_cut_short();
      card.add(inspection.end.is_cut_short()
                   ? HealthFinding{Health::cannot_tell, "its counters were not read in time", Remedy::wait}
                   : HealthFinding{Health::cannot_tell,
                                   "its counters could not be read: " + observation_of(inspection.end).detail});
    }
    const bool was_slowed = card.state && card.state->is_slowed_by_hardware;
    model::CardState& state = card.state.emplace(inspection.state.value_or(model::CardState()));
    if (survey_.next_record && !card.device.pci_address.empty())
      state.log = warnings_about(card.device.pci_address, survey_.log);
    card.readings_with_sign = state.is_in_use() || state.is_slowed_by_hardware ? card.readings_with_sign + 1 : 0;
    for (const HealthFinding& note : judge::take_state(stored, state, now(), was_slowed)) card.add(note);
    if (!is_to_be_cleared(card) || !inspection.end.was_done) return;
    card.is_cleared = true;
    for (const HealthFinding& finding : std::exchange(stored.findings, {})) {
      if (finding.health == Health::sick) card.add({Health::healthy, "cleared: " + model::first_line(finding.text)});
    }
    judge::take_state(stored, state, now());  // what the driver still shows comes back at once
  }

  /// Reads each card that has not been read, and once more after a pause each that shows a sign which may pass.
  void confirm_signs() {
    inspect([&](const NodeCard& card) { return !card.state && is_meant(card); });
    const auto is_unconfirmed = [&](const NodeCard& card) { return card.readings_with_sign == 1 && is_meant(card); };
    if (std::ranges::none_of(cards_, is_unconfirmed)) return;
    const double pause = std::min(kSecondsBetweenReadings, request_.deadline_seconds / 16);
    std::this_thread::sleep_for(std::chrono::duration<double>(pause - since_reading_.seconds()));
    inspect(is_unconfirmed);
  }

  void discover_devices() {
    Discovery discovery = discover(workers_, options_);
    is_time_up_ = discovery.is_cut_short;
    if (is_time_up_) throw Error("the driver did not list its devices in time");
    cards_.take_discovery(std::move(discovery));
    update([&](NodeHealth& state) {
      for (const NodeCard& card : cards_) {
        if (card.offers.empty() || !is_meant(card)) continue;
        judge::take_device(state.card_at(card.device), card.device, before_.card_at(card.device).findings, now());
      }
    });
    node_.findings = cards_.judge_presence();
  }

  static bool is_sound(const NodeCard& card) { return card.health() == Health::healthy && !card.has_stored_error; }

  /// Waits a little for another health check, whose transfers would pass for a job.
  void lock_cards() {
    const os::Stopwatch waiting;
    const double patience = std::min(kSecondsForCards, request_.deadline_seconds / 3);
    for (NodeCard& card : cards_) {
      if (card.offers.empty() || !is_meant(card) || !is_sound(card)) continue;
      const os::Path file = DeviceLocks::file_of(card.device);
      bool has_waited = false;
      const auto on_wait = [&] { has_waited = true; };
      if (!locks_.try_emplace(file, file, on_wait, patience - waiting.seconds()).first->second.is_held()) {
        card.add({Health::busy, "in use by " + os::holder_of_lock(file)});
      } else if (has_waited) {
        // What was read before the wait is out of date, and the other's context takes a moment to go.
        card.readings_with_sign = 1;
        since_reading_ = {};
      }
    }
  }

  /// Only a card that is sound and idle gets transfers.
  void transfer() {
    lock_cards();
    confirm_signs();
    std::vector<DeviceInfo> devices;
    for (const NodeCard& card : cards_) {
      if (is_meant(card)) std::ranges::copy(card.offers, std::back_inserter(devices));
    }
    HealthTransfers& transfers =
        transfers_.emplace(workers_, options_, request_.deadline_seconds, devices, cards_.devices());
    const bool is_unoffered_in_use =
        std::ranges::any_of(cards_, [](const NodeCard& card) { return card.offers.empty() && card.is_in_use(); });
    for (NodeCard& card : cards_) {
      if (is_unoffered_in_use && card.device.pci_address.empty() && !card.is_cpu())
        card.add({Health::busy, "it has no address, and may be a card that is in use"});
    }
    transfers.run([&](const DeviceInfo& device) {
      const NodeCard& card = cards_.at(device);
      return is_sound(card) && !card.is_in_use();
    });
    if (!transfers.should_look_again()) return;
    survey();
    for (NodeCard& card : cards_) card.readings_with_sign = 0;
    inspect([&](const NodeCard& card) { return is_meant(card); });
    confirm_signs();
  }

  void add_last_findings(NodeCard& card) {
    const auto is_busy = [](const NodeCard& other) { return other.is_in_use() || other.health() == Health::busy; };
    if (transfers_ && !card.offers.empty())
      card.is_judged = transfers_->conclude(card, std::ranges::any_of(cards_, is_busy));
    if (!card.state) return;
    if (const std::string reasons = card.state->throttling.value_or(""); !reasons.empty())
      card.add({Health::healthy, "throttled: " + reasons});
    if (!card.is_in_use() || card.health() == Health::busy) return;
    card.add({Health::busy, "in use by " + card.state->users.value_or("")});
  }

  /// A card keeps what its last transfers found, and stays missing, until that has been judged afresh.
  void store(NodeCard& card, CardHealth& stored) const {
    const auto lacks = [](const std::vector<HealthFinding>& findings, const HealthFinding& one) {
      return std::ranges::count(findings, one.text, &HealthFinding::text) == 0;
    };
    std::erase_if(stored.findings, [&](const HealthFinding& finding) {
      const bool is_afresh = !finding.is_latched() || finding.error == judge::missing().error;

      return is_afresh && (finding.health != Health::sick || (card.is_judged && lacks(card.findings, finding)));
    });
    for (const HealthFinding& finding : card.findings) {
      if (finding.is_latched()) {
        judge::latch(stored, finding, now());
      } else if (lacks(stored.findings, finding)) {
        stored.findings.push_back(finding);
      }
    }
    if (card.is_cleared) stored.device = card.device;
    stored.rates = card.rates;
    stored.link = card.link;
    card.findings = stored.findings;
  }

  void conclude() {
    for (const std::string& selector : request_.to_clear) {
      if (std::ranges::none_of(
              cards_, [&](const NodeCard& card) { return card.is_cleared && cards_.is_named(card, {selector}); }))
        node_.findings.push_back(
            {Health::cannot_tell, fmt::format("--clear {} matches no card whose state could be read and stored",
                                              model::shell_word(selector))});
    }
    for (NodeCard& card : cards_) {
      if (is_meant(card)) add_last_findings(card);
    }
    update([&](NodeHealth& state) {
      if (state.boot.empty()) return;  // it was never surveyed
      for (NodeCard& card : cards_) {
        if (card.is_forgotten)
          std::erase_if(state.cards, [&](const CardHealth& one) { return one.is_in_place_of(card.device); });
        if (is_meant(card)) store(card, state.card_at(card.device));
      }
      state.findings = node_.findings;
      state.seconds = model::round_to_digits(stopwatch_.seconds(), 3);
    });
    std::ranges::copy_if(cards_, std::back_inserter(node_.cards), [&](const NodeCard& card) { return is_meant(card); });
    std::ranges::sort(node_.cards, {}, [](const CardHealth& card) { return card.device.selector; });
    std::ranges::copy(store_.findings(), std::back_inserter(node_.findings));
    if (!request_.to_clear.empty() && !store_.is_shared())
      node_.findings.push_back({Health::cannot_tell, "--clear was not stored", Remedy::wait});
    node_.seconds = model::round_to_digits(stopwatch_.seconds(), 3);
  }

  Workers& workers_;
  const HealthRequest& request_;
  const model::Options& options_;
  os::Stopwatch stopwatch_;
  os::Stopwatch since_reading_;
  HealthStore store_;
  NodeHealth before_;  ///< the state when this check began
  NodeHealth node_{model::clean_line(os::host_name()), os::utc_now()};
  model::Survey survey_;
  NodeCards cards_{options_};
  std::map<os::Path, os::Lock> locks_;
  std::optional<HealthTransfers> transfers_;
  bool is_time_up_ = false;
};

}  // namespace

NodeHealth check_node(Workers& workers, const HealthRequest& request) { return NodeCheck(workers, request).run(); }

}  // namespace clgate::runner
