#include "program/audit_runs.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "os/error.hpp"
#include "os/guest.hpp"
#include "os/signals.hpp"
#include "os/stopwatch.hpp"
#include "program/launch.hpp"
#include "protocol/layer.hpp"

namespace clgate::program::audit {
namespace {

/// How long a program has to end by itself after a signal to stop.
constexpr double kGraceSeconds = 5;

os::Descriptor create_output(const os::Path& path) {
  os::Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!file.is_open()) throw_errno("cannot create " + path.string());
  return file;
}

std::uintmax_t output_size(const Run& run) { return file_size(run.out()) + file_size(run.err()); }

void throw_if_interrupted() {
  os::throw_if_stopped();
  if (os::Guest::interruption() != 0) throw Error("stopped by " + os::signal_name(os::Guest::interruption()));
}

}  // namespace

Runs::Runs(const std::vector<std::string>& command, const std::vector<std::string>& compared)
    : launch_(launch_with_layer(command)) {
  launch_.environment[protocol::kAuditVariable] = absolute(folder_.path());
  for (const std::string& path : compared)
    files_.emplace_back(path, folder_.path() / fmt::format("original-{}", files_.size()));
}

// The layer's own waits add up to some 8 s, and copies in place of maps can cost a multiple of the run.
double Runs::deadline_seconds() const { return 12 + 20 * (first_ ? first_->seconds : 0); }

void Runs::write_plan(const Plan& plan) const {
  using protocol::Treatment;
  std::string text = fmt::format("{}\n", static_cast<int>(plan.behaviour));
  for (const SiteId site : plan.altered) text += fmt::format("{} {}\n", static_cast<int>(Treatment::altered), site);
  for (const SiteId site : plan.settled) text += fmt::format("{} {}\n", static_cast<int>(Treatment::settled), site);
  os::write_file(folder_.path() / protocol::kPlanFile, text);
}

void Runs::watch(Run& run) {
  using namespace std::chrono_literals;
  const os::Descriptor out = create_output(run.out());
  const os::Descriptor err = create_output(run.err());
  launch_.descriptors = {
      {STDIN_FILENO, input_.rewind(folder_.path())}, {STDOUT_FILENO, out.number()}, {STDERR_FILENO, err.number()}};
  const std::uintmax_t most_output = first_ ? 4 * output_size(*first_) + (256 << 20) : UINTMAX_MAX;
  const os::Stopwatch stopwatch;
  std::optional<os::Stopwatch> since_signal;
  os::Guest guest(launch_);
  for (; os::stop_signal() == 0; input_.feed(2ms)) {
    if (const auto ending = guest.poll()) {
      run.ending = *ending;
      break;
    }
    if (os::Guest::interruption() != 0 && !since_signal) since_signal.emplace();
    run.is_overdue = (first_ && stopwatch.seconds() > deadline_seconds()) || output_size(run) > most_output;
    if (run.is_overdue || (since_signal && since_signal->seconds() > kGraceSeconds)) break;
  }
  run.seconds = stopwatch.seconds();
}

Run Runs::run(const Plan& plan) {
  throw_if_interrupted();
  Run run;
  const os::Path notes = folder_.path() / protocol::kNotesFile;
  create_output(notes);
  write_plan(plan);
  for (ComparedFile& file : files_) file.prepare_for_run();
  ++count_;
  watch(run);
  throw_if_interrupted();
  rename(notes, run.notes_file());
  run.notes.read(run.notes_file());
  for (std::size_t index = 0; index < files_.size(); ++index) files_[index].collect(run.file(index));
  if (!first_) first_ = run;
  return run;
}

void Runs::put_back_files() {
  for (std::size_t index = 0; index < files_.size(); ++index)
    files_[index].leave_with(first_ ? first_->file(index) : os::Path());
}

}  // namespace clgate::program::audit
