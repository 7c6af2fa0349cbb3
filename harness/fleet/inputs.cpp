#include "fleet/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/results_file.hpp"
#include "os/error.hpp"

namespace clgate::fleet {
namespace {

using os::identity_of;

/// What the mark of a merge holds. A run that replaces the merged results.json thus voids the mark.
std::string fingerprint(const os::Path& out) {
  return fmt::format("{:x}\n", std::hash<std::string>()(os::read_file(out / "results.json")));
}

bool is_derived(const os::Path& out) {
  try {
    return os::read_file(out / model::kMergeMark) == fingerprint(out);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Inputs find_inputs(const std::vector<os::Path>& paths, const os::Path& out) {
  const os::Path output = identity_of(out / "results.json");
  Inputs inputs;
  std::set<os::Path> seen;
  for (const os::Path& path : paths) {
    for (const os::Path& file : model::find_results(path)) {
      if (seen.insert(identity_of(file)).second) inputs.files.push_back(file);
    }
  }
  const auto is_output = [&](const os::Path& file) { return identity_of(file) == output; };
  inputs.includes_output = seen.contains(output);
  if (inputs.includes_output && std::ranges::none_of(paths, is_output) && is_derived(out)) {
    const bool asked_for = inputs.files.size() == 1 && std::ranges::any_of(paths, [&](const os::Path& path) {
                             return is_output(path / "results.json");
                           });
    if (!asked_for) std::erase_if(inputs.files, is_output);
    inputs.includes_output = asked_for;
  }
  return inputs;
}

void mark_as_derived(const os::Path& out) { os::write_file(out / model::kMergeMark, fingerprint(out)); }

}  // namespace clgate::fleet
