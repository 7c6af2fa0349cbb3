// Calls that break a rule of the specification, whatever the driver makes of them. Only what is certain is noted.
#pragma once

#include "audit_notes.hpp"

namespace clgate::layer::audit {

void check_shared_host_pointers(Intercepted& c, Site& site);
void check_use_of_mapped(Intercepted& c, Site& site);

}  // namespace clgate::layer::audit
