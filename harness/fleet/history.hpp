#pragma once

// The rates of cards over time, as reports plot them and other tools take them.

#include <map>
#include <string>
#include <vector>

#include "model/card.hpp"
#include "model/results.hpp"

namespace clgate::fleet {

/// A rate, or the geometric mean of a curve's bandwidths.
struct Figure {
  std::string name;  ///< a check's id, or "Readback, pinned memory"
  model::Unit unit = model::Unit::gigabytes_per_second;
  double value = 0;
  double lowest = 0;  ///< and highest, of the processes
  double highest = 0;
  std::size_t ids = 0;  ///< a hash; a curve of other rates is another figure
};

std::vector<Figure> rates_of(const model::DeviceResult& result);

/// Each is the mean of those of its rates that are in the smallest profile that has the curve. Every profile then
/// gives the same figure, and a history can go on across them.
std::vector<Figure> curves_of(const model::DeviceResult& result);

/// One curve of one card, by the start of each run.
struct Trend {
  struct Point {
    double value = 0;
    std::string driver_version;
  };

  std::string card;
  std::string curve;
  std::map<std::string, Point> points;
};

class History {
 public:
  void add(const model::HostRun& run);

  /// Those of more than one run.
  std::vector<Trend> trends() const;

 private:
  std::vector<model::Card> cards_;
  std::map<std::tuple<std::size_t, std::string, std::size_t>, Trend> trends_;  ///< by card, curve and ids
};

}  // namespace clgate::fleet
