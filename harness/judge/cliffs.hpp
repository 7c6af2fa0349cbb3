#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/results.hpp"

namespace clgate::judge {

/// One size of a series, with every figure in GB/s.
struct CurvePoint {
  std::string check;
  std::uint64_t bytes = 0;
  double wall = 0;
  std::optional<double> event;
  std::optional<double> host_copy;
};

/// The measured series of a device, by name, each in order of size.
std::map<std::string, std::vector<CurvePoint>> series_of(const std::vector<model::CheckResult>& checks);

std::vector<model::Cliff> find_cliffs(const std::string& series, const std::vector<CurvePoint>& curve);
std::vector<model::Cliff> find_cliffs(const std::vector<model::CheckResult>& checks);

/// One sentence that says where the rate falls and whose fall it is.
std::string describe(const model::Cliff& cliff);

}  // namespace clgate::judge
