#include "report/html_text.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace clgate::report {

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char letter : model::clean_text(text)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string command_block(const std::string& command) {
  return fmt::format("<pre wrap><code>{}</code></pre>", escape_html(model::clip(command, 4000)));
}

std::string and_more(std::size_t left_out) {
  return left_out == 0 ? "" : fmt::format("<p>... and {} more in results.json.</p>\n", left_out);
}

std::string_view symbol_of(Mark mark) {
  constexpr std::array kSymbols{"✖", "▼", "?", "+", "k", "✓"};
  static_assert(kSymbols.size() == names_of(Mark{}).size());
  return kSymbols.at(static_cast<std::size_t>(mark));
}

Mark mark_of(const Tally& tally) {
  if (tally.status() == model::ExitStatus::failed) return tally.red() > 0 ? Mark::failed : Mark::outlier;
  return tally.status() == model::ExitStatus::passed ? Mark::passed : Mark::open;
}

}  // namespace clgate::report
