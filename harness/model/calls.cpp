#include "model/calls.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "model/check.hpp"
#include "model/text.hpp"

namespace clgate::model {
namespace {

/// By function, the words of the cases that call it; with no word, all do.
using CallsOfFamily = std::map<std::string, std::vector<std::string>>;

/// A line has a check, and then words of the forms "clFunction" and "clFunction=Word,Word".
const std::map<std::string, CallsOfFamily, std::less<>>& calls_by_family() {
  static const auto index = [] {
    const std::map<std::string_view, std::string_view> files{
#include "calls.inc"
    };
    std::map<std::string, CallsOfFamily, std::less<>> all;
    for (const std::string& line : split(files.at("calls"), "\n")) {
      if (line.starts_with('#')) continue;
      const std::vector<std::string> entries = split(line, " ");
      CallsOfFamily& calls = all[entries.front()];
      for (const std::string& entry : std::span(entries).subspan(1)) {
        const std::vector<std::string> words = split(entry, "=,");
        calls[words.front()] = {words.begin() + 1, words.end()};
      }
    }
    return all;
  }();
  return index;
}

bool has_one_of(const std::string& id, const std::vector<std::string>& words) {
  const std::vector<std::string> own = split(case_of(id), "_");
  return words.empty() || std::ranges::find_first_of(own, words) != own.end();
}

}  // namespace

bool may_call(const std::string& id, std::string_view filter) {
  const auto family = calls_by_family().find(family_of(id));
  return family == calls_by_family().end() || std::ranges::any_of(family->second, [&](const auto& call) {
           return matches_filter(filter, call.first) && has_one_of(id, call.second);
         });
}

bool is_known_to_call(const std::string& id, const std::string& function) {
  const auto family = calls_by_family().find(family_of(id));
  return family != calls_by_family().end() && family->second.contains(function) &&
         has_one_of(id, family->second.at(function));
}

bool is_ever_called(const std::string& glob) {
  return std::ranges::any_of(calls_by_family(), [&](const auto& family) {
    return std::ranges::any_of(family.second, [&](const auto& call) { return matches_glob(glob, call.first); });
  });
}

}  // namespace clgate::model
