#include "runner/worker_output.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/erase.hpp>
#include <utility>

#include "model/text.hpp"
#include "protocol/messages.hpp"

namespace clgate::runner {
namespace {

using protocol::kEndOfOutput;

constexpr std::size_t kKeptAtEachEnd = std::size_t{4} << 20;
constexpr std::size_t kLongestTail = 1500;

}  // namespace

void WorkerOutput::feed(std::string_view bytes) {
  tail_ += bytes;
  boost::algorithm::erase_all(tail_, kEndOfOutput);
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kLongestTail));

  std::size_t from = current_.size() - std::min(current_.size(), kEndOfOutput.size());
  current_ += bytes;
  for (std::size_t end = 0; (end = current_.find(kEndOfOutput, std::exchange(from, 0))) != std::string::npos;) {
    finished_.push_back(cut_to(end));
    current_.erase(0, kEndOfOutput.size());
  }
  // With room to spare, so that the bytes are seldom moved.
  if (current_.size() > 4 * kKeptAtEachEnd) {
    current_.erase(kKeptAtEachEnd, kKeptAtEachEnd);
    left_out_ += kKeptAtEachEnd;
  }
}

std::string WorkerOutput::cut_to(std::size_t size) {
  std::string text = current_.substr(0, size);
  current_.erase(0, size);
  if (size <= 2 * kKeptAtEachEnd) return text;
  const std::size_t excess = size - 2 * kKeptAtEachEnd;
  return text.replace(kKeptAtEachEnd, excess,
                      fmt::format("\n[clgate] {} bytes are left out here\n", excess + std::exchange(left_out_, 0)));
}

std::string WorkerOutput::take() {
  if (finished_.empty()) return cut_to(current_.size());
  std::string text = std::move(finished_.front());
  finished_.pop_front();
  return text;
}

std::string WorkerOutput::tail() const { return std::string(model::trim(model::clean_text(tail_))); }

}  // namespace clgate::runner
