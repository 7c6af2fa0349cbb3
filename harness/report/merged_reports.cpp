#include "report/merged_reports.hpp"

#include "fleet/host_list.hpp"
#include "fleet/inputs.hpp"
#include "fleet/merge.hpp"
#include "report/causes.hpp"
#include "report/formats.hpp"
#include "report/reports.hpp"

namespace clgate::report {

MergeResult merge_reports(const MergeRequest& request) {
  std::vector<os::Path> files = fleet::find_results(request.inputs);
  const os::Path output = os::identity_of(request.out / model::kResultsFile);
  const auto is_output = [&](const os::Path& file) { return os::identity_of(file) == output; };
  // A search of folders passes over what an earlier merge left in `out`, whose failures may be long mended.
  if (files.size() > 1 && std::ranges::none_of(request.inputs, is_output) && fleet::is_merge(output))
    std::erase_if(files, is_output);
  const bool reads_output = std::ranges::any_of(files, is_output);
  if (!reads_output) remove_reports(request.out);
  const auto expected =
      request.expect_hosts ? fleet::read_host_list(*request.expect_hosts) : std::vector<std::string>();
  os::prepare_folder(request.out);

  fleet::Merged merged = fleet::merge_files(files, expected, request.out);
  put_into_words(merged.results);
  const Overview overview(merged.results, merged.trends);
  write_reports(request.out, overview);
  if (!reads_output) fleet::mark_as_merge(request.out);
  return {console_report(overview, request.style), overview.tally().status()};
}

}  // namespace clgate::report
