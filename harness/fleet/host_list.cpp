#include "fleet/host_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/text.hpp"
#include "os/error.hpp"

namespace clgate::fleet {
namespace {

std::string normal_name(std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  return model::lower_case(host);
}

std::string short_name(const std::string& host) { return host.substr(0, host.find('.')); }

}  // namespace

std::vector<std::string> read_host_list(const os::Path& file) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string text = os::read_file(file);
  if (text.find('\0') != std::string::npos) {
    throw Error(fmt::format("{}: the file is not UTF-8 text; save it as UTF-8", file.string()));
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  std::vector<std::string> hosts;
  for (const std::string& line : model::split(text, "\r\n")) {
    std::ranges::move(model::split(line.substr(0, line.find('#')), " \t,"), std::back_inserter(hosts));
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
