#pragma once

// Section titles of the OpenCL API specification that several suites rest on.

namespace clgate::check::rules {

inline constexpr const char* kCreating = "Creating Buffer Objects";
inline constexpr const char* kTransfers = "Reading, Writing and Copying Buffer Objects";
inline constexpr const char* kFilling = "Filling Buffer Objects";
inline constexpr const char* kMapping = "Mapping Buffer Objects";
inline constexpr const char* kUnmapping = "Unmapping Mapped Memory Objects";
inline constexpr const char* kMappedRegions = "Accessing Mapped Regions of a Memory Object";
inline constexpr const char* kMigrating = "Migrating Memory Objects";
inline constexpr const char* kReleasing = "Retaining and Releasing Memory Objects";
inline constexpr const char* kInOrder = "Execution Model";
inline constexpr const char* kOutOfOrder = "Out-of-Order Execution of Kernels and Memory Object Commands";
inline constexpr const char* kQueries = "Memory Object Queries";

}  // namespace clgate::check::rules
