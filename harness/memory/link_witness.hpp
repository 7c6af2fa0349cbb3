#pragma once

// The witnesses of a transfer over a link. They share its bottleneck, and none of the driver's code for transfers.

#include "memory/words.hpp"

namespace clgate::memory {

/// Times the witnesses of one transfer of this shape, and gives a repeat that holds only those. They are a kernel that
/// reads or writes host memory directly, and for a staged read also the host's streaming stores. There are none if the
/// link does not limit the transfer, or if the device can keep no buffer of that size in host memory.
Repeat time_link_witnesses(const model::Measurement& shape);

/// As measure(), with those witnesses before each repeat.
model::Measurement measure_transfer(const model::Measurement& shape, const std::function<Repeat(int)>& repeat,
                                    int warm_ups = 1, double seconds = 0);

}  // namespace clgate::memory
