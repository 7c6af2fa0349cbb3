#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <type_traits>

namespace clgate::model {

/// An enumeration whose values count from 0 and are spelled, in files and messages, by `names_of(Enum{})`.
template <class Enum>
concept Named = std::is_enum_v<Enum> && requires(Enum value) {
  names_of(value);
};

template <Named Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <Named Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  const auto names = names_of(Enum{});
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

/// An enumeration with a table, `rows_of(Enum{})`, in which each row has a `value` and its `word` in an id.
template <class Enum>
concept Tabled = std::is_enum_v<Enum> && requires(Enum value) {
  rows_of(value);
};

template <Tabled Enum>
constexpr std::size_t place_in_table(Enum value) {
  const auto& rows = rows_of(value);
  for (std::size_t place = 0; place < rows.size(); ++place) {
    if (rows[place].value == value) return place;
  }
  throw std::logic_error("a value has no row in its table");
}

template <Tabled Enum>
constexpr auto row_of(Enum value) {
  return rows_of(value)[place_in_table(value)];
}

}  // namespace clgate::model
