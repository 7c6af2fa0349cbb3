#include "report/reports.hpp"

#include "model/results_file.hpp"
#include "report/formats.hpp"

namespace clgate::report {

void write_reports(const os::Path& folder, const Overview& overview) {
  os::prepare_folder(folder);
  write_results(folder / model::kResultsFile, overview.results(), overview.tally().status());
  os::write_file(folder / "junit.xml", junit_report(overview));
  os::write_file(folder / "summary.md", markdown_report(overview));
  os::write_file(folder / "report.html", html_report(overview));
}

void write_reports(const os::Path& folder, const model::Results& results) { write_reports(folder, Overview(results)); }

void remove_reports(const os::Path& folder) {
  std::error_code ignored;
  for (const char* name : {model::kResultsFile, "junit.xml", "summary.md", "report.html"})
    remove(folder / name, ignored);
}

}  // namespace clgate::report
