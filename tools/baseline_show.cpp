#include <fmt/format.h>

#include "baseline/store.hpp"
#include "commands.hpp"
#include "model/text.hpp"
#include "options/arguments.hpp"
#include "os/terminal.hpp"

namespace clgate::tools {
namespace {

std::string noted(const std::string& note) { return note.empty() ? "" : "; note: " + note; }

std::string tolerated(const std::optional<double>& percent) {
  return percent ? fmt::format("; tolerance {}%", *percent) : "";
}

std::string traits_text(const baseline::Section& section, const char* indent) {
  std::string text;
  for (const auto& [id, trait] : section.traits) {
    text += fmt::format("{}{}: {} by {}{}{}\n", indent, id, trait.value, trait.evidence,
                        trait.unstable ? ", unstable" : "", noted(trait.note));
  }
  return text;
}

std::string tolerated(const baseline::Section& section) {
  const auto& overhead = section.overhead_tolerance_percent;
  return tolerated(section.tolerance_percent) + (overhead ? fmt::format("; overhead tolerance {}%", *overhead) : "");
}

std::string setting_of(const baseline::Recording& host) {
  return fmt::format("driver {}, kernel {}{}", host.driver, host.kernel,
                     host.link.empty() ? "" : ", link " + host.link);
}

std::string rates_text(const baseline::Recording& host) {
  std::string text;
  for (const std::string& card : host.cards) text += fmt::format("    card {}\n", card);
  for (const auto& [id, rate] : host.rates) {
    text += fmt::format("    {}: {}, spread {:.1f}% over {}{}{}{}\n", id, format_value(rate.value, rate.unit),
                        100 * rate.spread, model::count_of(rate.processes, "process", "processes"),
                        rate.best ? "; best " + format_value(*rate.best, rate.unit) : "",
                        tolerated(rate.tolerance_percent), noted(rate.note));
  }
  return text;
}

std::string host_text(const std::string& name, const baseline::HostClass& host) {
  std::string text =
      fmt::format("  host class {}: {}{}{}\n", name, setting_of(host), tolerated(host), noted(host.note));
  text += traits_text(host, "    ") + rates_text(host);
  for (const baseline::Recording& other : host.other_hosts)
    text += fmt::format("  another host of the class {}: {}\n{}", name, setting_of(other), rates_text(other));
  return text;
}

std::string baseline_text(const os::Path& file, const baseline::Baseline& stored) {
  std::string text = fmt::format("{}\n  {}, driver {}{}{}\n  {} seen to run\n", file.string(), stored.name,
                                 stored.driver, tolerated(stored), noted(stored.note),
                                 model::count_of(stored.ran.size(), "contract or limit", "contracts and limits"));
  for (const auto& [id, failure] : stored.known_failures) {
    text += fmt::format("  known failure {}: {}{}{}{}{}\n", id, failure.reason, failure.flaky ? " (flaky)" : "",
                        failure.skip ? " (not run)" : "",
                        failure.avoid.empty() ? "" : "; sequences leave out " + model::join_in_prose(failure.avoid),
                        noted(failure.note));
  }
  text += traits_text(stored, "  ");
  for (const auto& [name, host] : stored.hosts) text += host_text(name, host);
  return text;
}

}  // namespace

ExitStatus baseline_show(const Arguments& arguments) {
  model::Judging judging;
  CommandLine line("clgate baseline show [OPTION]...",
                   "Shows the known failures, traits and rates in each baseline. It touches no driver.");
  add_baselines_option(line, judging);
  if (!line.parse(arguments)) return ExitStatus::passed;

  for (const os::Path& file : baseline::files_of(judging.baselines)) {
    os::print_answer(model::clean_text(baseline_text(file, baseline::load_file(file))));
  }
  return ExitStatus::passed;
}

}  // namespace clgate::tools
