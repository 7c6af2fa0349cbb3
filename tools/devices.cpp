#include <fmt/format.h>

#include "baseline/store.hpp"
#include "commands.hpp"
#include "model/fields.hpp"
#include "options/arguments.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"
#include "os/terminal.hpp"
#include "runner/discovery.hpp"
#include "runner/host_run.hpp"
#include "runner/worker_processes.hpp"

namespace clgate::tools {
namespace {

struct Listed {
  model::DeviceInfo device;
  std::string host_class;
  std::string baseline;
  bool baseline_found = false;
  bool host_class_found = false;

  bool operator==(const Listed&) const = default;
};

void fields(auto& a, Listed& listed) {
  fields(a, listed.device);
  a.required("host_class", listed.host_class);
  a.required("baseline", listed.baseline);
  a.required("baseline_found", listed.baseline_found);
  a.required("host_class_found", listed.host_class_found);
}

std::string to_text(const Listed& listed) {
  const model::DeviceInfo& device = listed.device;
  std::string text = device.name + '\n';
  const auto row = [&](const char* label, const std::string& value) {
    if (!value.empty()) text += fmt::format("  {:<12}{}\n", label, value);
  };
  row("key", device.key);
  row("select with", "--device " + device.selector);
  row("UUID", device.uuid);
  row("platform", fmt::format("{} ({}, {})", device.platform, name_of(device.type), device.opencl_version));
  row("driver", fmt::format("{} ({})", device.driver_version, device.library));
  row("fingerprint", device.fingerprint);
  row("link", device.link ? describe(*device.link) : "none");
  row("ceiling", device.ceiling
                     ? fmt::format("{:.1f} GB/s ({})", device.ceiling->gigabytes_per_second, device.ceiling->source)
                     : "none fixed: " + device.no_ceiling_reason);
  row("host class", listed.host_class);
  row("baseline", !listed.baseline_found
                      ? fmt::format("not found ({})", listed.baseline)
                      : listed.baseline + (listed.host_class_found ? "" : ", with no rates for this host class"));
  return text;
}

}  // namespace

ExitStatus devices(const Arguments& arguments) {
  model::Options options;
  bool json = false;
  CommandLine line("clgate devices [OPTION]...",
                   "Shows each device with its key, driver, link, ceiling and whether it has a baseline.");
  line.flag("json", "print JSON", json);
  add_device_options(line, options);
  add_baselines_option(line, options.judging);
  add_host_class_option(line, options.judging);
  if (!line.parse(arguments)) return ExitStatus::passed;

  os::catch_stop_signals();  // or a closed pipe would leave the workers' folder behind
  runner::WorkerProcesses workers;
  const runner::Discovery discovery = discover(workers, options);
  os::throw_if_stopped();
  for (const model::Problem& problem : discovery.problems)
    os::print(stderr, fmt::format("error: {}\n", problem.message));
  if (const auto missing = missing_devices(discovery, options.selection.devices)) throw Error(*missing);
  for (const std::string& note : discovery.notes) os::print(stderr, fmt::format("note: {}\n", note));

  std::vector<Listed> all;
  for (const model::DeviceInfo& device : runner::select_devices(discovery.devices, options.selection.devices)) {
    const auto stored = baseline::load(options.judging.baselines, device.key);
    const std::string host_class = runner::host_class_of(options.judging);
    all.push_back({device, host_class, baseline::path_of(options.judging.baselines, device.key), stored.has_value(),
                   stored && stored->hosts.contains(host_class)});
    if (!json) os::print_answer(to_text(all.back()));
  }
  if (json) os::print_answer(fmt::format("{{\"devices\":{}}}\n", model::to_json(all)));
  return discovery.problems.empty() ? ExitStatus::passed : ExitStatus::failed;
}

}  // namespace clgate::tools
