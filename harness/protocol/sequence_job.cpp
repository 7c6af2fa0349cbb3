#include "protocol/sequence_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <sstream>

#include "sequence/features.hpp"

namespace clgate::protocol {

std::set<std::string> left_out_for(const Job& job, int devices) {
  std::set<std::string> left_out = job.precautions.avoid;
  left_out.insert(job.precautions.harmful.begin(), job.precautions.harmful.end());
  // Its clFlush runs the whole queue, which is legal, and so waits for a user event that is set only afterwards.
  if (job.device.platform == kSimulator) left_out.insert("user-event");
  if (devices > 1) left_out.insert(job.peer_avoid.begin(), job.peer_avoid.end());
  std::erase_if(left_out, [](const std::string& entry) { return !sequence::can_have(entry, true); });
  return left_out;
}

std::string to_text(const Position& position) {
  const sequence::Capabilities& has = position.capabilities;
  std::string text = fmt::format("{} {} {} {} {:d} {:d}", position.index, has.devices, has.sub_buffer_alignment,
                                 has.largest_buffer, has.out_of_order, has.migrates_svm);
  for (const model::ObjectKind kind : has.kinds) text += fmt::format(" {}", model::name_of(kind));
  return text;
}

Position parse_position(const std::string& text, const Job& job) {
  Position position;
  sequence::Capabilities& has = position.capabilities;
  std::istringstream words(text);
  words >> position.index >> has.devices >> has.sub_buffer_alignment >> has.largest_buffer >> has.out_of_order >>
      has.migrates_svm;
  for (std::string word; words >> word;) {
    if (const auto kind = model::from_name<model::ObjectKind>(word)) has.kinds.insert(*kind);
  }
  has.left_out = left_out_for(job, has.devices);
  return position;
}

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace clgate::protocol
