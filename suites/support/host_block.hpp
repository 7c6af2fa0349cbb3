#pragma once

// The application's side of a transfer: memory of each kind, at any alignment, between guard bytes.

#include <array>
#include <memory>
#include <optional>

#include "check/check.hpp"
#include "os/pages.hpp"

namespace clgate::suites {

/// `untouched` pages have never been used, and suit only a target. `read_only` suits only a source.
enum class HostKind { heap, stack, mapped, read_only, untouched };
constexpr auto names_of(HostKind) { return std::array{"Heap", "Stack", "Mapped", "ReadOnly", "Untouched"}; }

/// A local variable of the check, for a block of up to 128 KiB.
using StackSpace = std::array<std::byte, 144_KiB>;

struct HostPlace {
  HostKind kind = HostKind::heap;
  std::size_t misalignment = 0;  ///< from the start of a page
  Bytes stack = {};              ///< needed by HostKind::stack
};

class HostBlock {
 public:
  /// Zeros, which no pattern holds.
  HostBlock(std::size_t size, const HostPlace& place);
  HostBlock(ConstBytes contents, const HostPlace& place);
  HostBlock(const HostBlock&) = delete;
  HostBlock& operator=(const HostBlock&) = delete;
  ~HostBlock();

  Bytes bytes() const { return bytes_; }

  /// The address for a command of this queue, which is drained before the memory goes.
  std::byte* lend_to(const cl::CommandQueue& queue);

  /// Overwrites both ends, as an application may once a write is done. Read-only memory stays as it is.
  void reuse() const;

  testing::AssertionResult guards_hold() const;

 private:
  void allocate(std::size_t size, const HostPlace& place);
  std::array<Bytes, 2> guards() const;

  HostKind kind_;
  std::shared_ptr<std::byte> heap_;
  std::optional<os::Pages> pages_;
  std::optional<Mapping> mapped_;
  cl::CommandQueue borrower_;
  Bytes bytes_;
};

}  // namespace clgate::suites
