#include "model/release_1_0.hpp"

#include <map>

#include "model/check.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::model {

void describe_from_id(std::string_view id, Measurement& measurement) {
  static const std::map<std::string_view, Operation> operations{
      {"Readback.LatencyHolds", Operation::read},
      {"Readback.RateHolds", Operation::read},
      {"Upload.LatencyHolds", Operation::write},
      {"Upload.RateHolds", Operation::write},
      {"MapCost.MapHolds", Operation::map},
      {"MapCost.UnmapHolds", Operation::unmap},
      {"Overlap.BothWaysRateHolds", Operation::both_ways},
      {"MultiDevice.MigrationRate", Operation::migrate},
      {"DeviceCopy.LatencyHolds", Operation::copy},
      {"DeviceCopy.RateHolds", Operation::copy},
      {"Fill.LatencyHolds", Operation::fill},
      {"Fill.RateHolds", Operation::fill},
      {"KernelMemory.Read", Operation::kernel_read},
      {"KernelMemory.Write", Operation::kernel_write},
      {"KernelMemory.Copy", Operation::kernel_copy},
      {"KernelMemory.Access", Operation::kernel_access},
      {"KernelMemory.PrivateArray", Operation::private_array}};
  const auto found = operations.find(family_of(id));
  if (found == operations.end()) return;
  const std::string_view name = case_of(id);
  measurement.curve = {found->second, from_name<HostSide>(name.substr(0, name.find('_')))};
  measurement.blocking = !name.ends_with("_NonBlocking");
  measurement.overhead = is_overhead(measurement, typical(measurement).value);
}

}  // namespace clgate::model
