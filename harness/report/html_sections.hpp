#pragma once

// The sections of an outline in HTML: blocks of failures, remarks and tables.

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "report/outline.hpp"

namespace clgate::report {

/// The most bytes that one list within a block or a card takes.
inline constexpr std::size_t kPartBudget = 400'000;

/// The title of the section with a line for each finding of a fleet.
inline constexpr std::string_view kFleetFindings = "Findings";

/// Renders the page's own sections, whose entries the filter finds, and knows where in the page each of them is.
class PageSections {
 public:
  struct Shown {
    const Finding* finding;
    std::string id;
  };

  /// The section must outlive this.
  std::string render(const Section& section, std::size_t budget);

  /// For the first screen: a few remarks, with the others folded.
  static std::string render_briefly(const Section& section);

  /// A section of any markup, to which links() leads.
  std::string wrap(const std::string& title, const std::string& html);

  std::string links() const { return links_; }

  /// Those that fitted.
  const std::vector<Shown>& findings() const { return findings_; }

  /// The id of the block that tells of this check, and else that of the section of failures.
  std::string anchor_of(const model::CheckResult& check) const;
  std::string anchor_of_failures() const { return failures_; }

 private:
  std::string render_findings(const Section& section, std::size_t budget);

  std::size_t sections_ = 0;
  std::string links_;
  std::string failures_;
  std::vector<Shown> findings_;
  std::map<const model::CheckResult*, std::string> by_check_;
  std::map<std::string, std::string> by_id_;  ///< for a failure of many cards, which is shown for the first only
};

/// The contents of a section that is part of a card.
std::string render_contents(const Section& section);

/// The same under its title; empty if the section is.
std::string render_part(const Section& section);

}  // namespace clgate::report
