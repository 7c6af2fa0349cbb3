#include "report/merged_reports.hpp"

#include "fleet/host_list.hpp"
#include "fleet/inputs.hpp"
#include "fleet/merge.hpp"
#include "report/formats.hpp"
#include "report/reports.hpp"

namespace clgate::report {

MergeOutcome merge_reports(const MergeRequest& request) {
  const fleet::Inputs inputs = fleet::find_inputs(request.inputs, request.out);
  if (!inputs.includes_output) remove_reports(request.out);
  const auto expected =
      request.expect_hosts ? fleet::read_host_list(*request.expect_hosts) : std::vector<std::string>();
  os::prepare_folder(request.out);

  const fleet::Merged merged = fleet::merge_files(inputs.files, expected, request.out);
  const Overview overview(merged.results, merged.trends);
  write_reports(request.out, overview);
  if (!inputs.includes_output) fleet::mark_as_derived(request.out);
  return {console_report(overview, request.style), overview.score().status};
}

}  // namespace clgate::report
