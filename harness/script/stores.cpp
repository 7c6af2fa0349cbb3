#include "script/stores.hpp"

#include <algorithm>
#include <cstring>

#include "model/pattern.hpp"

namespace clgate::script {
namespace {

using model::ConstBytes;

constexpr std::size_t kShortestConstant = 8;
constexpr std::size_t kLongestLiteral = 64;
constexpr std::size_t kMostStores = 2048;

Term moved(Term place, std::size_t offset) {
  place.number += offset;
  return place;
}

/// The one step that writes the start of `bytes`, and how many it writes; 0 if they follow no formula.
std::pair<Step, std::size_t> formula_for(const Term& place, ConstBytes bytes) {
  const auto same = static_cast<std::size_t>(
      std::ranges::find_if(bytes, [&](std::byte byte) { return byte != bytes.front(); }) - bytes.begin());
  if (same >= kShortestConstant) {
    const auto value = std::to_integer<unsigned>(bytes.front());
    return {{0, Role::store, "memset", {place, number(value, fmt::format("{:#x}", value)), number(same)}}, same};
  }
  const auto [pattern, position, size] = model::recognize(bytes);
  const Term stream = number(pattern.stream, fmt::format("{:#x}", pattern.stream));
  return {{0, Role::store, "fill", {place, number(size), stream, number(pattern.round), number(position)}}, size};
}

}  // namespace

std::vector<Step> stores_for(const Term& place, ConstBytes before, ConstBytes now) {
  std::vector<Step> steps;
  if (now.empty() || std::memcmp(before.data(), now.data(), now.size()) == 0) return steps;
  std::size_t done = 0;
  for (std::size_t at = 0; at < now.size(); ++at) {
    if (before[at] == now[at]) continue;
    if (steps.size() > kMostStores)
      return {{0, Role::store, "memcpy", {place}, "", {}, false, "its data is too irregular to be written down"}};
    auto [step, size] = formula_for(moved(place, at), now.subspan(at));
    // The first byte of a pattern may have been there before, by chance.
    if (at > done && step.function == "fill") {
      if (auto [earlier, longer] = formula_for(moved(place, at - 1), now.subspan(at - 1)); longer > std::max(size, 1UL))
        std::tie(step, size, at) = std::tuple(earlier, longer, at - 1);
    }
    if (size > 0) {
      steps.push_back(step);
    } else {
      const bool goes_on = at == done && !steps.empty() && steps.back().function == "memcpy" &&
                           steps.back().arguments[2].number < kLongestLiteral;
      if (!goes_on) steps.push_back({0, Role::store, "memcpy", {moved(place, at), array_of({}), number(0)}});
      steps.back().arguments[1].parts.push_back(array_of(now.subspan(at, size = 1)).parts.front());
      ++steps.back().arguments[2].number;
    }
    done = at + size;
    at = done - 1;
  }
  return steps;
}

bool writes_pattern_with(const Step& store, ConstBytes bytes) {
  if (store.function != "fill") return false;
  const auto word = [&](std::size_t index) { return static_cast<std::uint32_t>(store.arguments[index].number); };
  std::vector<std::byte> data(store.arguments[1].number);
  model::Pattern{word(2), word(3)}.write(data, word(4));
  return ::memmem(data.data(), data.size(), bytes.data(), bytes.size()) != nullptr;
}

}  // namespace clgate::script
