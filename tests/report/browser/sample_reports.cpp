// Writes the reports of a green and of a red run into FOLDER/green and FOLDER/red.

#include "judge/cliffs.hpp"
#include "report/reports.hpp"
#include "support/samples.hpp"

namespace {

using namespace clgate;

void spoil(model::CheckResult& check) {
  auto& measurement = check.observation.measurement;
  if (check.info.id.starts_with("Visibility.MapShowsKernelWrites1")) {
    check.judgement = samples::failure("byte 4096 is old <img src=x onerror=alert(1)>", model::Cause::failure);
  } else if (measurement && measurement->series == "copy, pinned" && measurement->bytes > samples::kMiB) {
    measurement->samples.at(0).event_value = 1e7;
  } else if (measurement && measurement->series == "read, pinned" && measurement->bytes > 16 * samples::kMiB) {
    measurement->samples.at(0) = {.value = 23.1, .event_value = 24};
    check.judgement = samples::failure("23.1 GB/s, baseline 46.2 GB/s: 50% slower (tolerance 10%)",
                                       model::Cause::slower, check.judgement.comparison);
  }
  if (is_red(check.judgement.verdict)) check.rerun = "clgate run --filter " + check.info.id;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const os::Path folder = argv[1];
  model::DeviceResult card = samples::full_card(46.5);
  report::write_reports(folder / "green", {.runs = {samples::run("node1", {card})}});

  for (model::CheckResult& check : card.checks) spoil(check);
  card.cliffs = judge::find_cliffs(card.checks);
  card.changes = {"link Gen5 x16 -> Gen4 x16"};
  report::write_reports(folder / "red", {.runs = {samples::run("node1", {card})}});
}
