#include "baseline/store.hpp"

#include <fmt/format.h>

#include "baseline/format.hpp"
#include "model/text.hpp"
#include "os/error.hpp"

namespace clgate::baseline {

namespace fs = std::filesystem;

os::Path path_of(const os::Path& folder, const std::string& key) {
  // A key may come from someone else's results file.
  if (key.empty() || key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
    throw Error(fmt::format("\"{}\" is not a device key", model::clean_line(key)));
  }
  return folder / (key + ".json");
}

std::vector<os::Path> files_of(const os::Path& folder) {
  std::vector<os::Path> files = os::files_in(folder, ".json");
  if (files.empty())
    throw Error(fmt::format("{} holds no baseline; 'clgate baseline update' records one", folder.string()));
  return files;
}

Baseline load_file(const os::Path& file) {
  Baseline baseline = parse_baseline(os::read_file(file), file);
  if (baseline.key != file.stem()) {
    throw Error(
        fmt::format("{}: key: this is the baseline of another device, \"{}\"; a file must be named after its key",
                    file.string(), model::clean_line(baseline.key)));
  }
  return baseline;
}

std::optional<Baseline> load(const os::Path& folder, const std::string& key) {
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    throw Error(
        fmt::format("--baselines {}: this is a file; name the folder that holds the baselines", folder.string()));
  }
  const os::Path file = path_of(folder, key);
  return fs::exists(fs::symlink_status(file)) ? std::optional(load_file(file)) : std::nullopt;
}

void save(const os::Path& folder, const Baseline& baseline) {
  const os::Path file = path_of(folder, baseline.key);
  const std::string text = to_text(baseline);
  // Its figures may come from someone else's results, and a file that cannot be read again is as good as lost.
  if (text.size() > os::kLargestFile) throw Error(file.string() + " is left alone: it would grow too large to read");
  parse_baseline(text, file.string() + " is left alone, since its new text would not be valid");
  os::remove_drafts(folder);
  os::write_file(file, text);
}

}  // namespace clgate::baseline
