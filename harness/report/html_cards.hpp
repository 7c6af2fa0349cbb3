#pragma once

// The cards in report.html: the details of each, and a grid of all of them that leads there.

#include <map>
#include <string>
#include <vector>

#include "report/html_sections.hpp"

namespace clgate::report {

/// Those that need attention come first, since a fleet's may not all fit.
std::vector<const Card*> cards_by_urgency(const Overview& overview);

struct CardDetails {
  std::string html;
  std::map<const Card*, std::string> ids;  ///< of the cards that fitted
};

/// Every card gets a few lines before any gets its traits and plots. `pictured` has its grid on the first screen.
CardDetails details_of_cards(const Overview& overview, const PageSections& sections, const Card* pictured);

/// One small cell for each card, grouped by host.
std::string card_grid(const Overview& overview, const PageSections& sections, const CardDetails& details);

}  // namespace clgate::report
