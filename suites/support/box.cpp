#include "support/box.hpp"

#include <algorithm>
#include <cstring>

namespace clgate::suites {

std::size_t Layout::offset_of_row(const Triple& region, std::size_t row, std::size_t slice) const {
  const std::size_t row_step = row_pitch == 0 ? region[0] : row_pitch;
  const std::size_t slice_step = slice_pitch == 0 ? row_step * region[1] : slice_pitch;
  return origin[0] + (origin[1] + row) * row_step + (origin[2] + slice) * slice_step;
}

std::size_t Layout::extent(const Triple& region) const { return offset_of_row(region, 0, region[2]); }

void copy_box(device::ConstBytes source, const Layout& from, device::Bytes target, const Layout& to,
              const Triple& region) {
  for (std::size_t slice = 0; slice < region[2]; ++slice) {
    for (std::size_t row = 0; row < region[1]; ++row) {
      std::memcpy(&target[to.offset_of_row(region, row, slice)], &source[from.offset_of_row(region, row, slice)],
                  region[0]);
    }
  }
}

void tile(device::Bytes target, device::ConstBytes pattern) {
  std::memcpy(target.data(), pattern.data(), pattern.size());
  for (std::size_t done = pattern.size(); done < target.size(); done *= 2) {
    std::memcpy(&target[done], target.data(), std::min(done, target.size() - done));
  }
}

}  // namespace clgate::suites
