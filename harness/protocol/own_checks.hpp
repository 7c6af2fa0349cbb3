#pragma once

// The checks in the folder that --checks names. The parent lists them, and a worker runs them.

#include <optional>
#include <vector>

#include "model/check.hpp"
#include "os/files.hpp"
#include "sequence/text.hpp"

namespace clgate::protocol {

struct OwnCheck {
  model::CheckInfo info;
  os::Path file;
  std::optional<sequence::SequenceFile> commands;  ///< absent for a program
};

/// Throws Error, which names the file, unless `name` can be part of an id.
void check_own_name(const std::string& name, const os::Path& file);

/// Sorted by id. Throws Error if there is none, or for a file that looks like a check and cannot be run as one.
std::vector<OwnCheck> own_checks_in(const os::Path& folder);

}  // namespace clgate::protocol
