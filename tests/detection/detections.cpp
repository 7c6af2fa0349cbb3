#include "detection/detections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "model/text.hpp"

namespace clgate::test {

std::string Detection::script(const std::string& command) const {
  const bool is_option = extra.starts_with("--");
  return fmt::format("{} clgate {} --filter {} {}", is_option ? "" : extra, command, check, is_option ? extra : "");
}

std::vector<Detection> detections() {
  std::vector<Detection> all;
  for (const os::Path& table : os::files_in(CLGATE_SOURCE_DIR "/tests/detection", ".tsv")) {
    for (const std::string& line : model::split(os::read_file(table), "\n")) {
      if (line.starts_with('#')) continue;
      std::istringstream columns(line);
      Detection& row = all.emplace_back();
      for (std::string* column : {&row.faults, &row.check, &row.signature, &row.extra, &row.baseline_faults})
        std::getline(columns, *column, '\t');
      if (row.faults == "none") row.faults.clear();
      row.needs_new_pocl = row.extra.starts_with("pocl-7.1");
      if (row.needs_new_pocl) row.extra = model::trim(row.extra.substr(std::strlen("pocl-7.1")));
    }
  }
  return all;
}

std::vector<std::string> modes_of_class(const std::string& wanted) {
  std::vector<std::string> names;
  for (const std::string& line : model::split(Sandbox().shell(model::shell_word(CLGATE_FAULT_LIST)).out, "\n")) {
    const std::vector<std::string> columns = model::split(line, "\t");
    if (columns.at(1) == wanted) names.push_back(columns[0]);
  }
  return names;
}

std::string as_name(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return text;
}

}  // namespace clgate::test
