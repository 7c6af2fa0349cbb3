// Writes the reports of a green run, a red run, a fleet and a run full of markup into folders within FOLDER.

#include "judge/cliffs.hpp"
#include "model/command.hpp"
#include "report/formats.hpp"
#include "report/html_sections.hpp"
#include "report/reports.hpp"
#include "support/samples.hpp"

namespace {

using namespace clgate;

void spoil(model::CheckResult& check) {
  auto& measurement = check.observation.measurement;
  if (check.info.id.starts_with("Visibility.MapShowsKernelWrites1")) {
    check.judgement = samples::failure("byte 4096 is old <img src=x onerror=alert(1)>", model::Cause::failure);
    for (const model::ObjectKind kind : {model::ObjectKind::buffer, model::ObjectKind::image_2d})
      check.cells.insert(cell_name(kind, command_for(kind, model::Action::map)));
  } else if (measurement && measurement->series == "copy, pinned" && measurement->bytes > samples::kMiB) {
    measurement->samples.at(0).event_value = 1e7;
  } else if (measurement && measurement->series == "read, pinned" && measurement->bytes > 16 * samples::kMiB) {
    measurement->samples.at(0) = {.value = 23.1, .event_value = 24};
    check.judgement = samples::failure("23.1 GB/s, baseline 46.2 GB/s: 50% slower (tolerance 10%)",
                                       model::Cause::slower, check.judgement.comparison);
  }
  if (is_red(check.judgement.verdict))
    check.rerun =
        "clgate run --icd /opt/a/long/path/to/the/driver/under/test/lib/libOpenCLDriver.so --device 0000:17:00.0 "
        "--filter " +
        check.info.id;
}

model::DeviceResult green_card() {
  model::DeviceResult card = samples::full_card(46.5);
  for (const model::ObjectKindInfo& kind : model::kObjectKinds) {
    for (const model::CommandInfo& command : model::kCommands) {
      if (takes(kind.value, command.value) && kind.storage != model::Storage::usm)
        card.passes_by_cell[cell_name(kind.value, command.value)] = 12;
    }
  }
  card.checks.push_back(samples::contract("Image.Fills", model::Verdict::known, "a fill of a 3D image crashes"));
  card.checks.back().cells = {"Image3D_FillImage"};
  return card;
}

/// 200 hosts of 8 cards, of which one card fails and one is an outlier, and a host that is missing.
model::Results large_fleet() {
  model::Results results{.outliers = {{"node150", "0000:12:00.0", "Transfer.RateHolds/read_1MiB", 0.5, "Readback"}}};
  for (int host = 1; host <= 200; ++host) {
    model::HostRun& run = results.runs.emplace_back(samples::run(fmt::format("node{:03}", host), {}));
    for (int slot = 0; slot < 8; ++slot) {
      run.devices.push_back(samples::card({}, fmt::format("0000:1{}:00.0", slot)));
      run.devices.back().unlisted = {.groups = {{.count = 6000}}, .judged = 6000};
    }
  }
  results.runs.at(76).devices.at(3).checks = {
      samples::contract("A.B", model::Verdict::fail, "stale data", "byte 3 is old")};
  results.runs.push_back(
      {.host = "node201", .problems = {{fleet::kReportedProblem, model::Verdict::fail, "no results"}}});
  return results;
}

/// Two cards, so that the page has both grids.
model::Results full_of_markup() {
  const std::string text =
      R"("'></textarea></title></svg></script><!--<img src=x onerror=alert(1)>&lt;)" + std::string(150, 'W');
  model::DeviceResult card =
      samples::card({samples::contract(text, model::Verdict::fail, text, text), samples::trait("A.T", text, text),
                     samples::contract("A.K", model::Verdict::known, text), samples::rate(text, samples::kMiB, 5)});
  card.checks[0].cells = {"Buffer_Read", text};
  card.checks[0].files = card.changes = {text};
  card.checks[2].cells = {"Buffer_Write"};
  card.checks[3].observation.measurement->curve.operation = model::Operation::read;
  card.device.name = card.device.driver_version = card.host_class = text;
  return {.runs = {samples::run(text, {card, card})}};
}

/// Whether a block has a text for the tracker is not the page's choice, so this one is given one.
void write_page_with_tracker(const os::Path& file) {
  report::PageSections sections;
  const report::Section section{.title = "Failures",
                                .findings = {{.tag = "FAIL", .for_tracker = "\n# A bug\n</textarea><img src=x> &lt;"}}};
  const model::Results results = samples::results({samples::contract("A.B")});
  std::string page = report::html_report(report::Overview(results));
  os::write_file(file, page.insert(page.find("</main>"), sections.render(section, report::kPartBudget)));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const os::Path folder = argv[1];
  model::DeviceResult card = green_card();
  report::write_reports(folder / "green", {.runs = {samples::run("node1", {card})}});

  for (model::CheckResult& check : card.checks) spoil(check);
  card.cliffs = judge::find_cliffs(card.checks);
  card.changes = {"link Gen5 x16 -> Gen4 x16"};
  report::write_reports(folder / "red", {.runs = {samples::run("node1", {card})}});
  report::write_reports(folder / "fleet", large_fleet());
  report::write_reports(folder / "markup", full_of_markup());
  write_page_with_tracker(folder / "tracker.html");
}
