// The lines with which the report of a fleet opens.

#include <fmt/format.h>

#include <set>

#include "fleet/host_names.hpp"
#include "model/groups.hpp"
#include "report/blocks.hpp"
#include "report/outline.hpp"

namespace clgate::report {
namespace {

/// In the order of their lines.
enum class Weight { red, outlier, open, fixed, note };

/// Figures differ from host to host, so a finding goes by what it is about.
std::string subject_of(const Block& block) {
  switch (block.kind) {
    case BlockKind::slower: return fmt::format("FAIL {} is slower", block.name);
    case BlockKind::fixed: return fmt::format("{} {}", kFixedTag, block.name);
    case BlockKind::changed: return "CHANGED " + block.name;
    default: break;
  }
  const model::CheckResult& first = *block.checks.front();
  return first.judgement.bug.empty() ? fmt::format("FAIL {}: {}", model::family_of(first.info.id), block.name)
                                     : "FAIL " + block.name;
}

class Findings {
 public:
  void add(Weight weight, const std::string& text, const model::HostRun& run) {
    if (!run.host.empty()) hosts_[{weight, clip(text, 300)}].insert(run.host);
  }

  void add(const std::vector<model::Problem>& problems, const model::HostRun& run) {
    for (const model::Problem& problem : problems) {
      if (!is_red(problem.verdict) && model::suite_of(problem.id) != "Fleet" && problem.id != model::kReplacedCard)
        continue;
      const std::string gist = gist_of(problem.message);
      add(is_red(problem.verdict) ? Weight::red : Weight::note,
          fmt::format("{} {}: {}", is_red(problem.verdict) ? "FAIL" : "NOTE", problem.id,
                      gist.substr(0, gist.find(": "))),
          run);
    }
  }

  std::vector<std::string> lines() const {
    std::vector sorted(hosts_.begin(), hosts_.end());
    std::ranges::stable_sort(sorted, {}, [](const auto& entry) { return entry.first.first; });
    std::vector<std::string> lines;
    lines.reserve(sorted.size());
    for (const auto& [finding, hosts] : sorted)
      lines.push_back(fmt::format("{}: {}", finding.second, fleet::as_range(hosts)));
    return lines;
  }

 private:
  model::Groups<std::pair<Weight, std::string>, std::set<std::string>> hosts_;
};

}  // namespace

Section findings_by_host(const Overview& overview) {
  if (!overview.is_fleet()) return {};
  Findings findings;
  for (const Host& host : overview.hosts()) {
    findings.add(host.run.problems, host.run);
    for (const Card& card : host.cards) {
      findings.add(card.result.problems, host.run);
      for (const Block& block : blocks_of(card.result))
        findings.add(block.kind == BlockKind::fixed ? Weight::fixed : Weight::red, subject_of(block), host.run);
      if (card.is_outlier) findings.add(Weight::outlier, "OUTLIER a card is slower than its peers", host.run);
      if (card.tally.status() == model::ExitStatus::could_not_run)
        findings.add(Weight::open, "OPEN " + headline_of(card.tally), host.run);
    }
  }
  return {.title = "Findings", .remarks = findings.lines()};
}

}  // namespace clgate::report
