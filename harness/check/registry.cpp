#include "check/registry.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

namespace clgate::check {
namespace {

/// They are sorted by suite, file and line, so that their order does not depend on the linker.
auto& families() {
  static std::map<std::tuple<std::string_view, std::string_view, int>, Family> enrolled;
  return enrolled;
}

}  // namespace

bool enrol(const Family& family) noexcept {
  return families().try_emplace({model::suite_of(family.id), family.file, family.line}, family).second;
}

model::CheckInfo info_of_case(model::CheckInfo shared, Words words, Profile profile, std::size_t bytes) {
  std::erase(words, "");
  if (!words.empty()) shared.id += '/' + model::join(words, "_");
  shared.profile = profile;
  shared.per_host |= shared.kind == model::Kind::rate;
  shared.runs_alone |= shared.exhausts_memory || shared.kind == model::Kind::limit;
  shared.bytes = shared.per_host ? bytes : 0;
  return shared;
}

std::vector<Entry> catalogue(const std::function<bool(const std::string&)>& wanted) {
  std::vector<Entry> entries;
  std::set<std::string> ids;
  for (const auto& [place, family] : families()) {
    if (!wanted(family.id)) continue;
    std::vector<Entry> cases = family.cases();
    const auto first = std::ranges::min_element(cases, {}, [](const Entry& one) { return one.info.profile; });
    if (first != cases.end() && first->info.profile == Profile::standard) first->info.profile = Profile::quick;
    for (Entry& entry : cases) {
      if (!ids.insert(entry.info.id).second) throw std::logic_error("two checks have the id " + entry.info.id);
      entries.emplace_back(std::move(entry)).family = &family;
    }
  }
  return entries;
}

}  // namespace clgate::check
