#include "model/old_results.hpp"

#include <map>

#include "model/check.hpp"
#include "model/failure.hpp"
#include "model/host_class.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::model {
namespace {

std::string call_named_in(const std::string& signature) {
  for (const std::string& word : split(signature, " ")) {
    if (matches_glob("cl[A-Z]*", word)) return word;
  }
  return "";
}

Symptom symptom_in(const Observation& failure) {
  const std::string& signature = failure.signature;
  if (signature == kNotRefused || signature.starts_with(kRefusedWith)) return Symptom::wrong_refusal;
  if (failure.outcome != Outcome::broken) return failure.call.empty() ? Symptom::none : Symptom::failed_call;
  const bool has_place = !failure.call.empty() || signature.ends_with(" outside any OpenCL call") ||
                         signature.ends_with(" at process exit");
  if (!has_place) return Symptom::none;  // a fault of the harness
  return signature.starts_with("hang ") ? Symptom::hang : Symptom::crash;
}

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

void describe_from_text(Observation& observation) {
  if (observation.outcome == Outcome::inconclusive && observation.detail.starts_with("not run"))
    observation.not_run = true;
  if (observation.signature == kRunEndedHere) observation.ended_run = true;
  if (!has_failed(observation) || observation.symptom != Symptom::none || !observation.call.empty()) return;
  observation.call = call_named_in(observation.signature);
  observation.symptom = symptom_in(observation);
}

Cause cause_in(Verdict verdict, const std::string& reason) {
  if (verdict == Verdict::known) return Cause::known_failure;
  // If a strict run missed the entry, the check or its device failed for that.
  if (verdict == Verdict::skip && reason == name_of(Cause::no_baseline)) return Cause::new_check;
  if (const auto named = from_name<Cause>(reason)) return *named;
  return is_red(verdict) ? Cause::failure : verdict == Verdict::skip ? Cause::unsupported : Cause::undecided;
}

}  // namespace

void migrate(DeviceResult& device) {
  device.host_class = with_cpu_named(device.host_class);
  for (const std::string& change : device.changes) device.driver_changed |= change.starts_with("driver ");
  for (CheckResult& check : device.checks) {
    describe_from_text(check.observation);
    auto& measurement = check.observation.measurement;
    if (measurement && measurement->curve == Curve()) describe_from_id(check.info.id, *measurement);
    Judgement& judged = check.judgement;
    if (judged.cause == Cause::none && !judged.reason.empty()) judged.cause = cause_in(judged.verdict, judged.reason);
  }
  if (!device.unlisted) return;
  for (Unlisted::Group& group : device.unlisted->groups) {
    if (group.cause == Cause::none && !group.reason.empty()) group.cause = cause_in(group.verdict, group.reason);
  }
}

}  // namespace clgate::model
