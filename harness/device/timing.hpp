#pragma once

#include <functional>
#include <optional>

#include "device/opencl.hpp"

namespace clgate::device {

/// One command, in seconds. The driver's figures are absent where its stamps are missing or run backwards.
struct Timing {
  double wall = 0;
  std::optional<double> event;        ///< START to END
  std::optional<double> start_delay;  ///< SUBMIT to START
  double call = 0;                    ///< the part of `wall` before the enqueue returned
};

/// Times `enqueue`, which fills in the event, up to the end of a wait on that event. The queue should be idle.
Timing time_command(const std::function<void(cl::Event*)>& enqueue);

}  // namespace clgate::device
