// Calls that never return.
#include "faults/modes/families.hpp"

namespace clgate::faults {

Family hang_faults() {
  return {"fault",
          "hang",
          {
              {"map-hangs-on-wait-list", "A map with several events in its wait list never returns", kMap, "",
               waits_for<2>, hang},
              {"unmap-hangs-on-wait-list", "An unmap with a wait list never returns", kUnmap, "", waits_for<1>, hang},
              {"sub-buffer-map-hangs", "A map of a sub-buffer never returns", kMap, "", on_sub_buffer, hang},
              {"migrate-to-host-hangs", "A migration to the host never returns", kMigrate, "",
               flagged<CL_MIGRATE_MEM_OBJECT_HOST>, hang},
          }};
}

}  // namespace clgate::faults
