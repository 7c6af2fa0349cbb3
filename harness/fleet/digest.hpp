#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "fleet/merged.hpp"

namespace clgate::fleet {

/// What a merge remembers of every check, in a few words.
struct CheckDigest {
  const model::CheckInfo* info = nullptr;
  const std::string* cause = nullptr;
  const std::string* signature = nullptr;
  const std::string* call = nullptr;
  model::Verdict verdict = model::Verdict::pass;
  model::Outcome outcome = model::Outcome::completed;
  bool external = false;
  bool overhead = false;
  std::uint64_t bytes = 0;  ///< 0 if nothing was measured
  double rate = 0;          ///< in GB/s; 0 if it is not one that a fleet compares
};

/// Holds once the text that all cards have in common. Digests point into it.
class SharedTexts {
 public:
  CheckDigest digest_of(const model::CheckResult& check);

 private:
  std::unordered_map<std::string, model::CheckInfo> checks_;
  std::set<std::string> texts_;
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
  const std::vector<CheckDigest>& digests() const { return digests_; }

  /// Of two results of one check, the worse counts.
  void add(model::DeviceResult part, SharedTexts& texts, Retention retention);
  void thin(Retention retention);

  /// About as many bytes as the kept checks take in a results file.
  std::size_t weight() const { return weight_; }

  /// Brings back a dropped check, as far as its digest tells.
  void restore(const std::string& id);

  CardTotals totals(bool strict) const;

  /// The card with the kept checks.
  model::DeviceResult take();

 private:
  model::DeviceResult card_;  ///< without checks
  std::vector<CheckDigest> digests_;
  std::map<std::size_t, model::CheckResult> kept_;  ///< by the place of the digest
  std::size_t weight_ = 0;
};

/// Appends those of `more` that `into` did not have.
template <class T>
void unite(std::vector<T>& into, const std::vector<T>& more) {
  const std::vector<T> before = into;
  for (const T& item : more) {
    if (std::find(before.begin(), before.end(), item) == before.end()) into.push_back(item);
  }
}

}  // namespace clgate::fleet
