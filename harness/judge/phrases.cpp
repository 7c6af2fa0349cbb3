#include "judge/phrases.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/text.hpp"

namespace clgate::judge {

std::string percent(double loss) { return model::format_share(stats::share_of(loss)); }

std::string change_of(double loss) { return percent(loss) + (loss > 0 ? " slower" : " faster"); }

std::string change_of(double loss, model::Aspect aspect) {
  return is_processor_time(aspect) ? model::format_number(std::exp(loss)) + " times as much" : change_of(loss);
}

std::string measured_value(const Point& point) {
  const model::Unit unit = point.measurement->unit;
  return format_value(point.reference * std::exp(unit == model::Unit::microseconds ? point.loss.raw : -point.loss.raw),
                      unit);
}

std::string tolerance_text(const Point& point) {
  return fmt::format("{}tolerance {}%", point.overhead ? "overhead " : "", point.tolerance_percent);
}

std::string confirmed_by(std::size_t processes) {
  return "confirmed in " + model::count_of(processes - 1, "fresh process", "fresh processes");
}

std::string confirmation(std::size_t processes, const Policy& policy) {
  if (processes == 1) return "unconfirmed: seen in one process";
  return policy.fewest_to_fail > 1 ? confirmed_by(processes) : fmt::format("over {} processes", processes);
}

}  // namespace clgate::judge
