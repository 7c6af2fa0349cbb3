#include "memory/host_block.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "memory/scratch.hpp"

namespace clgate::memory {
namespace {

constexpr std::size_t kPage = 4_KiB;
constexpr std::size_t kGuard = 256;
constexpr std::byte kGuardValue{0xa4};  // even, so in no pattern

}  // namespace

HostBlock::HostBlock(std::size_t size, const HostPlace& place)
    : HostBlock(size, place, [&](Bytes bytes) {
        if (place.kind != HostMemory::untouched) std::memset(bytes.data(), 0, size);
      }) {}

HostBlock::HostBlock(const Object& object, const Region& region, const HostPlace& place, const Layout& layout)
    : HostBlock(layout.extent(object.in_bytes(region.size)), place, [&](Bytes bytes) {
        if (layout != Layout{}) std::memset(bytes.data(), 0, bytes.size());
        object.copy_expected(region, bytes, layout);
      }) {}

HostBlock::HostBlock(std::size_t size, Pattern contents, const HostPlace& place)
    : HostBlock(size, place, [&](Bytes bytes) { contents.write(bytes); }) {}

HostBlock::HostBlock(std::size_t size, const HostPlace& place, const std::function<void(Bytes)>& fill)
    : kind_(place.kind) {
  const std::size_t needed = kGuard + kPage + place.misalignment + size + kGuard;
  std::byte* start = nullptr;
  switch (kind_) {
    case HostMemory::heap: start = (heap_ = scratch_memory(needed)).get(); break;
    case HostMemory::stack:
      if (place.stack.size() < needed) throw std::logic_error("the block does not fit its stack space");
      start = place.stack.data();
      break;
    case HostMemory::pinned: start = mapped_.emplace(pinned_memory(needed)).bytes().data(); break;
    case HostMemory::file:
    case HostMemory::read_only: start = pages_.emplace(needed).bytes().data(); break;
    case HostMemory::untouched: start = pages_.emplace(needed, os::Pages::State::untouched).bytes().data(); break;
  }
  const std::size_t to_page = (kPage - reinterpret_cast<std::uintptr_t>(start + kGuard) % kPage) % kPage;
  bytes_ = {start + kGuard + to_page + place.misalignment, size};
  for (const Bytes guard : guards()) std::ranges::fill(guard, kGuardValue);
  fill(bytes_);
  if (kind_ == HostMemory::file) {
    const auto offset = static_cast<std::size_t>(bytes_.data() - start);
    pages_ = os::Pages::of_file(pages_->bytes());
    bytes_ = pages_->bytes().subspan(offset, size);
  }
  const Bytes with_guards(bytes_.data() - kGuard, size + 2 * kGuard);
  recorded_ = device::note_host_memory(with_guards);
  if (!is_read_only(kind_)) return;
  pages_->make_read_only();
  device::note_read_only(with_guards);
}

std::array<Bytes, 2> HostBlock::guards() const {
  return {Bytes{bytes_.data() - kGuard, kGuard}, Bytes{bytes_.data() + bytes_.size(), kGuard}};
}

std::byte* HostBlock::lend_to(const cl::CommandQueue& queue) {
  borrower_.cl::CommandQueue::operator=(queue);
  return bytes_.data();
}

void HostBlock::reuse() const {
  if (is_read_only(kind_)) return;
  const std::size_t count = std::min(bytes_.size(), kPage);
  std::memset(bytes_.last(count).data(), 0, count);
  std::memset(bytes_.data(), 0, count);
}

Assertion HostBlock::guards_hold() const {
  for (const Bytes guard : guards()) {
    const auto damaged = [](std::byte value) { return value != kGuardValue; };
    const auto first = std::ranges::find_if(guard, damaged);
    if (first == guard.end()) continue;
    return {"host bytes beyond the range changed",
            fmt::format("{} bytes beyond the {} bytes of host memory changed, the first at offset {}",
                        std::ranges::count_if(guard, damaged), bytes_.size(), &*first - bytes_.data()),
            device::claim_bytes(&*first, {&kGuardValue, 1})};
  }
  return {};
}

}  // namespace clgate::memory
