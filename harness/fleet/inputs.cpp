#include "fleet/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fleet/ahead.hpp"
#include "fleet/shards.hpp"
#include "judge/interruption.hpp"
#include "os/error.hpp"

namespace clgate::fleet {
namespace {

using model::kResultsFile;

/// It holds a hash of the merged results, so a run that replaces those voids it.
constexpr const char* kMergeMark = ".clgate-merged";

bool is_folder(const os::Path& path) {
  std::error_code unreadable;
  return is_directory(path, unreadable);
}

bool lies_beside(const os::Path& file, const char* name) {
  std::error_code unreadable;
  return exists(file.parent_path() / name, unreadable);
}

std::string text_of(const os::Path& file) {
  if (is_folder(file))
    throw Error(fmt::format("{}: there is no results.json in this folder or below it", file.string()));
  return os::read_file(file, model::kLargestResults);
}

std::vector<os::Path> results_below(const os::Path& path) {
  std::vector<os::Path> files;
  std::set<os::Path> visited;
  for (std::vector folders{path}; is_folder(path) && !folders.empty();) {
    const os::Path folder = std::move(folders.back());
    folders.pop_back();
    if (!visited.insert(os::identity_of(folder)).second) continue;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
      if (entry.path().filename() == kResultsFile) files.push_back(entry);
      if (is_folder(entry)) folders.push_back(entry);
    }
    if (error) files.push_back(folder / kResultsFile);
  }
  std::ranges::sort(files);
  return files.empty() ? std::vector{path} : files;
}

}  // namespace

std::vector<os::Path> find_results(const std::vector<os::Path>& paths) {
  std::vector<os::Path> files;
  std::set<os::Path> seen;
  for (const os::Path& path : paths) {
    for (const os::Path& file : results_below(path)) {
      if (seen.insert(os::identity_of(file)).second) files.push_back(file);
    }
  }
  std::stable_partition(files.begin(), files.end(), std::not_fn(is_merge));
  return files;
}

model::Results read_results(const os::Path& file) {
  if (file.filename() == model::kJournalFile) return {{judge::interrupted_run(model::parse_journal(text_of(file)))}};
  model::Results results = model::parse_results(text_of(file), file);
  const bool is_placeholder =
      results.runs.size() == 1 && results.runs[0].devices.empty() && results.runs[0].has_problem(model::kUnfinished);
  if (!is_placeholder || !lies_beside(file, model::kJournalFile)) return results;
  model::Results of_journal = read_results(file.parent_path() / model::kJournalFile);
  return of_journal.runs[0].devices.empty() ? results : of_journal;
}

model::Contents read_contents(const os::Path& file) {
  if (lies_beside(file, model::kJournalFile)) return {read_results(file).runs};
  return model::parse_contents(text_of(file), file);
}

void mark_as_merge(const os::Path& out) {
  os::write_file(out / kMergeMark, os::hash_of(text_of(out / kResultsFile)) + '\n');
}

bool is_merge(const os::Path& file) {
  try {
    return lies_beside(file, kMergeMark) &&
           text_of(file.parent_path() / kMergeMark) == os::hash_of(text_of(file)) + '\n';
  } catch (const Error&) {
    return false;  // the error comes again when the file is read
  }
}

void for_each_results(const std::vector<os::Path>& files, const std::function<model::Results(const os::Path&)>& read,
                      const std::function<void(model::Results, bool)>& take) {
  const auto merges = std::ranges::find_if(files, is_merge);
  std::vector<model::HostRun> shards;  // without their checks
  std::vector<std::pair<os::Path, std::size_t>> origins;
  work_ahead(std::vector(files.begin(), merges), size_of, read, [&](const os::Path& file, model::Results results) {
    std::size_t place = 0;
    for (model::HostRun& run : std::exchange(results.runs, {})) {
      if (is_shard(run)) {
        origins.emplace_back(file, place);
        for (model::DeviceResult& result : run.devices) result = {result.device};
      }
      (is_shard(run) ? shards : results.runs).push_back(std::move(run));
      ++place;
    }
    take(std::move(results), false);
  });
  for (const std::vector<std::size_t>& set : sets_of(shards)) {
    std::vector<model::HostRun> parts;
    parts.reserve(set.size());
    for (const std::size_t shard : set)
      parts.push_back(std::move(read(origins[shard].first).runs.at(origins[shard].second)));
    take({{joined(std::move(parts))}}, false);
  }
  for (auto file = merges; file != files.end(); ++file) take(read(*file), true);
}

bool RunFilter::is_new(const model::HostRun& run, bool is_merge) {
  if (!seen_.emplace(run.host, run.started).second && is_merge) return false;
  if (std::ranges::none_of(run.devices, [](const auto& result) { return result.unlisted.has_value(); })) return true;
  throw Error(fmt::format(
      "the results of {} are those of a large fleet, which leave most checks out; give the hosts' own files",
      run.host));
}

std::vector<model::HostRun> read_runs(const std::vector<os::Path>& paths) {
  std::vector<model::HostRun> runs;
  RunFilter filter;
  work_ahead(find_results(paths), size_of, read_results, [&](const os::Path& file, model::Results results) {
    const bool repeats_others = is_merge(file);
    for (model::HostRun& run : results.runs) {
      if (filter.is_new(run, repeats_others)) runs.push_back(std::move(run));
    }
  });
  return runs;
}

}  // namespace clgate::fleet
