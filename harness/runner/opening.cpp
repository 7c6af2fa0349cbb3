#include "runner/opening.hpp"

#include <algorithm>

#include "model/calls.hpp"
#include "model/command.hpp"
#include "model/results_file.hpp"
#include "os/error.hpp"
#include "runner/supervisor.hpp"

namespace clgate::runner {

std::set<std::string> red_checks_in(const os::Path& out) {
  std::set<std::string> ids;
  try {
    const std::string text = os::read_file(out / model::kResultsFile, model::kLargestResults);
    // Only a red check has a line that reruns it, and green results are not worth the time to parse them.
    if (text.find(R"("rerun")") == std::string::npos) return ids;
    for (const model::HostRun& run : model::parse_results(text, out).runs) {
      for (const model::DeviceResult& device : run.devices) {
        for (const model::CheckResult& check : device.checks) {
          if (is_red(check.judgement.verdict)) ids.insert(check.info.id);
        }
      }
    }
  } catch (const Error&) {
    // They only give an order.
  }
  return ids;
}

std::set<std::string> opening_of(const std::vector<model::CheckInfo>& checks, const judge::KnownFailures& known) {
  constexpr std::size_t kFewestChecks = 1000;
  std::set<std::string> opening;
  if (checks.size() < kFewestChecks) return opening;
  std::set<std::string> unmet;
  for (const model::CommandInfo& row : model::kCommands) unmet.insert(row.function);
  for (const model::Profile profile : {model::Profile::quick, model::Profile::standard}) {
    for (const model::CheckInfo& check : checks) {
      if (check.profile != profile || (profile != model::Profile::quick && unmet.empty()) ||
          check.kind != model::Kind::contract || !may_have_company(check) || check.needs_peer ||
          model::runs_sequences(check.id) || !known.listed_for(check.id).empty())
        continue;
      const bool meets_more =
          std::erase_if(unmet, [&](const std::string& call) { return model::is_known_to_call(check.id, call); }) > 0;
      if (meets_more || profile == model::Profile::quick) opening.insert(check.id);
    }
  }
  return 2 * opening.size() > checks.size() ? std::set<std::string>() : opening;
}

}  // namespace clgate::runner
