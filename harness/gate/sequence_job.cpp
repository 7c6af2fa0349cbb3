#include "gate/sequence_job.hpp"

#include <fmt/core.h>

#include <chrono>
#include <sstream>

namespace clgate::gate {

std::string to_text(const Position& position) {
  const sequence::Capabilities& has = position.capabilities;
  return fmt::format("{} {} {} {} {:d}", position.index, has.devices, has.sub_buffer_alignment, has.largest_buffer,
                     has.out_of_order);
}

Position parse_position(const std::string& text, const Job& job) {
  Position position;
  sequence::Capabilities& has = position.capabilities;
  std::istringstream(text) >> position.index >> has.devices >> has.sub_buffer_alignment >> has.largest_buffer >>
      has.out_of_order;
  has.left_out = {job.avoid.begin(), job.avoid.end()};
  return position;
}

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace clgate::gate
