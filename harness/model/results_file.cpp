#include "model/results_file.hpp"

#include <algorithm>

#include "model/fields.hpp"
#include "os/error.hpp"

namespace clgate::model {

Results parse_results(std::string_view text, const std::string& origin) {
  const Document document(text, origin, UnknownKeys::ignored);
  document.require_format(kResultsFormat, "results");
  Results results;
  decode(document.root(), results);
  return results;
}

Results read_results(const os::Path& file) { return parse_results(os::read_file(file), file); }

std::vector<os::Path> find_results(const os::Path& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<os::Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
    if (entry.path().filename() == "results.json") files.push_back(entry.path());
  }
  if (files.empty()) throw Error(fmt::format("{}: there is no results.json in this folder or below it", path.string()));
  std::ranges::sort(files);
  return files;
}

std::vector<HostRun> read_runs(const std::vector<std::string>& paths) {
  std::set<std::pair<bool, os::Path>> files;  // merges sort last
  for (const std::string& path : paths) {
    for (const os::Path& file : find_results(path)) {
      files.emplace(exists(file.parent_path() / kMergeMark), weakly_canonical(file));
    }
  }
  std::vector<HostRun> runs;
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& [is_merge, file] : files) {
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
