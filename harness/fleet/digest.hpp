#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "fleet/merged.hpp"

namespace clgate::fleet {

/// What a merge remembers of every check, in a few words. Cards that have the same share it.
struct CheckDigest {
  const model::CheckInfo* info = nullptr;
  std::string reason;
  std::string signature;
  std::string call;
  model::Verdict verdict = model::Verdict::pass;
  model::Cause cause = model::Cause::none;
  model::Outcome outcome = model::Outcome::completed;
  bool external = false;
  bool overhead = false;
  std::uint64_t bytes = 0;  ///< 0 if nothing was measured
  std::string curve;        ///< of a rate that a fleet compares

  bool operator==(const CheckDigest&) const = default;
};

/// One such rate of one card, in GB/s.
struct FleetRate {
  const CheckDigest* check = nullptr;
  model::Sample fastest;
  bool is_host_bound = false;
};

class SharedDigests {
 public:
  const CheckDigest* digest_of(const model::CheckResult& check);

 private:
  struct Known {
    model::CheckInfo info;
    std::list<CheckDigest> digests;
  };

  std::unordered_map<std::string, Known> by_id_;
};

/// Which checks are kept whole.
struct Retention {
  bool everything = true;
  std::size_t red_checks = 0;  ///< otherwise: at most this many red ones a card
};

/// One card's results from any number of runs: a digest of each check, and those checks that are kept whole.
class CardDigest {
 public:
  explicit CardDigest(const model::DeviceResult& first);

  bool is_of(const model::DeviceResult& result) const;
  const model::DeviceResult& card() const { return card_; }
  const std::vector<FleetRate>& rates() const { return rates_; }

  /// Of two results of one check, the worse counts.
  void add(model::DeviceResult part, SharedDigests& shared, Retention retention);
  void thin(Retention retention);

  /// About as many bytes as the kept checks take in a results file.
  std::size_t weight() const { return weight_; }

  /// Brings back a dropped check, as far as its digest tells.
  void restore(const std::string& id);

  /// The card with the kept checks, and the count of the others.
  model::DeviceResult take(bool strict);

 private:
  void describe_card(model::DeviceResult& part);
  void add_passes(const model::DeviceResult& part, std::size_t new_checks);
  model::Unlisted unlisted(bool strict) const;

  model::DeviceResult card_;  ///< without checks
  std::vector<const CheckDigest*> digests_;
  std::vector<FleetRate> rates_;
  bool has_whole_part_ = false;                     ///< which makes up for what an earlier merge left out
  std::map<std::size_t, model::CheckResult> kept_;  ///< by the place of the digest
  std::size_t weight_ = 0;
};

}  // namespace clgate::fleet
