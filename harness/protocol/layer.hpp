#pragma once

// How clgate tells its layer, inside a user's program, what to do. Without any of these variables it does nothing.

namespace clgate::protocol {

/// For `capture`: the file of CapturedCalls, to which the layer adds a record of each call.
inline constexpr const char* kCaptureVariable = "CLGATE_LAYER_CAPTURE";

/// For `audit`: the folder of the files that protocol/audit.hpp describes.
inline constexpr const char* kAuditVariable = "CLGATE_LAYER_AUDIT";

}  // namespace clgate::protocol
