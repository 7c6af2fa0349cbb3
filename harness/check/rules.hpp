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
inline constexpr const char* kEvents = "Event Objects";
inline constexpr const char* kFinishing = "Flush and Finish";
inline constexpr const char* kArguments = "Setting Kernel Arguments";
inline constexpr const char* kThreads = "Multiple Host Threads";
inline constexpr const char* kCreatingImages = "Creating Image Objects";
inline constexpr const char* kImageTransfers = "Reading, Writing and Copying Image Objects";
inline constexpr const char* kFillingImages = "Filling Image Objects";
inline constexpr const char* kSvm = "Shared Virtual Memory";
inline constexpr const char* kUsm = "cl_intel_unified_shared_memory";
inline constexpr const char* kCommandBuffers = "Command-Buffers";

}  // namespace clgate::check::rules
