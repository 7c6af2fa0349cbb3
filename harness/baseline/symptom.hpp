#pragma once

// How a known failure says which failures it excuses.

#include <string>

#include "model/observation.hpp"

namespace clgate::baseline {

/// The bytes of a race, which can spoil any of them.
inline constexpr const char* kAnyBytes = "0-100%";

struct Symptom {
  std::string signature;  ///< a glob, or model::kAnyCrash
  std::string bytes;      ///< from where to where the bytes are wrong, such as "25-100% 0-50%"; empty for any

  bool is_hang() const;

  bool operator==(const Symptom&) const = default;
};

/// The symptom that stands for this failure. A crash is one symptom, since a damaged heap strikes anywhere.
Symptom symptom_of(const model::Observation& failure, bool is_race);

/// In a race, it is enough that the wrong bytes lie within those of the symptom.
bool matches(const Symptom& symptom, const model::Observation& failure, bool is_race);

/// Throws Error if its `bytes` cannot be read.
void validate(const Symptom& symptom);

/// "data did not arrive, at 25-100% of the bytes"
std::string describe(const Symptom& symptom);

}  // namespace clgate::baseline
