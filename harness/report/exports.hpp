#pragma once

// Curves and rates in the formats of tools that keep a history. docs/ci.md describes them.

#include <array>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "fleet/history.hpp"

namespace clgate::report {

enum class ExportFormat { csv, benchmark_action, bencher };
constexpr auto names_of(ExportFormat) { return std::array{"csv", "benchmark-action", "bencher"}; }

/// Takes runs one by one and in any order, and keeps only their figures.
class Export {
 public:
  void add(const model::HostRun& run);

  bool empty() const { return records_.empty(); }

  /// Hands the text to `print` in pieces, and returns what the user should know of it.
  std::vector<std::string> write(ExportFormat format, const std::function<void(const std::string&)>& print) const;

 private:
  using Name = std::pair<std::string, model::Unit>;
  struct Values {
    double value;
    double lowest;
    double highest;
  };
  /// What one run measured on one card.
  struct Record {
    std::string host;
    model::DeviceInfo device;
    std::vector<std::pair<std::size_t, Values>> figures;  ///< by their place in `names_`
  };

  std::vector<std::string> write_csv(const std::function<void(const std::string&)>& print) const;

  std::multimap<std::string, Record> records_;  ///< by the start of the run
  std::vector<Name> names_;
  std::map<Name, std::size_t> places_;
  std::map<std::size_t, std::set<std::size_t>> members_;  ///< by place: each set of rates that it was the mean of
};

}  // namespace clgate::report
