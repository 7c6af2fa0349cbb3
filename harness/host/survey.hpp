#pragma once

#include "model/health.hpp"
#include "os/files.hpp"

namespace clgate::host {

/// Reads only what the kernel keeps by itself. `root` stands for "/".
model::Survey survey(const os::Path& root = "/");

/// Whether this process is in a container, which may have been given only some of the node's cards.
bool is_confined(const os::Path& root);

}  // namespace clgate::host
