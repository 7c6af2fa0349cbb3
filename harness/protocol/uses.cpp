#include "protocol/uses.hpp"

#include <atomic>

namespace clgate::protocol {
namespace {

struct Noted {
  std::atomic<std::uint64_t> kinds;
  std::atomic<std::uint64_t> features;
};
std::array<Noted, model::kCommands.size()> noted;

const std::vector<std::string_view> kFeatures = sequence::features_of_commands();

constexpr std::uint64_t bit(std::size_t place) { return std::uint64_t{1} << place; }

}  // namespace

std::vector<std::string_view> Use::conditions() const {
  sequence::Features all;
  for (std::size_t place = 0; place < kFeatures.size(); ++place) {
    if ((features & bit(place)) != 0) all.insert(kFeatures[place]);
  }
  for (std::size_t place = 0; place < model::kObjectKinds.size(); ++place) {
    if ((kinds & bit(place)) != 0) sequence::add_features_of(model::kObjectKinds.at(place).value, all);
  }
  return {all.begin(), all.end()};
}

std::vector<std::string> Use::cells() const {
  std::vector<std::string> names;
  for (std::size_t place = 0; place < model::kObjectKinds.size(); ++place) {
    const model::ObjectKind kind = model::kObjectKinds.at(place).value;
    if ((kinds & bit(place)) != 0 && takes(kind, row().value)) names.push_back(cell_name(kind, row().value));
  }
  return names;
}

void note_use(model::Command command, std::initializer_list<model::ObjectKind> kinds,
              const sequence::Features& features) {
  Noted& use = noted.at(place_in_table(command));
  for (const model::ObjectKind kind : kinds) use.kinds.fetch_or(bit(place_in_table(kind)), std::memory_order_relaxed);
  for (std::size_t place = 0; place < kFeatures.size(); ++place) {
    if (features.contains(kFeatures[place])) use.features.fetch_or(bit(place), std::memory_order_relaxed);
  }
}

std::vector<Use> take_uses() {
  std::vector<Use> uses;
  for (std::size_t place = 0; place < noted.size(); ++place) {
    const Use use{place, noted.at(place).kinds.exchange(0), noted.at(place).features.exchange(0)};
    if (use.kinds != 0) uses.push_back(use);
  }
  return uses;
}

}  // namespace clgate::protocol
