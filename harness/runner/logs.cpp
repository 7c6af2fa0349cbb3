#include "runner/logs.hpp"

#include <algorithm>

#include "model/failure.hpp"

namespace clgate::runner {
namespace {

/// Beyond this for one device, only the end of each further text is kept.
constexpr std::size_t kLogBudget = std::size_t{256} << 20;
constexpr std::size_t kKeptBeyondBudget = 16 << 10;

/// CI services refuse artifacts with a colon in their name.
std::string as_file_name(std::string text) {
  std::ranges::replace_if(
      text,
      [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.' && letter != '_' && letter != '+'; },
      '-');
  return text;
}

}  // namespace

void Logs::keep(const std::string& id, const model::Observation& seen, std::string text, bool is_trace) {
  const bool may_be_red = has_failed(seen) || seen.trait || seen.measurement;
  if (!files_.keeps_files() || text.empty() || !(is_trace || may_be_red)) return;
  Log& kept = logs_[{id, is_trace}];
  if (kept.is_of_failure && !has_failed(seen)) return;
  bytes_ -= kept.text.size();
  if (bytes_ + text.size() > kLogBudget && text.size() > kKeptBeyondBudget)
    text = "[clgate] the run has kept all that it can, so only the end follows\n" +
           text.substr(text.size() - kKeptBeyondBudget);
  bytes_ += text.size();
  kept = {std::move(text), has_failed(seen)};
}

void Logs::write(model::DeviceResult& result) {
  const os::Path folder = os::Path("logs") / as_file_name("device-" + result.device.selector);
  for (model::CheckResult& check : result.checks) {
    for (const bool is_trace : {false, true}) {
      const auto log = logs_.find({check.info.id, is_trace});
      if (log == logs_.end() || !(is_trace || is_red(check.judgement.verdict))) continue;
      const std::string name = as_file_name(check.info.id) + (is_trace ? ".trace" : ".log");
      if (const os::Path file = files_.write(folder / name, log->second.text); !file.empty())
        check.files.push_back(file);
    }
  }
  logs_.clear();
  bytes_ = 0;
}

}  // namespace clgate::runner
