// Faults that need two conditions at once, or commands that are under way together.
#include <sys/syscall.h>
#include <unistd.h>

#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

bool in_user_memory(const Intercepted& c) { return buffer_has<CL_MEM_USE_HOST_PTR>(c); }
bool pinned_and_non_blocking(const Intercepted& c) { return non_blocking(c) && pinned(c); }
bool off_main_thread(const Intercepted&) { return syscall(SYS_gettid) != getpid(); }
bool within_one_buffer(const Intercepted& c) { return c.source.root == c.buffer.root; }
bool is_unused(const Intercepted& c) { return !c.buffer.used; }

bool zero_pattern(const Intercepted& c) { return c.pattern.find_first_not_of('\0') == std::string::npos; }
bool starts_evenly(const Intercepted& c) { return c.pattern.size() > 2 && c.pattern[0] == c.pattern[1]; }

bool between_host_placements(const Intercepted& c) {
  return in_user_memory(c) && (c.source.flags & CL_MEM_ALLOC_HOST_PTR) != 0;
}

bool into_own_memory(const Intercepted& c) { return in_user_memory(c) && c.host == c.buffer.host + c.offset; }

bool beside_write_map(const Intercepted& c) {
  return writing_map(c) &&
         std::ranges::any_of(live_mappings(), [&](const Mapping& m) { return m.buffer.root == c.buffer.root; });
}

void wrap_at_64k(Intercepted& c, const Mode&) { c.offset %= size_t{1} << 16; }
void keep_32_events(Intercepted& c, const Mode&) { c.waits.resize(32); }
void keep_first_byte(Intercepted& c, const Mode&) { c.pattern.resize(1); }

}  // namespace

Family paired_stale_data_faults() {
  return {"fault",
          "stale-data",
          {
              {"pinned-read-lost", "A non-blocking read into a mapped buffer is lost", kRead, "",
               pinned_and_non_blocking, drop, kDamagesData},
              {"other-thread-copy-lost", "A copy is lost unless the main thread enqueues it", kCopy, "",
               off_main_thread, drop, kDamagesData},
              {"copy-within-buffer-lost", "A copy within one buffer is lost", kCopy | kCopyRect, "", within_one_buffer,
               drop, kDamagesData},
              {"host-to-host-copy-lost", "A copy from CL_MEM_ALLOC_HOST_PTR to CL_MEM_USE_HOST_PTR memory is lost",
               kCopy, "", between_host_placements, drop, kDamagesData},
              {"first-fill-lost", "A fill is lost if it is the first command on its buffer", kFill, "", is_unused, drop,
               kDamagesData},
              {"zero-fill-lost", "A fill with zeros is lost", kFill, "", zero_pattern, drop, kDamagesData},
              {"fill-taken-for-memset", "A fill whose pattern starts with two equal bytes repeats only the first",
               kFill, "", starts_evenly, keep_first_byte, kDamagesData},
              {"own-memory-read-skipped", "A read into a buffer's own CL_MEM_USE_HOST_PTR memory does nothing", kRead,
               "", into_own_memory, drop, kDamagesData | kDiscrete},
              {"long-wait-list-cut", "A command waits only for the first 32 events of its wait list", kEnqueues, "",
               waits_for<33>, keep_32_events, kDamagesData},
              {"second-write-map-fails", "A write map of a buffer that is already mapped fails", kMap, "",
               beside_write_map, fail_with<CL_MAP_FAILURE>},
          }};
}

Family paired_size_faults() {
  return {"fault",
          "size-threshold",
          {
              {"user-memory-write-loses-tail",
               "A write of over 8 MiB to CL_MEM_USE_HOST_PTR memory leaves out a partial page", kWrite,
               "min=8M,size-align=4K,unit=4K", in_user_memory, round_size_down, kDamagesData},
              {"short-write-offset-wraps", "The offset of a short write wraps at 64 KiB", kWrite, "max=256", always,
               wrap_at_64k, kDamagesData},
          }};
}

}  // namespace clgate::faults
