#include "check/cases.hpp"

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

bool cover(const Words& words, std::size_t wanted, WordPairs& covered) {
  WordPairs pairs;
  for (std::size_t second = 0; second < words.size(); ++second) {
    for (std::size_t first = 0; first <= second; ++first) pairs.emplace(first, words[first], second, words[second]);
  }
  std::erase_if(pairs, [&](const auto& pair) { return covered.contains(pair); });
  if (pairs.size() < wanted) return false;
  covered.merge(pairs);
  return true;
}

}  // namespace clgate::check
