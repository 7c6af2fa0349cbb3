#include "runner/journal_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "model/shell_commands.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/system.hpp"

namespace clgate::runner {
namespace {

constexpr std::size_t kLargestJournal = std::size_t{1} << 30;
constexpr double kSecondsBetweenSyncs = 0.5;

std::string boot_id() {
  return std::string(model::trim(os::read_kernel_file("/proc/sys/kernel/random/boot_id").value_or("")));
}

}  // namespace

JournalWriter::JournalWriter(const os::Path& out, const model::HostRun& run) {
  if (out.empty()) return;
  const os::Path path = out / model::kJournalFile;
  model::Journal journal;
  if (run.options.execution.resume && exists(path))
    journal = model::parse_journal(os::read_file(path, kLargestJournal));
  const model::Options& before = journal.run.options;
  if (!journal.run.devices.empty() &&
      (journal.run.version != run.version || before.selection != run.options.selection ||
       before.execution.seed != run.options.execution.seed)) {
    throw Error(
        fmt::format("--resume: {} is of another run. Repeat that one's options, or leave out --resume to start anew\n"
                    "  clgate {} ran: {}",
                    path.string(), journal.run.version, model::run_command(before)));
  }
  file_ = os::Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (::ftruncate(file_.number(), static_cast<off_t>(journal.whole_bytes)) != 0) file_ = os::Descriptor();
  ::fsync(os::Descriptor(::open(out.c_str(), O_RDONLY | O_CLOEXEC)).number());
  take_over(std::move(journal));
  write({.run = run, .boot = boot_id()});
}

void JournalWriter::take_over(model::Journal journal) {
  for (const auto& [number, worker] : journal.open) {
    model::DeviceResult& device = journal.run.devices[worker.device];
    write({.worker = number, .finished = device.checks.emplace_back(culprit_of(journal, worker)), .ended = true});
    if (journal.boot == boot_id()) continue;
    for (const std::string& id : worker.unfinished) suspects_.emplace(device.device.selector, id);
  }
  earlier_ = std::move(journal.run.devices);
}

const model::DeviceResult* JournalWriter::earlier(const model::DeviceInfo& device) const {
  for (const model::DeviceResult& result : earlier_) {
    if (result.device.selector != device.selector) continue;
    if (result.device.key == device.key && result.device.driver_version == device.driver_version) return &result;
    throw Error(fmt::format("--resume: the journal has {} with driver {} as {}, which now is {} with driver {}",
                            result.device.name, result.device.driver_version, device.selector, device.name,
                            device.driver_version));
  }
  return nullptr;
}

std::vector<model::DeviceResult> JournalWriter::vanished(const std::vector<model::DeviceInfo>& devices) const {
  model::Journal gone;
  for (const model::DeviceResult& result : earlier_) {
    if (std::ranges::count(devices, result.device.selector, &model::DeviceInfo::selector) > 0) continue;
    gone.run.devices.emplace_back(result).problems.push_back(
        {"Run.Resume", model::Verdict::fail, "a card has vanished: the journal has it, and it is no longer found"});
  }
  return interrupted_run(gone).devices;
}

void JournalWriter::write(const model::JournalEntry& entry) {
  const std::lock_guard lock(mutex_);
  if (!file_.is_open()) return;
  if (!os::write_all(file_.number(), to_text(entry))) file_ = os::Descriptor();
  if (entry.checks.empty() && (entry.running.empty() || since_sync_.seconds() < kSecondsBetweenSyncs)) return;
  ::fdatasync(file_.number());
  since_sync_ = {};
}

DeviceJournal::DeviceJournal(JournalWriter& writer, const model::DeviceResult& result,
                             const std::vector<model::CheckInfo>& checks, const judge::Judge& judge,
                             const model::Options& options)
    : writer_(writer),
      device_(result.device),
      earlier_(writer.earlier(result.device)),
      judge_(judge),
      options_(options) {
  for (const model::CheckInfo& check : checks) checks_[check.id] = &check;
  writer_.write({.device = result});
}

std::span<const model::CheckResult> DeviceJournal::earlier() const {
  return earlier_ == nullptr ? std::span<const model::CheckResult>() : earlier_->checks;
}

int DeviceJournal::begin(const std::vector<std::string>& ids) {
  const int worker = writer_.new_worker();
  writer_.write({.worker = worker, .selector = device_.selector, .checks = ids});
  return worker;
}

void DeviceJournal::finished(int worker, const std::string& id, const model::Observation& seen, double seconds) {
  const model::CheckInfo& info = *checks_.at(id);
  const judge::Ruling ruling = judge_.judge(info, seen, {});
  model::CheckResult check{info, seen, ruling.judgement, model::round_to_digits(seconds, 3)};
  if (ruling.wants_more || seen.measurement) {
    const std::string cause = "the run ended before it was settled";
    check.judgement = {model::Verdict::inconclusive, cause, cause};
  }
  if (is_red(check.judgement.verdict)) check.rerun = rerun_command(options_, device_, id);
  writer_.write({.worker = worker, .finished = std::move(check)});
}

}  // namespace clgate::runner
