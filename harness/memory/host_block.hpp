#pragma once

// The application's side of a transfer: memory of each kind, at any alignment, between guard bytes.

#include <array>
#include <memory>
#include <optional>

#include "memory/mapping.hpp"
#include "os/pages.hpp"

namespace clgate::memory {

/// A local variable of the check, for a block of up to 128 KiB.
using StackSpace = std::array<std::byte, 144_KiB>;

struct HostPlace {
  HostMemory kind = HostMemory::heap;
  std::size_t misalignment = 0;  ///< from the start of a page
  Bytes stack = {};              ///< needed by HostMemory::stack
};

class HostBlock {
 public:
  /// It holds zeros, which no pattern does.
  explicit HostBlock(std::size_t size, const HostPlace& place = {});

  /// It holds what a region of the object must hold, with zeros in any padding.
  HostBlock(const Object& object, const Region& region, const HostPlace& place = {}, const Layout& layout = {});

  HostBlock(std::size_t size, Pattern contents, const HostPlace& place = {});

  Bytes bytes() const { return bytes_; }

  /// The address for a command of this queue, which is drained before the memory goes.
  std::byte* lend_to(const cl::CommandQueue& queue);

  /// Overwrites both ends, as an application may once a write is done. Read-only memory stays as it is.
  void reuse() const;

  Assertion guards_hold() const;

 private:
  HostBlock(std::size_t size, const HostPlace& place, const std::function<void(Bytes)>& fill);
  std::array<Bytes, 2> guards() const;

  HostMemory kind_;
  std::shared_ptr<std::byte> heap_;
  std::optional<os::Pages> pages_;
  std::optional<Mapping> mapped_;
  std::shared_ptr<void> recorded_;
  Drained borrower_{cl::CommandQueue()};
  Bytes bytes_;
};

}  // namespace clgate::memory
