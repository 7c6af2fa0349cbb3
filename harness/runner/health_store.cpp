#include "runner/health_store.hpp"

#include <fmt/format.h>

#include "os/error.hpp"
#include "os/lock.hpp"
#include "os/stopwatch.hpp"

namespace clgate::runner {

using model::Health;

void HealthStore::go_on_alone(Health health, std::string why) {
  findings_.push_back({health, std::move(why)});
  folder_.clear();
}

void HealthStore::load(const os::Path& file, bool may_replace) {
  if (!exists(file)) return;
  const std::string text = os::read_file(file);
  try {
    state_ = model::parse_health(text, file);
  } catch (const Error& error) {
    if (!may_replace) throw;
    const os::Path kept = os::Path(file) += ".damaged";
    rename(file, kept);
    state_.next_record = 0;  // so that the errors which the log still has are latched again
    findings_.push_back(
        {Health::healthy, fmt::format("{}\nit is now {}, and counting begins anew", error.what(), kept.string())});
  }
}

void HealthStore::update(const std::function<void(model::NodeHealth&)>& change) {
  const os::Path file = folder_ / model::kHealthFile;
  std::optional<os::Lock> lock;
  const auto with_folder = [&](const auto& work) {
    try {
      if (is_shared()) work();
    } catch (const std::runtime_error& error) {
      go_on_alone(Health::cannot_tell, error.what());
    }
  };
  with_folder([&] {
    if (!is_directory(folder_)) os::prepare_folder(folder_);
    const os::Stopwatch waiting;
    const bool is_held = lock.emplace(
                                 folder_, [] {}, patience_)
                             .is_held();
    patience_ -= waiting.seconds();
    load(file, is_held);
    if (!is_held) go_on_alone(Health::healthy, "not stored, since the state is held by " + os::holder_of_lock(folder_));
  });
  if (!is_shared()) lock.reset();
  const model::NodeHealth before = state_;
  change(state_);
  with_folder([&] {
    if (state_ == before) return;
    os::remove_drafts(folder_);
    os::write_file(file, to_text(state_));
  });
}

}  // namespace clgate::runner
