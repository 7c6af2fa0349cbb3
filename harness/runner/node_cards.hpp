#pragma once

// Which cards a node has: those of the bus, those that earlier checks knew, and those that a driver offers.

#include <list>
#include <string>
#include <vector>

#include "model/health.hpp"
#include "model/options.hpp"
#include "runner/discovery.hpp"

namespace clgate::runner {

/// A card, and what this check has found. Its latched errors are in the store.
struct NodeCard : model::CardHealth {
  std::vector<model::DeviceInfo> offers;  ///< its OpenCL devices
  std::optional<model::BusCard> on_bus;
  bool has_stored_error = false;
  int readings_with_sign = 0;  ///< the latest in a row that showed it in use or slowed
  bool is_cleared = false;
  bool is_judged = false;     ///< it was looked for in vain, or was tested to the end
  bool is_forgotten = false;  ///< it has moved, or was missing and has been cleared

  bool is_in_use() const { return state && state->is_in_use(); }
  bool is_cpu() const { return device.type == model::DeviceType::cpu; }
};

class NodeCards {
 public:
  explicit NodeCards(const model::Options& options) : options_(options) {}

  void take_survey(const model::Survey& survey, const model::NodeHealth& stored);
  void take_errors(const model::NodeHealth& stored);
  void take_discovery(Discovery discovery);

  /// Gives a finding to each card that no driver offers, and returns those that belong to no card.
  std::vector<model::HealthFinding> judge_presence();

  /// Whether its state is worth reading before any driver has been asked.
  bool may_be_meant(const NodeCard& card) const;

  /// Whether the node's health rests on the card.
  bool is_meant(const NodeCard& card) const;
  bool is_named(const NodeCard& card, const std::vector<std::string>& selectors) const;

  NodeCard& at(const model::DeviceInfo& device);
  const std::vector<model::DeviceInfo>& devices() const { return discovery_.devices; }
  auto begin() { return cards_.begin(); }
  auto end() { return cards_.end(); }

 private:
  bool has_offered_twin(const NodeCard& card) const;

  const model::Options& options_;
  bool is_confined_ = false;
  Discovery discovery_;
  std::list<NodeCard> cards_;
};

}  // namespace clgate::runner
