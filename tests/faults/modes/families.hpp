// The families of modes, one a source file.
#pragma once

#include "faults/layer/effects.hpp"

namespace clgate::faults {

Family host_pointer_faults();
Family stale_data_faults();
Family hang_faults();
Family leak_faults();
Family timestamps_faults();
Family rate_cliff_faults();
Family size_threshold_faults();
Family offsets_faults();
Family devices_faults();
Family exit_faults();
Family api_faults();
Family object_faults();
Family late_and_early_faults();
Family paired_stale_data_faults();
Family paired_size_faults();
Family rare_path_faults();
Family discrete_modes();
Family legal_modes();
Family broken_driver_modes();
Family identity_modes();
Family exit_modes();

}  // namespace clgate::faults
