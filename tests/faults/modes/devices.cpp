// Buffers that do not follow their data from one device to another.
#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

bool written_elsewhere(const Intercepted& c, const Memory& memory) {
  return memory.written_on != nullptr && memory.written_on != device_of(c);
}

template <Ops FirstWriters>
bool must_move(const Intercepted& c, const Memory& memory) {
  return (memory.first_writer & FirstWriters) != 0 && written_elsewhere(c, memory);
}

template <Ops FirstWriters>
bool any_must_move(const Intercepted& c) {
  return std::ranges::any_of(memory_in(c), [&](const Memory& memory) { return must_move<FirstWriters>(c, memory); });
}

// The device works on a fresh allocation of its own.
template <Ops FirstWriters>
void leave_behind(Intercepted& c, const Mode&) {
  for (const Memory& memory : memory_in(c)) {
    if (must_move<FirstWriters>(c, memory)) wipe(c, memory.handle, 0, memory.size);
  }
}

void lose_contents(Intercepted& c, const Mode&) {
  for (const Memory& memory : c.others) wipe(c, memory.handle, 0, memory.size);
}

bool sibling_written_elsewhere(const Intercepted& c) {
  return on_sub_buffer(c) && written_elsewhere(c, memory_of(c.buffer.root));
}

}  // namespace

Family devices_faults() {
  constexpr Ops kUses = kEnqueues & ~kUnmap;
  return {"fault",
          "devices",
          {
              {"kernel-data-not-moved", "A buffer first written by a kernel does not follow to another device", kUses,
               "", any_must_move<kKernel>, leave_behind<kKernel>, kDamagesData},
              {"filled-data-not-moved", "A buffer first written by a fill or a copy does not follow to another device",
               kUses, "", any_must_move<kFill | kCopy>, leave_behind<kFill | kCopy>, kDamagesData},
              {"host-data-not-moved", "A buffer first written by the host does not follow to another device", kUses, "",
               any_must_move<kWrite | kUnmap>, leave_behind<kWrite | kUnmap>, kDamagesData},
              {"migrate-between-devices-loses", "A migration from another device loses the contents", kMigrate, "",
               any_must_move<kEnqueues>, lose_contents, kDamagesData},
              {"migrate-to-host-loses", "A migration to the host loses the contents", kMigrate, "",
               flagged<CL_MIGRATE_MEM_OBJECT_HOST>, lose_contents, kDamagesData},
              {"migrate-loses-tail", "A migration to a device moves whole pages only", kMigrate, "size-align=4K",
               [](const Intercepted& c) { return c.flags == 0; },
               [](Intercepted& c, const Mode&) { wipe(c, c.buffer.handle, c.size - c.size % 4096, c.size % 4096); },
               kDamagesData},
              {"sub-buffer-overwrites-sibling",
               "Writing a sub-buffer loses what another device wrote before it in the parent",
               kWrite | kFill | kCopy | kKernel, "", sibling_written_elsewhere,
               [](Intercepted& c, const Mode&) { wipe(c, c.buffer.root, 0, c.buffer.origin); }, kDamagesData},
          }};
}

}  // namespace clgate::faults
