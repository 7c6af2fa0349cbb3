#pragma once

// What the reports say, free of any format. Its text is raw: each format cleans and escapes it.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "report/overview.hpp"

namespace clgate::report {

inline constexpr const char* kFixedTag = "FIXED";

struct Finding {
  std::string tag;  ///< such as "FAIL"; empty for something that is not wrong
  std::string title;
  std::vector<std::string> lines;
  std::string rerun;
  std::string reproducer;
  std::vector<std::string> files;
  const model::CheckResult* check = nullptr;      ///< the case that it shows in full, if there is one
  std::vector<const model::CheckResult*> others;  ///< the further cases that it stands for
  const model::DeviceResult* device = nullptr;    ///< with `story`, for a format that can plot its curves
  const model::Story* story = nullptr;
  std::string why_no_reproducer;
  std::string for_tracker;  ///< a report of the bug in Markdown, to be pasted into the driver's tracker; or empty
};

using Row = std::vector<std::string>;

/// A title and one of: findings, one-line remarks, or a table.
struct Section {
  std::string title;
  std::vector<Finding> findings;
  std::vector<std::string> remarks;
  Row columns;
  std::vector<Row> rows;
  bool is_folded = false;  ///< the title is enough, unless the reader asks for more

  bool empty() const { return findings.empty() && remarks.empty() && rows.empty(); }
};

struct NextStep {
  std::string purpose;
  std::string text;
};

struct Outline {
  std::string verdict;  ///< "FAILED"
  std::string counts;   ///< "12 passed, 1 failed, 2 skipped; judged 13 of 15 checks"
  std::string scope;    ///< "on NVIDIA H100 (driver 550.54), in 12 s"
  std::vector<Section> sections;
  std::vector<NextStep> next;
};

Outline outline_of(const Overview& overview);

/// One command for each purpose: the hosts of a fleet are run alike.
std::vector<NextStep> next_of(const Overview& overview);

/// For a fleet: a line for each finding, with the hosts that have it.
Section findings_by_host(const Overview& overview);

/// Problems, red checks and outliers, each cause once.
Section failures_of(const Overview& overview);

/// Skipped and inconclusive checks by cause, but for the cause `ignored`.
Section unchecked_of(const Overview& overview, model::Cause ignored = {});

/// The lines that follow a red check's id.
std::vector<std::string> explain(const Card& card, const model::CheckResult& check);

/// As many items as fit in `budget` bytes, and how many did not.
struct Fitted {
  std::string text;
  std::size_t left_out = 0;
};

template <class Item, class Render>
Fitted fit(const std::vector<Item>& items, std::size_t budget, Render render) {
  Fitted fitted{.left_out = items.size()};
  for (const Item& item : items) {
    const std::string text = render(item);
    if (fitted.text.size() + text.size() > budget) break;
    fitted.text += text;
    --fitted.left_out;
  }
  return fitted;
}

/// Renders each section with a budget of its own, so that a long one leaves room for those after it.
template <class Render>
std::string share_out(const std::vector<Section>& sections, std::size_t budget, Render render) {
  const std::size_t least = budget / (2 * sections.size() + 1);
  std::string text;
  std::size_t waiting = sections.size();
  for (const Section& section : sections) {
    const std::size_t taken = text.size() + least * --waiting;
    text += render(section, std::min(budget - std::min(taken, budget), budget / 2));
  }
  return text;
}

}  // namespace clgate::report
