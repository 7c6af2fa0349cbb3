#include "uses.hpp"

namespace clgate::layer {

Handler set_up_capture(cl_icd_dispatch&, const char*) { return pass_on; }

}  // namespace clgate::layer
