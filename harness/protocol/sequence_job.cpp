#include "protocol/sequence_job.hpp"

#include <fmt/core.h>

#include <chrono>
#include <sstream>

namespace clgate::protocol {

std::set<std::string> left_out_for(const Job& job, int devices) {
  std::set<std::string> left_out = job.avoid;
  // Its clFlush runs the whole queue, which is legal, and so waits for a user event that is set only afterwards.
  if (job.device.platform == kSimulator) left_out.insert("user-event");
  if (devices > 1) left_out.insert(job.peer_avoid.begin(), job.peer_avoid.end());
  return left_out;
}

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
  has.left_out = left_out_for(job, has.devices);
  return position;
}

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace clgate::protocol
