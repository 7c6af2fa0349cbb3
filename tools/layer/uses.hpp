#pragma once

#include "layer/intercepted.hpp"

namespace clgate::layer {

using Handler = cl_int (*)(Intercepted&);

// Each use fills in the calls that it intercepts, and returns what is to be done about them.
Handler set_up_capture(cl_icd_dispatch& table, const char* file);
Handler set_up_audit(cl_icd_dispatch& table, const char* folder);

}  // namespace clgate::layer
