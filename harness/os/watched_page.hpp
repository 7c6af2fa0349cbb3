#pragma once

#include <functional>

namespace clgate::os {

/// Calls `use` with a page and a function that starts to watch it, and tells whether any thread read or wrote the page
/// from then on. The access itself succeeds. The page stays mapped afterwards, for a driver that looks later still.
bool touches_page(const std::function<void(void* page, void (*watch)())>& use);

}  // namespace clgate::os
