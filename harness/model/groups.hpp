#pragma once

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

}  // namespace clgate::model
