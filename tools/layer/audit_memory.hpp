// The behaviours that concern where an object's bytes are, and what they are at first.
#pragma once

#include "audit_notes.hpp"

namespace clgate::layer::audit {

// Neither zero nor small, as an integer or as a float of any width.
constexpr unsigned char kGarbage = 0x5b;

// For a call that makes an object or allocates SVM.
void alter_allocation(Intercepted& c, Site& site);
// For an enqueue.
void alter_first_use(Intercepted& c, Site& site);
// Keeps an altered allocation from showing in the answer to a query.
void hide_alterations(Intercepted& c);

void alter_map(Intercepted& c, Site& site);
void alter_unmap(Intercepted& c);
// For a call that makes an object, which the program may leave mapped.
void forget_maps_when_destroyed(Intercepted& c);

}  // namespace clgate::layer::audit
