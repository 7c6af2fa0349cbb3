// Faults that depend on where the application's memory lies.
#include <fstream>
#include <sstream>

#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

// The line of /proc/self/maps that holds the host pointer.
std::string region_of(const Intercepted& c) {
  const auto address = reinterpret_cast<uintptr_t>(c.host);
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    size_t dash = 0;
    const uintptr_t begin = std::stoul(line, &dash, 16);
    if (begin <= address && address < std::stoul(line.substr(dash + 1), nullptr, 16)) return line;
  }
  return {};
}

bool read_only(const Intercepted& c) { return region_of(c).find(" r-") != std::string::npos; }
bool on_stack(const Intercepted& c) { return region_of(c).ends_with("[stack]"); }

void clobber_before(Intercepted& c) {
  const size_t excess = reinterpret_cast<uintptr_t>(c.host) % 4;
  std::memset(static_cast<char*>(c.host) - excess, 0, excess);
}

void clobber_after(Intercepted& c) {
  char* end = static_cast<char*>(c.host) + c.size;
  std::memset(end, 0, (4 - reinterpret_cast<uintptr_t>(end) % 4) % 4);
}

void align_down(Intercepted& c, const Mode&) {
  c.host = static_cast<char*>(c.host) - reinterpret_cast<uintptr_t>(c.host) % 4;
}

void lose_last_byte(Intercepted& c, const Mode&) { --c.size; }

}  // namespace

Family host_pointer_faults() {
  return {
      "fault",
      "host-pointer",
      {
          {"read-clobbers-before",
           "A read zeroes the bytes between an unaligned target and the word boundary before it", kRead, "align=4",
           blocking, [](Intercepted& c, const Mode&) { on_success(c, clobber_before); }, kDamagesData},
          {"read-clobbers-after", "A read of an odd length zeroes the rest of the target's last word", kRead,
           "size-align=4", blocking, [](Intercepted& c, const Mode&) { on_success(c, clobber_after); }, kDamagesData},
          {"write-aligns-source", "A write rounds an unaligned source down to a word boundary", kWrite, "align=4",
           always, align_down, kDamagesData},
          {"unaligned-read-loses-tail", "A large read to an unaligned target leaves out the last partial page", kRead,
           "align=16,min=64K,size-align=4K,unit=4K", always, round_size_down, kDamagesData},
          {"read-only-source-refused", "A write from read-only memory fails", kWrite, "", read_only,
           fail_with<CL_OUT_OF_RESOURCES>},
          {"stack-target-short", "A read into the stack leaves out the last byte", kRead, "min=2", on_stack,
           lose_last_byte},
          {"pinned-source-short", "A write from a mapped buffer leaves out the last byte", kWrite, "min=2", pinned,
           lose_last_byte},
          {"unaligned-host-memory-refused", "CL_MEM_USE_HOST_PTR fails unless the memory starts on a page", kCreate,
           "align=4K", buffer_has<CL_MEM_USE_HOST_PTR>, fail_with<CL_INVALID_HOST_PTR>},
      }};
}

}  // namespace clgate::faults
