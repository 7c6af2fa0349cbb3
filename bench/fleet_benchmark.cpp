// Merges a fleet's worth of results, and prints the time, the peak memory and the size of each report.
// Usage: fleet-benchmark [HOSTS [FOLDER]]. The results and reports stay in FOLDER if one is given.

#include <fmt/core.h>
#include <sys/resource.h>

#include <chrono>
#include <random>

#include "model/results_file.hpp"
#include "report/merged_reports.hpp"
#include "support/samples.hpp"

namespace {

using namespace clgate;

/// Speeds differ by up to 17%. One host in a hundred runs at half speed, and on one in ten every check fails.
void write_fleet(const os::Path& folder, int hosts) {
  std::mt19937 random(1);
  std::uniform_real_distribution speeds(42.0, 49.0);
  for (int host = 0; host < hosts; ++host) {
    model::DeviceResult card = samples::full_card(speeds(random) * (host % 100 == 1 ? 0.5 : 1));
    for (model::CheckResult& check : card.checks) {
      if (host % 10 == 5) check.judgement = {model::Verdict::fail, "byte 4096 is 0x00, expected 0x5a", "stale data"};
    }
    const std::string name = fmt::format("node{:04}", host);
    os::prepare_folder(folder / name);
    model::write_results(folder / name / "results.json", {.runs = {samples::run(name, {card})}});
  }
}

double megabytes(const os::Path& file) { return static_cast<double>(std::filesystem::file_size(file)) / 1e6; }

}  // namespace

int main(int argc, char** argv) {
  const int hosts = argc > 1 ? std::stoi(argv[1]) : 1000;
  const os::TemporaryFolder temporary;
  const os::Path folder = argc > 2 ? argv[2] : temporary.path();
  write_fleet(folder / "hosts", hosts);

  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  report::merge_reports({.inputs = {folder / "hosts"}, .out = folder / "merged"});
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);

  fmt::print("{} results of {:.2f} MB merged in {:.1f} s ({:.1f} s of CPU) and {} MiB\n", hosts,
             megabytes(folder / "hosts/node0000/results.json"), seconds.count(), cpu_seconds, usage.ru_maxrss / 1024);
  for (const char* name : {"results.json", "junit.xml", "summary.md", "report.html"}) {
    fmt::print("{:<13} {:.2f} MB\n", name, megabytes(folder / "merged" / name));
  }
  fmt::print("{} outlying rates read back\n", model::read_results(folder / "merged/results.json").outliers.size());
}
