#pragma once

#include <cstddef>

namespace clgate::stats {

/// How many standard errors a slowdown must exceed when `rates` are judged together.
double critical_value(std::size_t rates);

}  // namespace clgate::stats
