#include "report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::report {

std::vector<std::string> lines_of(std::string_view message) {
  constexpr std::ptrdiff_t kEachEnd = 30;
  std::vector<std::string> lines = model::split(message, "\r\n");
  if (const auto excess = std::ssize(lines) - 2 * kEachEnd; excess > 1) {
    lines.erase(lines.begin() + kEachEnd + 1, lines.end() - kEachEnd);
    lines[kEachEnd] = fmt::format("({} lines left out)", excess);
  }
  for (std::string& line : lines) line = clip(line, 1000);
  return lines;
}

std::string list_some(const std::vector<std::string>& names, std::size_t most) {
  std::string text;
  for (std::size_t index = 0; index < std::min(names.size(), most); ++index) {
    if (index > 0) text += ", ";
    text += clip(names[index], 200);
  }
  return names.size() > most ? fmt::format("{} and {} more", text, names.size() - most) : text;
}

std::string code_block(const std::string& text) {
  const std::string clean = model::clean_text(text);
  std::size_t longest = 2;
  std::size_t run = 0;
  for (const char letter : clean) {
    run = letter == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return fmt::format("{0}text\n{1}\n{0}\n\n", std::string(longest + 1, '`'), clean);
}

std::string figures_of(const model::CheckResult& check) {
  const auto& measurement = check.observation.measurement;
  if (!measurement || measurement->samples.empty()) return {};
  const auto show = [&](double value) { return model::format_value(value, measurement->unit); };
  const model::Sample sample = model::typical(*measurement);
  std::string text = show(sample.value);
  if (sample.event_value) text += ", by events " + show(*sample.event_value);
  if (check.judgement.comparison) text += ", baseline " + show(check.judgement.comparison->baseline);
  return text;
}

std::vector<std::string> shared_parameters(const Checks& checks) {
  const auto words_of = [](const model::CheckResult* check) {
    return model::split(model::case_of(check->info.id), "_");
  };
  std::vector<std::string> shared = words_of(checks.at(0));
  for (const model::CheckResult* check : checks) {
    const std::vector<std::string> words = words_of(check);
    std::erase_if(shared, [&](const std::string& word) { return std::ranges::find(words, word) == words.end(); });
  }
  return shared;
}

std::vector<std::string> families_of(const Checks& checks) {
  std::set<std::string_view> seen;
  std::vector<std::string> families;
  for (const model::CheckResult* check : checks) {
    if (const auto family = model::family_of(check->info.id); seen.insert(family).second) families.emplace_back(family);
  }
  return families;
}

}  // namespace clgate::report
