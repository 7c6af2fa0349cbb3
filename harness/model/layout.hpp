#pragma once

// Where bytes lie in linear memory: a range, or a box of rows and slices.

#include <array>
#include <cstddef>

#include "model/memory.hpp"

namespace clgate::model {

struct Range {
  std::size_t end() const { return offset + size; }

  std::size_t offset = 0;
  std::size_t size = 0;
};

/// An origin or a box, as OpenCL gives them: along a row, in rows, and in slices.
using Triple = std::array<std::size_t, 3>;

constexpr std::size_t volume(const Triple& box) { return box[0] * box[1] * box[2]; }

/// The origin and the pitches of a box, as the rectangular calls take them. A plain range has only an offset.
struct Layout {
  Triple origin() const { return {offset, row, slice}; }

  /// With the default pitches spelled out.
  Layout with_pitches(const Triple& box) const;

  /// The offset of a row of the box, counting through all its slices.
  std::size_t row_start(const Triple& box, std::size_t index) const;

  /// The offset just past the box's last byte.
  std::size_t end_of(const Triple& box) const { return row_start(box, box[1] * box[2] - 1) + box[0]; }

  /// The same, if its last slice is padded like the others.
  std::size_t extent(const Triple& box) const { return row_start(box, box[1] * box[2]); }

  bool operator==(const Layout&) const = default;

  std::size_t offset = 0;
  std::size_t row = 0;
  std::size_t slice = 0;
  std::size_t row_pitch = 0;  ///< 0 is OpenCL's default, as for the next
  std::size_t slice_pitch = 0;
};

void copy_box(ConstBytes source, const Layout& from, Bytes target, const Layout& to, const Triple& box);

/// Repeats the first `period` bytes over the rest.
void tile(Bytes bytes, std::size_t period);

}  // namespace clgate::model
