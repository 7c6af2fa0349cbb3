#include "support/host_block.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "support/calls.hpp"
#include "support/scratch.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kPage = 4_KiB;
constexpr std::size_t kGuard = 256;
constexpr std::byte kGuardValue{0xa4};  // even, so in no pattern

}  // namespace

HostBlock::HostBlock(std::size_t size, const HostPlace& place) : kind_(place.kind) {
  allocate(size, place);
  if (kind_ != HostKind::untouched) std::memset(bytes_.data(), 0, size);
}

HostBlock::HostBlock(ConstBytes contents, const HostPlace& place) : kind_(place.kind) {
  allocate(contents.size(), place);
  std::memcpy(bytes_.data(), contents.data(), contents.size());
  if (kind_ == HostKind::read_only) pages_->make_read_only();
}

HostBlock::~HostBlock() {
  if (borrower_() != nullptr) drain(borrower_);
}

void HostBlock::allocate(std::size_t size, const HostPlace& place) {
  const std::size_t needed = kGuard + kPage + place.misalignment + size + kGuard;
  std::byte* start = nullptr;
  switch (kind_) {
    case HostKind::heap: start = (heap_ = scratch_memory(needed)).get(); break;
    case HostKind::stack:
      if (place.stack.size() < needed) throw std::logic_error("the block does not fit its stack space");
      start = place.stack.data();
      break;
    case HostKind::mapped: start = mapped_.emplace(pinned_memory(session(), needed)).bytes().data(); break;
    case HostKind::read_only: start = pages_.emplace(needed).bytes().data(); break;
    case HostKind::untouched: start = pages_.emplace(needed, os::Pages::State::untouched).bytes().data(); break;
  }
  const std::size_t to_page = (kPage - reinterpret_cast<std::uintptr_t>(start + kGuard) % kPage) % kPage;
  bytes_ = {start + kGuard + to_page + place.misalignment, size};
  for (const Bytes guard : guards()) std::ranges::fill(guard, kGuardValue);
}

std::array<Bytes, 2> HostBlock::guards() const {
  return {Bytes{bytes_.data() - kGuard, kGuard}, Bytes{bytes_.data() + bytes_.size(), kGuard}};
}

std::byte* HostBlock::lend_to(const cl::CommandQueue& queue) {
  borrower_ = queue;
  return bytes_.data();
}

void HostBlock::reuse() const {
  if (kind_ == HostKind::read_only) return;
  const std::size_t count = std::min(bytes_.size(), kPage);
  std::memset(bytes_.last(count).data(), 0, count);
  std::memset(bytes_.data(), 0, count);
}

testing::AssertionResult HostBlock::guards_hold() const {
  for (const Bytes guard : guards()) {
    const auto damaged = [](std::byte value) { return value != kGuardValue; };
    const auto first = std::ranges::find_if(guard, damaged);
    if (first == guard.end()) continue;
    return violation("host bytes beyond the range changed",
                     fmt::format("{} bytes beyond the {} bytes of host memory changed, the first at offset {}",
                                 std::ranges::count_if(guard, damaged), bytes_.size(), &*first - bytes_.data()));
  }
  return testing::AssertionSuccess();
}

}  // namespace clgate::suites
