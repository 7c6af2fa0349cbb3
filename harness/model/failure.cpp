#include "model/failure.hpp"

#include <algorithm>

namespace clgate::model {
bool has_failed(const Observation& observation) {
  return observation.outcome == Outcome::violated || observation.outcome == Outcome::broken;
}

std::string signature_without_place(const Observation& failure) {
  if (failure.outcome != Outcome::broken) return failure.signature;
  return failure.signature.substr(0, std::min(failure.signature.find(" in "), failure.signature.find(" outside ")));
}

std::string kind_of(const Observation& failure) {
  return failure.symptom == Symptom::crash ? kAnyCrash : signature_without_place(failure);
}

Observation not_run(const std::string& reason) {
  return {.outcome = Outcome::inconclusive, .detail = "not run: " + reason, .not_run = true};
}

}  // namespace clgate::model
