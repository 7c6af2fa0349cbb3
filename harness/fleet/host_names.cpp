#include "fleet/host_names.hpp"

#include <fmt/format.h>

#include <regex>

#include "model/text.hpp"
#include "os/error.hpp"

namespace clgate::fleet {
namespace {

constexpr std::size_t kMostHosts = 100'000;
constexpr std::size_t kMostDigits = 9;
constexpr std::size_t kLongestRange = 10'000;

bool is_host_name(const std::string& text) {
  return model::matches_glob("[A-Za-z0-9]*", text) && !model::matches_glob("*[!A-Za-z0-9._-]*", text);
}

/// The numbers of "01-03,7". Each is as wide as the start of its span.
std::vector<std::string> numbers_in(const std::string& list) {
  static const std::regex span("([0-9]{1,9})(?:-([0-9]{1,9}))?");
  std::vector<std::string> numbers;
  for (const std::string& part : model::split(list, ", ")) {
    std::smatch match;
    if (!std::regex_match(part, match, span)) throw Error(fmt::format("'{}' is no number or span of numbers", part));
    const int first = std::stoi(match[1]);
    const int last = match[2].matched ? std::stoi(match[2]) : first;
    if (last < first) throw Error(fmt::format("the span {} runs backwards", part));
    for (int number = first; number <= last && numbers.size() <= kMostHosts; ++number)
      numbers.push_back(fmt::format("{:0{}}", number, match[1].length()));
  }
  if (numbers.empty()) throw Error("the brackets are empty");
  return numbers;
}

/// Numbers of one width, in order.
std::vector<std::string> spans_of(const std::set<std::string>& numbers) {
  std::vector<std::string> spans;
  for (auto first = numbers.begin(); first != numbers.end();) {
    auto last = first;
    while (std::next(last) != numbers.end() && std::stoi(*std::next(last)) == std::stoi(*last) + 1) ++last;
    spans.push_back(first == last ? *first : fmt::format("{}-{}", *first, *last));
    first = std::next(last);
  }
  return spans;
}

}  // namespace

HostNames::HostNames(const std::vector<std::string>& all) {
  for (const std::string& name : all) {
    if (normal_name(name).find('.') != std::string::npos) identify(name);
  }
}

std::string HostNames::identify(const std::string& name) {
  const std::string normal = normal_name(name);
  const std::string brief = short_name(normal);
  std::map<std::string, std::string>& namesakes = spellings_[brief];
  if (namesakes.size() == 1 && normal == brief) return namesakes.begin()->second;
  if (namesakes.size() == 1 && namesakes.contains(brief)) namesakes = {{normal, namesakes.at(brief)}};
  return namesakes.try_emplace(normal, name).first->second;
}

std::string as_range(const std::set<std::string>& hosts) {
  // Slurm knows nodes by their short names, and takes no text after a bracket.
  std::map<std::string, std::set<std::string>> namesakes;
  for (const std::string& host : hosts) namesakes[short_name(host)].insert(host);
  std::map<std::string, std::map<std::size_t, std::set<std::string>>> numbers;  // by prefix, and by width
  std::vector<std::string> parts;
  for (const auto& [brief, names] : namesakes) {
    const std::size_t digits = brief.find_last_not_of("0123456789") + 1;
    if (names.size() > 1 || digits == 0) {
      parts.insert(parts.end(), names.begin(), names.end());
    } else if (digits == brief.size() || brief.size() - digits > kMostDigits) {
      parts.push_back(brief);
    } else {
      numbers[brief.substr(0, digits)][brief.size() - digits].insert(brief.substr(digits));
    }
  }
  for (const auto& [prefix, by_width] : numbers) {
    std::vector<std::string> spans;
    for (const auto& [width, of_width] : by_width) std::ranges::move(spans_of(of_width), std::back_inserter(spans));
    const std::string list = model::join(spans, ",");
    parts.push_back(list.find_first_of(",-") == std::string::npos ? prefix + list
                                                                  : fmt::format("{}[{}]", prefix, list));
  }
  std::ranges::sort(parts);
  return model::join(parts, ",");
}

std::vector<std::string> expand_range(const std::string& range) {
  if (range.size() > kLongestRange) throw Error("it is too long for a host's name");
  std::vector<std::string> hosts{""};
  for (std::size_t at = 0; at < range.size();) {
    const std::size_t open = range.find('[', at);
    const std::size_t close = range.find(']', open);
    if (open != std::string::npos && close == std::string::npos) throw Error("a bracket is not closed");
    const std::vector<std::string> numbers =
        open == std::string::npos ? std::vector<std::string>{""} : numbers_in(range.substr(open + 1, close - open - 1));
    if (hosts.size() * numbers.size() > kMostHosts) throw Error(fmt::format("it names over {} hosts", kMostHosts));
    std::vector<std::string> longer;
    for (const std::string& start : hosts) {
      for (const std::string& number : numbers)
        longer.push_back(fmt::format("{}{}{}", start, range.substr(at, open - at), number));
    }
    hosts = std::move(longer);
    at = open == std::string::npos ? open : close + 1;
  }
  if (!is_host_name(hosts.front())) throw Error(fmt::format("'{}' is no host's name", model::clip(range, 80)));
  return hosts;
}

}  // namespace clgate::fleet
