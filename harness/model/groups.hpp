#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

namespace clgate::model {

/// A map that keeps its keys in the order in which they first came, which is the order of the run.
template <class Key, class Value>
class Groups {
 public:
  Value& operator[](const Key& key) {
    const auto [place, is_new] = index_.try_emplace(key, entries_.size());
    if (is_new) entries_.emplace_back(key, Value{});
    return entries_[place->second].second;
  }

  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  std::size_t size() const { return entries_.size(); }

 private:
  std::map<Key, std::size_t> index_;
  std::vector<std::pair<Key, Value>> entries_;
};

/// Appends those of `more` that `into` did not have.
template <class T>
void unite(std::vector<T>& into, const std::vector<T>& more) {
  const std::vector<T> before = into;
  for (const T& item : more) {
    if (std::find(before.begin(), before.end(), item) == before.end()) into.push_back(item);
  }
}

}  // namespace clgate::model
