#include "check/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

namespace clgate::check {
namespace {

/// By suite, file and line, so that the order does not depend on the linker.
auto& families() {
  static std::map<std::tuple<std::string_view, std::string_view, int>, Family> enrolled;
  return enrolled;
}

void keep_one_in_quick(std::vector<Case>& cases) {
  const auto first = std::ranges::min_element(cases, {}, [](const Case& one) { return one.label.profile; });
  if (first != cases.end() && first->label.profile == Profile::standard) first->label.profile = Profile::quick;
}

model::CheckInfo info_of(const Family& family, const std::string& family_id, const Case& one) {
  const CaseLabel& label = one.label;
  const bool is_timed = family.details.timed || family.kind == model::Kind::rate;
  const std::string name = label.name();
  return {
      .id = name.empty() ? family_id : fmt::format("{}/{}", family_id, name),
      .kind = family.kind,
      .profile = label.profile,
      .purpose = family.purpose,
      .rule = family.details.rule,
      .per_host = is_timed,
      .needs_peer = family.details.needs_peer,
      .exhausts_memory = family.details.exhausts_memory,
      .runs_alone = family.details.runs_alone || family.details.exhausts_memory || family.kind == model::Kind::limit,
      .runs_first = family.details.runs_first,
      .bytes = is_timed ? one.bytes : 0};
}

}  // namespace

bool enrol(const Family& family) noexcept {
  return families().try_emplace({family.suite, family.file, family.line}, family).second;
}

std::vector<Entry> catalogue(const std::function<bool(const std::string&)>& wanted) {
  std::vector<Entry> entries;
  std::set<std::string> ids;
  for (const auto& [place, family] : families()) {
    const std::string family_id = fmt::format("{}.{}", family.suite, family.name);
    if (!wanted(family_id)) continue;
    std::vector<Case> cases = family.cases();
    keep_one_in_quick(cases);
    for (Case& one : cases) {
      entries.push_back({info_of(family, family_id, one), &family, std::move(one.body)});
      const std::string& id = entries.back().info.id;
      if (!ids.insert(id).second) throw std::logic_error("two checks have the id " + id);
    }
  }
  return entries;
}

}  // namespace clgate::check
