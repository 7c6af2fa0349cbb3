#include "faults/modes/families.hpp"

namespace clgate::faults {

std::vector<Family> catalogue() {
  return {host_pointer_faults(),   stale_data_faults(), hang_faults(),
          leak_faults(),           timestamps_faults(), rate_cliff_faults(),
          size_threshold_faults(), offsets_faults(),    devices_faults(),
          exit_faults(),           api_faults(),        object_faults(),
          late_and_early_faults(), rare_path_faults(),  paired_stale_data_faults(),
          paired_size_faults(),    discrete_modes(),    legal_modes(),
          broken_driver_modes(),   identity_modes(),    exit_modes()};
}

}  // namespace clgate::faults
