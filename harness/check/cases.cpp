#include "check/cases.hpp"

#include <algorithm>
#include <map>

namespace clgate::check {

std::vector<std::size_t> doubling(std::size_t first, std::size_t last) {
  std::vector<std::size_t> sizes;
  for (std::size_t size = first; size <= last; size *= 2) sizes.push_back(size);
  return sizes;
}

std::vector<Numbered> numbered(const char* prefix, std::initializer_list<std::size_t> numbers) {
  std::vector<Numbered> axis;
  axis.reserve(numbers.size());
  for (const std::size_t number : numbers) axis.push_back({prefix + std::to_string(number), number});
  return axis;
}

std::string CaseLabel::name() const {
  std::vector<std::string> spelled = words;
  std::erase(spelled, "");
  return model::join(spelled, "_");
}

void keep_pairs_in_standard(std::vector<CaseLabel>& labels) {
  // Words and pairs of words become numbers first, since the greedy choice below looks at each many times.
  std::map<std::pair<std::size_t, std::string>, std::size_t> word_numbers;
  std::vector<std::vector<std::size_t>> words(labels.size());
  for (std::size_t index = 0; index < labels.size(); ++index) {
    labels[index].profile = Profile::deep;
    for (const std::string& word : labels[index].words) {
      words[index].push_back(word_numbers.try_emplace({words[index].size(), word}, word_numbers.size()).first->second);
    }
  }
  std::vector<char> covered(word_numbers.size() * word_numbers.size());
  const auto each_pair = [&](std::size_t index, auto visit) {
    for (std::size_t first = 0; first < words[index].size(); ++first) {
      for (std::size_t second = first; second < words[index].size(); ++second) {
        visit(covered[words[index][first] * word_numbers.size() + words[index][second]]);
      }
    }
  };

  // A case's gain only ever falls, so one pass for each gain, from the highest down, makes the greedy choice.
  const std::size_t axes = words.empty() ? 0 : words.front().size();
  for (std::size_t wanted = axes * (axes + 1) / 2; wanted > 0; --wanted) {
    for (std::size_t index = 0; index < labels.size(); ++index) {
      std::size_t gain = 0;
      each_pair(index, [&](char is_covered) { gain += is_covered != 0 ? 0 : 1; });
      if (gain < wanted) continue;
      labels[index].profile = Profile::standard;
      each_pair(index, [](char& is_covered) { is_covered = 1; });
    }
  }
}

}  // namespace clgate::check
