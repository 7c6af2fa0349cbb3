#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sequence/command.hpp"

namespace clgate::sequence {

using Features = std::set<std::string_view>;

/// Commands on disjoint sub-buffers of one parent may run at the same time. No single command has this feature.
inline constexpr const char* kConcurrentSubBuffers = "concurrent-sub-buffers";

/// clFinish may meet a queue with nothing left to flush. Where this is left out, a marker goes before each.
inline constexpr const char* kFinishAfterFlush = "finish-after-flush";

/// A map may be enqueued while an unmap of the same storage is pending. Where this is left out, the host waits first.
inline constexpr const char* kMapBehindUnmap = "map-behind-unmap";

/// SVM may be allocated while a queued free is pending. Where this is left out, the host finishes its queue first.
inline constexpr const char* kSvmBehindFree = "svm-behind-free";

/// A command runs on another device of the context.
inline constexpr const char* kSecondDevice = "second-device";

/// A command is recorded in a command buffer. Only checks do that.
inline constexpr const char* kRecorded = "recorded";

/// A command is repeated, or objects are made again and again, in search of a leak. Only checks do that.
inline constexpr const char* kRepeated = "repeated";

/// An image is made over a sub-buffer. Only checks do that.
inline constexpr const char* kImageOverSubBuffer = "image-over-sub-buffer";

/// Host threads enqueue on one queue at once. Only checks do that.
inline constexpr const char* kSharedQueue = "threads-share-queue";

/// A user event that commands wait for is set to an error.
inline constexpr const char* kFailedEvent = "failed-event";

/// Kernels that take images are built with -cl-std=CL1.2. Where this is left out, the driver chooses the language.
inline constexpr const char* kImagesInOpenClC12 = "images-in-opencl-c-1.2";

/// A command begins 2 GiB or more into its buffer.
inline constexpr const char* kFarOffset = "far-offset";
inline constexpr Size kFirstFarOffset = Size{1} << 31;

inline constexpr Size kFirstLargeSize = Size{1} << 20;
inline constexpr Size kWidestPlainPattern = 8;

/// Whether a generated sequence can have all parts of an entry of `left_out`: one on buffers, or on all objects.
bool can_have(const std::string& entry, bool on_all_objects);

/// The ways in which a command can differ from the plainest of its kind, but for its objects.
std::vector<std::string_view> features_of_commands();

/// Every name that Capabilities::left_out can hold.
Features feature_names();

/// The command's op and each way in which it is not the plainest of its kind.
Features features_of(const CommandSpec& command, const Queue& queue, Format format = {});

/// Adds the features of a command on such an object, such as "on-svm" and "on-fine-svm".
void add_features_of(ObjectKind kind, Features& features);

/// Whether all parts of an entry, such as "fill+on-sub-buffer", are among `features`.
bool has_all(const Features& features, std::string_view entry);

/// The first such entry of `left_out`; else null.
const std::string* entry_matching(const Features& features, const std::set<std::string>& left_out);
inline bool is_left_out(const Features& features, const std::set<std::string>& left_out) {
  return entry_matching(features, left_out) != nullptr;
}

/// The entry without its kind of image, if another entry differs from it only in that. The kind then does not matter.
std::string widened(const std::string& entry, const std::set<std::string>& others);

/// Throws Error if `left_out` names something that is no feature.
void check_feature_names(const std::set<std::string>& left_out);

}  // namespace clgate::sequence
