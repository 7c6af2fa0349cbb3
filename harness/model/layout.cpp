#include "model/layout.hpp"

#include <algorithm>
#include <cstring>

namespace clgate::model {

Layout Layout::with_pitches(const Triple& box) const {
  Layout full = *this;
  if (full.row_pitch == 0) full.row_pitch = box[0];
  if (full.slice_pitch == 0) full.slice_pitch = full.row_pitch * box[1];
  return full;
}

std::size_t Layout::row_start(const Triple& box, std::size_t index) const {
  const Layout full = with_pitches(box);
  return (slice + index / box[1]) * full.slice_pitch + (row + index % box[1]) * full.row_pitch + offset;
}

void copy_box(ConstBytes source, const Layout& from, Bytes target, const Layout& to, const Triple& box) {
  for (std::size_t row = 0; row < box[1] * box[2]; ++row)
    std::memcpy(&target[to.row_start(box, row)], &source[from.row_start(box, row)], box[0]);
}

void tile(Bytes bytes, std::size_t period) {
  for (std::size_t done = period; done < bytes.size(); done *= 2)
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
}

}  // namespace clgate::model
