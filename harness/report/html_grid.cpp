#include "report/html_grid.hpp"

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "model/command.hpp"
#include "report/html_text.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

/// The commands that do the same, whatever they do it to.
using GridColumn = std::vector<model::CommandInfo>;

std::vector<GridColumn> grid_columns() {
  std::map<std::tuple<model::Action, model::Storage, bool>, GridColumn> by_deed;
  for (const model::CommandInfo& row : model::kCommands) {
    const bool crosses = row.action == model::Action::copy && row.source != row.target;
    by_deed[{row.action, crosses ? row.target : model::Storage::none, row.rectangular}].push_back(row);
  }
  std::vector<GridColumn> columns;
  columns.reserve(by_deed.size());
  for (auto& [deed, column] : by_deed) columns.push_back(std::move(column));
  return columns;
}

/// The word of its first command without the storage: "Read", "ToBuffer", and "Free" of "SvmFree".
std::string_view heading_of(const GridColumn& column) {
  const model::CommandInfo& first = column.front();
  if (first.object == model::Storage::buffer) return first.word;
  if (*first.route_word != '\0') return first.route_word;
  const std::string_view word = first.word;
  return {std::find_if(word.begin() + 1, word.end(), [](char letter) { return letter >= 'A' && letter <= 'Z'; }),
          word.end()};
}

struct GridCell {
  bool applies = false;
  std::size_t passes = 0;
  std::set<const model::CheckResult*> red;  ///< in the order of the run, since they lie in one vector
  std::set<const model::CheckResult*> known;

  bool was_checked() const { return passes > 0 || !red.empty() || !known.empty(); }
};

using Blamed = std::multimap<std::string_view, const model::CheckResult*>;

GridCell grid_cell(const model::DeviceResult& result, const Blamed& blamed, model::ObjectKind kind,
                   const GridColumn& column) {
  GridCell cell;
  for (const model::CommandInfo& command : column) {
    const std::string name = cell_name(kind, command.value);
    cell.applies = cell.applies || takes(kind, command.value);
    if (const auto passes = result.passes_by_cell.find(name); passes != result.passes_by_cell.end())
      cell.passes += passes->second;
    for (auto [entry, end] = blamed.equal_range(name); entry != end; ++entry) {
      const model::Verdict verdict = entry->second->judgement.verdict;
      if (is_red(verdict)) cell.red.insert(entry->second);
      if (verdict == model::Verdict::known) cell.known.insert(entry->second);
    }
  }
  return cell;
}

constexpr std::string_view kUncheckedSymbol = "○";

/// The colours are attributes, which no content security policy blocks.
std::string render_grid_cell(const GridCell& cell, const std::string& place, const PageSections& sections) {
  if (!cell.was_checked()) {
    return cell.applies
               ? fmt::format(R"(<td class="unchecked" title="{}: not checked">{}</td>)", place, kUncheckedSymbol)
               : "<td></td>";
  }
  Tally tally;
  tally.add(model::Verdict::pass, cell.passes);
  tally.add(model::Verdict::fail, cell.red.size());
  tally.add(model::Verdict::known, cell.known.size());
  const std::string counts = fmt::format("{}: {}", place, counts_in(tally));
  if (!cell.red.empty()) {
    const model::CheckResult& first = **cell.red.begin();
    return fmt::format(
        R"(<td class="failed" bgcolor="#ff8182"><a href="#{0}" title="{1}" aria-label="{1}">{2}</a></td>)",
        sections.anchor_of(first), escape_html(counts + "; " + report::reason_of(first)), symbol_of(Mark::failed));
  }
  if (!cell.known.empty()) {
    return fmt::format(R"(<td class="known" bgcolor="#fae9a8" title="{}">{}</td>)",
                       escape_html(counts + "; " + report::reason_of(**cell.known.begin())), symbol_of(Mark::known));
  }
  return fmt::format(R"(<td class="passed" bgcolor="#dff5e3" title="{}">{}</td>)", counts, symbol_of(Mark::passed));
}

}  // namespace

std::string command_grid(const model::DeviceResult& result, const PageSections& sections) {
  if (result.unlisted) return {};
  Blamed blamed;
  for (const model::CheckResult& check : result.checks) {
    for (const std::string& name : check.cells) blamed.emplace(name, &check);
  }
  const std::vector<GridColumn> columns = grid_columns();
  std::string html = "<tr><td></td>";
  for (const GridColumn& column : columns)
    html += fmt::format("<th scope=\"col\"><span>{}</span></th>", heading_of(column));
  bool has_data = false;
  for (const model::ObjectKindInfo& kind : model::kObjectKinds) {
    html += fmt::format("</tr>\n<tr><th scope=\"row\">{}</th>", kind.word);
    for (const GridColumn& column : columns) {
      const GridCell cell = grid_cell(result, blamed, kind.value, column);
      has_data = has_data || cell.was_checked();
      html += render_grid_cell(cell, fmt::format("{}, {}", kind.word, heading_of(column)), sections);
    }
  }
  if (!has_data) return {};
  return fmt::format(
      "<table class=\"commands\" border=\"1\" cellspacing=\"0\">\n{}</tr></table>\n<p class=\"legend\">"
      "<span><b class=\"failed\">{}</b> failed</span> <span><b class=\"known\">{}</b> known failure</span> "
      "<span><b class=\"passed\">{}</b> passed</span> <span><b class=\"unchecked\">{}</b> not checked</span> "
      "<span>blank: no such command</span></p>\n",
      html, symbol_of(Mark::failed), symbol_of(Mark::known), symbol_of(Mark::passed), kUncheckedSymbol);
}

}  // namespace clgate::report
