#pragma once

// How clgate tells its layer, inside a user's program, what to do. Without any of these variables it does nothing.

namespace clgate::protocol {

/// For `capture`: the file of CapturedCalls, to which the layer adds a record of each call.
inline constexpr const char* kCaptureVariable = "CLGATE_LAYER_CAPTURE";

}  // namespace clgate::protocol
