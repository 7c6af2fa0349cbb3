#include "fleet/host_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <set>
#include <sstream>

#include "fleet/host_names.hpp"
#include "model/text.hpp"
#include "os/error.hpp"

namespace clgate::fleet {
namespace {

struct Line {
  std::size_t number = 0;
  std::string text;
};

/// Parts a line at the separators that are outside of brackets and quotes, and drops the quotes and any comment.
std::vector<std::string> cells_of(const std::string& line, std::string_view separators) {
  std::vector<std::string> cells(1);
  char closing = 0;
  for (const char letter : line) {
    const bool is_quote = letter == '"' || (letter == '\'' && model::trim(cells.back()).empty());
    if (closing == 0 && letter == '#') break;
    if (closing == 0 && separators.find(letter) != std::string_view::npos) {
      cells.emplace_back();
    } else if (letter == closing ? closing != ']' : closing == 0 && is_quote) {
      closing = closing == 0 ? letter : '\0';
    } else {
      if (letter == closing || (closing == 0 && letter == '[')) closing = closing == 0 ? ']' : '\0';
      cells.back() += letter;
    }
  }
  if (closing != 0) throw Error(closing == ']' ? "a bracket is not closed" : "a quote is not closed");
  for (std::string& cell : cells) cell = model::trim(cell);
  return cells;
}

std::vector<std::string> words_of(const std::string& line) {
  std::vector<std::string> words = cells_of(line, " \t,;");
  std::erase(words, "");
  return words;
}

/// How the rows of a table are parted, and where they have the host.
struct Table {
  std::string separators;
  std::size_t column = 0;

  std::vector<std::string> cells_in(const std::string& line) const {
    return separators == " " ? words_of(line) : cells_of(line, separators);
  }
};

std::optional<Table> table_under(const std::string& header) {
  const std::size_t separator = header.substr(0, header.find('#')).find_first_of(",;\t");
  Table table{separator == std::string::npos ? " " : header.substr(separator, 1)};
  std::vector<std::string> titles = table.cells_in(model::lower_case(header));
  for (std::string& title : titles)
    std::erase_if(title, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  for (const char* title :
       {"hostname", "hostnames", "host", "hosts", "nodename", "nodelist", "node", "nodes", "fqdn", "name"}) {
    table.column = std::ranges::find(titles, title) - titles.begin();
    if (table.column < titles.size()) return table;
  }
  return std::nullopt;
}

/// MPI's files have "slots=8" or ":8" after a name.
std::vector<std::string> names_in(const std::string& line) {
  std::string joined = line;
  for (const char* spaced : {" =", "= "}) boost::replace_all(joined, spaced, "=");
  std::vector<std::string> words = words_of(joined);
  if (words.empty()) return words;
  words.erase(
      std::remove_if(words.begin() + 1, words.end(), [](const auto& word) { return model::matches_glob("*=*", word); }),
      words.end());
  for (std::string& word : words) {
    const std::size_t colon = word.find_last_not_of("0123456789");
    if (colon != std::string::npos && word[colon] == ':') word.erase(colon);
  }
  return words;
}

/// Whether the later words of the lines, such as racks or addresses, are unlike all first ones but for digits.
bool is_table_without_header(const std::vector<std::vector<std::string>>& rows) {
  std::array<std::set<std::string>, 2> stems;
  for (const std::vector<std::string>& row : rows) {
    for (const std::string& word : row) {
      const std::string name = normal_name(word);
      stems.at(&word == row.data() ? 0 : 1).insert(name.substr(0, name.find_first_of("0123456789[.")));
    }
  }
  return rows.size() > 1 && std::ranges::all_of(rows, [](const auto& row) { return row.size() > 1; }) &&
         std::ranges::none_of(stems[1], [&](const std::string& stem) { return stems[0].contains(stem); });
}

std::vector<Line> lines_in(const os::Path& file) {
  std::string text = os::read_file(file);
  if (text.find('\0') != std::string::npos) {
    throw Error(fmt::format("{}: the file is not UTF-8 text; save it as UTF-8", file.string()));
  }
  boost::erase_all(text, model::kByteOrderMark);
  boost::replace_all(text, "\xc2\xa0", " ");
  boost::replace_all(text, "\r\n", "\n");
  boost::replace_all(text, "\r", "\n");
  std::vector<Line> lines;
  std::istringstream stream(text);
  Line line{1};
  for (; std::getline(stream, line.text); ++line.number) {
    const std::size_t first = line.text.find_first_not_of(" \t,;");
    if (first != std::string::npos && line.text[first] != '#') lines.push_back(line);
  }
  return lines;
}

}  // namespace

std::vector<std::string> read_host_list(const os::Path& file) {
  const std::vector<Line> lines = lines_in(file);
  std::vector<std::string> hosts;
  std::vector<std::vector<std::string>> rows;
  std::optional<Table> table;
  for (const Line& line : lines) {
    try {
      if (&line == lines.data() && (table = table_under(line.text))) continue;
      std::vector<std::string> names = table ? table->cells_in(line.text) : names_in(line.text);
      if (table && (table->column >= names.size() || names[table->column].empty())) throw Error("the row has no host");
      if (table) names = {names[table->column]};
      for (const std::string& name : rows.emplace_back(names))
        std::ranges::move(expand_range(name), std::back_inserter(hosts));
      if (&line == &lines.back() && is_table_without_header(rows))
        throw Error("this looks like a table; begin it with a header that calls the column of hosts \"host\"");
    } catch (const Error& error) {
      throw Error(fmt::format("{}:{}: {}", file.string(), line.number, model::clean_line(error.what())));
    }
  }
  if (hosts.empty()) throw Error(fmt::format("{}: the list of expected hosts names no host", file.string()));
  return hosts;
}

std::vector<std::string> missing_hosts(const std::vector<std::string>& expected,
                                       const std::vector<std::string>& present) {
  std::set<std::string> names;
  std::set<std::string> short_names;
  for (const std::string& host : present) {
    names.insert(normal_name(host));
    short_names.insert(short_name(normal_name(host)));
  }
  std::map<std::string, std::set<std::string>> namesakes;
  for (const std::string& host : expected) {
    const std::string name = normal_name(host);
    if (name != short_name(name)) namesakes[short_name(name)].insert(name);
  }

  std::set<std::string> reported;
  std::vector<std::string> missing;
  for (const std::string& host : expected) {
    const std::string name = normal_name(host);
    // One "node1" cannot stand for both node1.east and node1.west.
    const bool by_short_name = names.contains(short_name(name)) && namesakes[short_name(name)].size() == 1;
    if (names.contains(name) || short_names.contains(name) || by_short_name) continue;
    if (reported.insert(name).second) missing.push_back(host);
  }
  return missing;
}

}  // namespace clgate::fleet
