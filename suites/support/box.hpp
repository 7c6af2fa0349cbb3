#pragma once

// The host's model of rectangular transfers and fills. Everything is in bytes.

#include <array>
#include <cstddef>

#include "device/pattern.hpp"

namespace clgate::suites {

using Triple = std::array<std::size_t, 3>;

/// Where a box lies in linear memory. A pitch of 0 is the default one, as in OpenCL.
struct Layout {
  std::size_t offset_of_row(const Triple& region, std::size_t row, std::size_t slice) const;

  /// The bytes of the whole slices that the box reaches into.
  std::size_t extent(const Triple& region) const;

  Triple origin = {};
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
};

void copy_box(device::ConstBytes source, const Layout& from, device::Bytes target, const Layout& to,
              const Triple& region);

/// Repeats `pattern` over `target`, whose size is a multiple of the pattern's.
void tile(device::Bytes target, device::ConstBytes pattern);

}  // namespace clgate::suites
