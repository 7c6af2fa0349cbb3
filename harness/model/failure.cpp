#include "model/failure.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace clgate::model {
namespace {

constexpr const char* kNotRun = "not run";

}  // namespace

bool has_failed(const Observation& observation) {
  return observation.outcome == Outcome::violated || observation.outcome == Outcome::broken;
}

bool is_about_refusal(const Observation& failure) {
  return failure.signature == kNotRefused || failure.signature.starts_with(kRefusedWith);
}

bool is_hang(const Observation& failure) { return symptom_of(failure) == "hang"; }

std::string failed_call_of(const Observation& failure) {
  for (const std::string& word : split(failure.signature, " ")) {
    if (matches_glob("cl[A-Z]*", word)) return word;
  }
  return "";
}

std::string symptom_of(const Observation& failure) {
  if (failure.outcome != Outcome::broken) return failure.signature;
  return failure.signature.substr(0, std::min(failure.signature.find(" in "), failure.signature.find(" outside ")));
}

Observation not_run(const std::string& reason) {
  return {.outcome = Outcome::inconclusive, .detail = std::string(kNotRun) + ": " + reason};
}

bool was_not_run(const Observation& observation) {
  return observation.outcome == Outcome::inconclusive && observation.detail.starts_with(kNotRun);
}

}  // namespace clgate::model
