#include "model/results_file.hpp"

#include <algorithm>

#include "model/fields.hpp"
#include "model/release_1_0.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"

namespace clgate::model {
namespace {

bool is_folder(const os::Path& path) {
  std::error_code unreadable;
  return is_directory(path, unreadable);
}

void complete_old_results(DeviceResult& device) {
  describe_from_text(device);
  for (CheckResult& check : device.checks) {
    auto& measurement = check.observation.measurement;
    if (measurement && measurement->curve == Curve()) describe_from_id(check.info.id, *measurement);
  }
}

}  // namespace

Results parse_results(std::string_view text, const std::string& origin) {
  const Document document(text, origin, UnknownKeys::ignored);
  document.require_format(kResultsFormat, "results");
  Results results;
  decode(document.root(), results);
  for (HostRun& run : results.runs) std::ranges::for_each(run.devices, complete_old_results);
  return results;
}

Results read_results(const os::Path& file) {
  if (is_folder(file))
    throw Error(fmt::format("{}: there is no results.json in this folder or below it", file.string()));
  return parse_results(os::read_file(file), file);
}

std::vector<os::Path> find_results(const os::Path& path) {
  if (!is_folder(path)) return {path};
  std::vector<os::Path> files;
  std::set<os::Path> visited;
  for (std::vector folders{path}; !folders.empty();) {
    const os::Path folder = std::move(folders.back());
    folders.pop_back();
    if (!visited.insert(os::identity_of(folder)).second) continue;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
      if (entry.path().filename() == "results.json") files.push_back(entry);
      if (is_folder(entry)) folders.push_back(entry);
    }
    if (error) files.push_back(folder / "results.json");
  }
  std::ranges::sort(files);
  return files.empty() ? std::vector{path} : files;
}

std::vector<HostRun> read_runs(const std::vector<os::Path>& paths) {
  std::map<std::pair<bool, os::Path>, os::Path> files;  // merges sort last
  for (const os::Path& path : paths) {
    for (const os::Path& file : find_results(path)) {
      std::error_code found_below;
      files.try_emplace({exists(file.parent_path() / kMergeMark, found_below), os::identity_of(file)}, file);
    }
  }
  std::vector<HostRun> runs;
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& [place, file] : files) {
    os::throw_if_stopped();
    const bool is_merge = place.first;
    for (HostRun& run : read_results(file).runs) {
      if (seen.emplace(run.host, run.started).second || !is_merge) runs.push_back(std::move(run));
    }
  }
  return runs;
}

ResultsWriter::ResultsWriter(const os::Path& file) : file_(file) {
  file_.write(fmt::format("{{\"format\":{},\"runs\":[\n", kResultsFormat));
}

void ResultsWriter::add(const HostRun& run) {
  if (!std::exchange(empty_, false)) file_.write(",\n");
  file_.write(to_line(encode(run)));
}

void ResultsWriter::commit(const std::vector<Outlier>& outliers, ExitStatus status) {
  file_.write(fmt::format("\n],\"outliers\":{},\"status\":\"{}\"}}\n", to_line(encode(outliers)), name_of(status)));
  file_.commit();
}

void write_results(const os::Path& file, const Results& results) {
  ResultsWriter writer(file);
  for (const HostRun& run : results.runs) writer.add(run);
  writer.commit(results.outliers, Tally(results).status());
}

}  // namespace clgate::model
