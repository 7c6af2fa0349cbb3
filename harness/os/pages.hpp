#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace clgate::os {

/// Whole pages of memory, straight from the kernel.
class Pages {
 public:
  enum class State { touched, untouched };

  /// Private and zeroed. Untouched pages have no memory behind them until their first use.
  explicit Pages(std::size_t size, State state = State::touched);

  /// The start of a file, shared with every other process that maps it.
  static Pages shared(int descriptor, std::size_t size);

  /// A private mapping of a new file with these contents.
  static Pages of_file(std::span<const std::byte> contents);

  std::span<std::byte> bytes() const { return {start_.get(), start_.get_deleter().size}; }

  void make_read_only() const;

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::byte* start) const;
  };

  Pages(std::size_t size, int flags, int descriptor);

  std::unique_ptr<std::byte, Unmap> start_;
};

/// Copies from an address that may no longer be mapped. False, and no fault, if it is not.
bool peek(const std::byte* address, std::span<std::byte> copy);

}  // namespace clgate::os
