#include "os/pages.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/error.hpp"
#include "os/process.hpp"

namespace clgate::os {

Pages::Pages(std::size_t size, int flags, int descriptor) : start_(nullptr, Unmap{size}) {
  void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, descriptor, 0);
  if (start == MAP_FAILED) throw_errno(fmt::format("cannot get {} bytes of host memory", size));
  start_.reset(static_cast<std::byte*>(start));
}

Pages::Pages(std::size_t size, State state)
    : Pages(size, MAP_PRIVATE | MAP_ANONYMOUS | (state == State::touched ? MAP_POPULATE : 0), -1) {}

Pages Pages::shared(int descriptor, std::size_t size) { return {size, MAP_SHARED, descriptor}; }

Pages Pages::of_file(std::span<const std::byte> contents) {
  const Descriptor file = memory_file({reinterpret_cast<const char*>(contents.data()), contents.size()});
  return {contents.size(), MAP_PRIVATE, file.number()};
}

void Pages::make_read_only() const {
  if (::mprotect(start_.get(), bytes().size(), PROT_READ) != 0) throw_errno("cannot make memory read-only");
}

void Pages::Unmap::operator()(std::byte* start) const { ::munmap(start, size); }

bool peek(const std::byte* address, std::span<std::byte> copy) {
  const Descriptor file = memory_file({});
  const auto size = static_cast<ssize_t>(copy.size());
  return ::syscall(SYS_write, file.number(), address, size) == size &&
         ::pread(file.number(), copy.data(), size, 0) == size;
}

}  // namespace clgate::os
