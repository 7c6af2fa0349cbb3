#include "model/results_file.hpp"

#include <algorithm>

#include "model/fields.hpp"
#include "model/host_class.hpp"
#include "model/journal.hpp"
#include "model/release_1_0.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"

namespace clgate::model {
namespace {

bool is_folder(const os::Path& path) {
  std::error_code unreadable;
  return is_directory(path, unreadable);
}

/// Far beyond what clgate writes for a host of many cards, or for a fleet.
constexpr std::size_t kLargestResults = std::size_t{1} << 30;

bool is_merge(const os::Path& file) {
  std::error_code found_below;
  return exists(file.parent_path() / kMergeMark, found_below);
}

bool has_journal(const os::Path& file) {
  std::error_code absent;
  return exists(file.parent_path() / kJournalFile, absent);
}

std::string text_of(const os::Path& file) {
  if (is_folder(file))
    throw Error(fmt::format("{}: there is no results.json in this folder or below it", file.string()));
  return os::read_file(file, kLargestResults);
}

/// Reads the fields of runs and devices as usual, and of checks only counts the rates.
struct ContentsReader {
  ObjectReader reader;
  std::size_t& rates;

  template <class T>
  static void read(const Node& node, T& value, std::size_t& rates) {
    ContentsReader own{ObjectReader(node), rates};
    fields(own, value);
    own.reader.finish();
  }

  template <class T>
  void required(std::string_view key, T& value, Bounds bounds = Bounds::any) {
    reader.required(key, value, bounds);
  }

  void optional(std::string_view key, auto& value, auto... more) { reader.optional(key, value, more...); }

  template <class T>
  requires std::is_same_v<T, HostRun> || std::is_same_v<T, DeviceResult> || std::is_same_v<T, CheckResult>
  void required(std::string_view key, std::vector<T>& list) {
    reader.for_each_in(key, [&](const Node& element) {
      if constexpr (std::is_same_v<T, CheckResult>) {
        Kind kind = Kind::contract;
        ObjectReader(element).optional("kind", kind);
        rates += kind == Kind::rate ? 1 : 0;
      } else {
        read(element, list.emplace_back(), rates);
      }
    });
  }
};

void complete_old_results(DeviceResult& device) {
  describe_from_text(device);
  device.host_class = with_cpu_named(device.host_class);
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
  if (file.filename() == kJournalFile) return {{interrupted_run(parse_journal(text_of(file)))}};
  Results results = parse_results(text_of(file), file);
  const bool is_placeholder = results.runs.size() == 1 && results.runs[0].devices.empty() &&
                              std::ranges::count(results.runs[0].problems, kUnfinished, &Problem::id) > 0;
  if (!is_placeholder || !has_journal(file)) return results;
  const Journal journal = parse_journal(text_of(file.parent_path() / kJournalFile));
  return journal.run.devices.empty() ? results : Results{{interrupted_run(journal)}};
}

Contents read_contents(const os::Path& file) {
  if (has_journal(file)) return {read_results(file).runs};
  const std::string text = text_of(file);
  const Document document(text, file, UnknownKeys::ignored);
  document.require_format(kResultsFormat, "results");
  Results results;
  std::size_t rates = 0;
  ContentsReader::read(document.root(), results, rates);
  return {std::move(results.runs), rates};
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

std::vector<os::Path> RunFilter::files_in(const std::vector<os::Path>& paths) {
  std::map<std::pair<bool, os::Path>, os::Path> sorted;
  for (const os::Path& path : paths) {
    for (const os::Path& file : find_results(path)) sorted.try_emplace({is_merge(file), os::identity_of(file)}, file);
  }
  std::vector<os::Path> files;
  files.reserve(sorted.size());
  for (const auto& [place, file] : sorted) files.push_back(file);
  return files;
}

bool RunFilter::is_new(const HostRun& run, const os::Path& file) {
  if (!seen_.emplace(run.host, run.started).second && is_merge(file)) return false;
  if (std::ranges::count(run.notes, kThinnedNote) == 0) return true;
  throw Error(
      fmt::format("{}: these are the results of a large fleet, which leave most checks out; give the hosts' own files",
                  file.string()));
}

std::vector<HostRun> read_runs(const std::vector<os::Path>& paths) {
  std::vector<HostRun> runs;
  RunFilter filter;
  for (const os::Path& file : RunFilter::files_in(paths)) {
    os::throw_if_stopped();
    for (HostRun& run : read_results(file).runs) {
      if (filter.is_new(run, file)) runs.push_back(std::move(run));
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
