#pragma once

// Choosing the cases of `standard` from a product that is too large for it.

#include <array>
#include <cstddef>

#include "check/check.hpp"

namespace clgate::suites {

/// The placements that a driver may keep in different memory. The other two differ only in their first contents.
inline constexpr std::array kMainPlacements{Placement::device, Placement::alloc_host, Placement::use_host};

/// Standard for one case in `period`: those whose values, as numbers, add up to a multiple of it. If one axis has
/// `period` values, every combination of the other axes is in `standard` once, which is more than all pairs.
Profile one_in(std::size_t period, auto... values) {
  return (static_cast<std::size_t>(values) + ...) % period == 0 ? Profile::standard : Profile::deep;
}

/// A number that is not a size, as a word of an id.
struct Numbered {
  Numbered(const char* prefix, std::size_t number) : name(fmt::format("{}{}", prefix, number)), value(number) {}

  std::string name;
  std::size_t value;
};

inline std::vector<Numbered> numbered(const char* prefix, std::initializer_list<std::size_t> numbers) {
  std::vector<Numbered> axis;
  axis.reserve(numbers.size());
  for (const std::size_t number : numbers) axis.emplace_back(prefix, number);
  return axis;
}

}  // namespace clgate::suites
