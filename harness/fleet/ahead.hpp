#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <vector>

#include "os/files.hpp"
#include "os/signals.hpp"
#include "os/system.hpp"

namespace clgate::fleet {

/// Of files that are being read at once. In memory they take some eight times that.
inline constexpr std::uintmax_t kMostBytesAhead = std::uintmax_t{24} << 20;

inline std::uintmax_t size_of(const os::Path& file) {
  std::error_code unreadable;
  const std::uintmax_t size = file_size(file, unreadable);
  return unreadable ? 0 : size;
}

/// Does pieces of work on other cores, and hands their results to `take` in order. `size` gives the bytes that a piece
/// reads. Two pieces are always in flight, and more if they are small.
template <class Piece>
void work_ahead(const std::vector<Piece>& pieces, const auto& size, const auto& work, const auto& take) {
  const std::size_t most = std::clamp(os::usable_cores() + 1, 2, 6);
  std::deque<std::future<decltype(work(pieces.front()))>> pending;
  std::uintmax_t bytes = 0;
  std::size_t started = 0;
  for (const Piece& piece : pieces) {
    while (started < pieces.size() &&
           (pending.size() < 2 || (pending.size() < most && bytes + size(pieces[started]) <= kMostBytesAhead))) {
      bytes += size(pieces[started]);
      pending.push_back(std::async(std::launch::async, work, std::cref(pieces[started++])));
    }
    os::throw_if_stopped();
    take(piece, pending.front().get());
    pending.pop_front();
    bytes -= std::min(bytes, size(piece));
  }
}

}  // namespace clgate::fleet
