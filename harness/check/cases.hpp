#pragma once

// The parameters of a check. Each case has a name, which is part of its id, and the smallest profile that runs it.

#include <cstddef>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "model/check.hpp"
#include "model/names.hpp"
#include "model/text.hpp"

namespace clgate::check {

using model::Profile;

constexpr std::size_t operator""_KiB(unsigned long long count) { return count << 10; }
constexpr std::size_t operator""_MiB(unsigned long long count) { return count << 20; }
constexpr std::size_t operator""_GiB(unsigned long long count) { return count << 30; }

/// `first`, twice that, and so on up to `last`.
std::vector<std::size_t> doubling(std::size_t first, std::size_t last);

/// A value's word in an id: a size ("64MiB", "4097B"), an enumeration, or anything with a `name` member.
/// An empty word is left out, which is how a parameter added later keeps the ids of its default.
template <class T>
std::string word_for(const T& value) {
  if constexpr (model::Tabled<T>) {
    return row_of(value).word;
  } else if constexpr (model::Named<T>) {
    return std::string(model::name_of(value));
  } else if constexpr (std::is_same_v<T, std::size_t>) {
    return model::format_bytes(value, "");
  } else {
    return std::string(value.name);
  }
}

/// A number that is not a size, as a word of an id.
struct Numbered {
  std::string name;
  std::size_t value;
};

/// "At0", "At4" and so on, as an axis.
std::vector<Numbered> numbered(const char* prefix, std::initializer_list<std::size_t> numbers);

/// A value as a number: its place in its table or its list, or else itself.
template <class T>
std::size_t rank_of(const T& value) {
  if constexpr (model::Tabled<T>) {
    return place_in_table(value);
  } else if constexpr (std::is_class_v<T>) {
    return value.rank();
  } else {
    return static_cast<std::size_t>(value);
  }
}

/// Standard for one case in `period`, and else deep: for those whose ranks add up to a multiple of it. If one axis has
/// `period` values, every combination of the other axes is in `standard` once, which is more than all pairs.
Profile one_in(std::size_t period, const auto&... values) {
  return (rank_of(values) + ...) % period == 0 ? Profile::standard : Profile::deep;
}

/// The word of each axis in the id of a case.
using Words = std::vector<std::string>;

/// Words that meet in a case, each after the index of its axis. Each word also meets itself.
using WordPairs = std::set<std::tuple<std::size_t, std::string, std::size_t, std::string>>;

/// Adds the pairs of the case to `covered` if at least `wanted` of them are new, and says whether it did.
bool cover(const Words& words, std::size_t wanted, WordPairs& covered);

template <class... Values>
struct Cases {
  using Param = std::tuple<Values...>;

  struct Case {
    Words words() const {
      return std::apply([](const Values&... values) { return Words{word_for(values)...}; }, param);
    }

    Param param;
    Profile profile = Profile::standard;
  };

  /// Only the combinations that `wanted(values...)` accepts.
  Cases where(auto wanted) && {
    std::erase_if(list, [&](const Case& one) { return !std::apply(wanted, one.param); });
    return std::move(*this);
  }

  /// Puts a subset in `standard` in which every two words of different axes meet, and the rest in `deep`.
  Cases pairwise() && {
    WordPairs covered;
    for (Case& one : list) one.profile = Profile::deep;
    // What a case would add only ever falls, so one pass for each count, from the highest down, is a greedy choice.
    for (std::size_t wanted = sizeof...(Values) * (sizeof...(Values) + 1) / 2; wanted > 0; --wanted) {
      for (Case& one : list) {
        if (cover(one.words(), wanted, covered)) one.profile = Profile::standard;
      }
    }
    return std::move(*this);
  }

  /// Each case in the profile that `choose(values...)` gives.
  Cases profiles(auto choose) && {
    for (Case& one : list) one.profile = std::apply(choose, one.param);
    return std::move(*this);
  }

  /// One case of each `period` in `standard`, by the ranks of all its values.
  Cases one_in(std::size_t period) && {
    return std::move(*this).profiles([period](const auto&... values) { return check::one_in(period, values...); });
  }

  Cases all_in(Profile profile) && {
    return std::move(*this).profiles([profile](const auto&...) { return profile; });
  }

  /// Adds cases of the same types, such as a few large sizes to a product of small ones.
  Cases plus(const Cases& more) && {
    list.insert(list.end(), more.list.begin(), more.list.end());
    return std::move(*this);
  }

  std::vector<Case> list;
};

/// Every combination of the axes (arrays or vectors), the last changing fastest, all in `standard`. With no axis, one
/// case with no name. If a check has no case in `quick`, its first standard case is put there.
template <class... Axes>
Cases<typename Axes::value_type...> combine(const Axes&... axes) {
  Cases<typename Axes::value_type...> cases;
  const std::size_t count = (std::size_t{1} * ... * axes.size());
  for (std::size_t index = 0; index < count; ++index) {
    std::size_t stride = count;
    [[maybe_unused]] const auto pick = [&](const auto& axis) {
      return axis[index / (stride /= axis.size()) % axis.size()];
    };
    cases.list.push_back({{pick(axes)...}});
  }
  return cases;
}

/// Every value of an enumeration, as an axis.
template <class Enum>
std::vector<Enum> every() {
  std::vector<Enum> values;
  if constexpr (model::Tabled<Enum>) {
    for (const auto& row : rows_of(Enum{})) values.push_back(row.value);
  } else {
    while (values.size() < names_of(Enum{}).size()) values.push_back(static_cast<Enum>(values.size()));
  }
  return values;
}

}  // namespace clgate::check
