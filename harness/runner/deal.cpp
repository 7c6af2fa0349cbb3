#include "runner/deal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <map>
#include <set>

namespace clgate::runner {
namespace {

/// In the time of an average untimed case, on PoCL as on a GPU: a timed one runs alone, and in several processes.
constexpr std::size_t kCostOfTimedCase = 16;

std::uint32_t checksum_of(std::string_view text) {
  boost::crc_32_type checksum;
  checksum.process_bytes(text.data(), text.size());
  return checksum.checksum();
}

/// What goes to one shard: a case, or all rates of a suite, which hold whole curves.
std::string_view hand_of(const model::CheckInfo& check) {
  return check.kind == model::Kind::rate ? model::suite_of(check.id) : check.id;
}

}  // namespace

std::size_t cost_of(const model::CheckInfo& check) {
  return check.per_host || model::is_own(check.id) ? kCostOfTimedCase : 1;
}

std::vector<model::CheckInfo> deal(const std::vector<model::CheckInfo>& checks, model::Shard& shard) {
  std::map<std::string_view, std::size_t> costs;
  std::string ids;
  for (const model::CheckInfo& check : checks) {
    costs[hand_of(check)] += cost_of(check);
    ids += check.id + '\n';
  }
  shard.plan = fmt::format("{:08x}", checksum_of(ids));

  // The dearest first. The checksum parts the large cases of a check, which lie at regular steps.
  std::vector<std::tuple<std::size_t, std::uint32_t, std::string_view>> hands;
  hands.reserve(costs.size());
  for (const auto& [hand, cost] : costs) hands.emplace_back(cost, checksum_of(hand), hand);
  std::ranges::sort(hands, std::greater());
  std::vector<std::size_t> loads(std::min<std::size_t>(shard.count, hands.size()));
  std::set<std::string_view> dealt;
  for (const auto& [cost, checksum, hand] : hands) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += cost;
    if (lightest - loads.begin() + 1 == shard.index) dealt.insert(hand);
  }
  std::vector<model::CheckInfo> part;
  std::ranges::copy_if(checks, std::back_inserter(part),
                       [&](const auto& check) { return dealt.contains(hand_of(check)); });
  return part;
}

}  // namespace clgate::runner
