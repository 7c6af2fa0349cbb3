#pragma once

#include "os/own_files.hpp"
#include "program/audit.hpp"

namespace clgate::program::audit {

/// What the driver does, such as "new memory is not zero".
const char* behaviour_in_words(Behaviour behaviour);

/// The findings and the doubts, for a person.
std::string report_of(const Audit& audit);

/// Writes the report, and the output of each run that it rests on into a folder of its own.
void keep_evidence(const Audit& audit, const std::string& report, os::OwnFiles& files);

}  // namespace clgate::program::audit
