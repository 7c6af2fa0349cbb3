#include "runner/journal_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "judge/interruption.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/system.hpp"
#include "protocol/own_checks.hpp"
#include "report/causes.hpp"
#include "report/shell_commands.hpp"

namespace clgate::runner {
namespace {

constexpr std::size_t kLargestJournal = std::size_t{1} << 30;
constexpr double kSecondsBetweenSyncs = 0.5;

std::string boot_id() {
  return std::string(model::trim(os::read_kernel_file("/proc/sys/kernel/random/boot_id").value_or("")));
}

std::string hash_of_own_checks(const std::string& folder) {
  if (folder.empty()) return "";
  std::string hashes;
  for (const protocol::OwnCheck& check : protocol::own_checks_in(folder))
    hashes += check.info.id + os::hash_of(os::read_file(check.file, SIZE_MAX));
  return os::hash_of(hashes);
}

/// Results stand only for the checks, the card and the build of the driver that gave them.
void require_same_run(const model::HostRun& before, const model::HostRun& run,
                      const std::vector<model::DeviceInfo>& devices, const os::Path& path) {
  const auto asked_for = [](const model::HostRun& one) {
    return std::tie(one.version, one.options.selection, one.options.execution.seed, one.options.execution.bus_limit);
  };
  if (!before.devices.empty() && asked_for(before) != asked_for(run)) {
    throw Error(
        fmt::format("--resume: {} is of another run. Repeat that one's options, or leave out --resume to start anew\n"
                    "  clgate {} ran: {}",
                    path.string(), before.version, report::run_command(before.options)));
  }
  for (const model::DeviceResult& result : before.devices) {
    const model::DeviceInfo& was = result.device;
    const auto is = std::ranges::find(devices, was.selector, &model::DeviceInfo::selector);
    if (is == devices.end() || (model::is_same_device(was, *is) && driver_of(was) == driver_of(*is))) continue;
    throw Error(
        fmt::format("--resume: {} is of another card, build of the driver or setting of its variables. Leave out "
                    "--resume to start anew\n  {} was {} with driver {}, and is {} with driver {}",
                    path.string(), was.selector, was.name, driver_of(was), is->name, driver_of(*is)));
  }
}

}  // namespace

JournalWriter::JournalWriter(const os::Path& out, const model::HostRun& run,
                             const std::vector<model::DeviceInfo>& devices) {
  if (out.empty()) return;
  const os::Path path = out / model::kJournalFile;
  model::Journal journal;
  if (run.options.execution.resume && exists(path))
    journal = model::parse_journal(os::read_file(path, kLargestJournal));
  require_same_run(journal.run, run, devices, path);
  const std::string own_checks = hash_of_own_checks(run.options.selection.checks);
  if (!journal.run.devices.empty() && journal.own_checks != own_checks)
    throw Error("--resume: the files in --checks have changed since that run. Leave out --resume to start anew");
  file_ = os::Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  last_line_ = end_ = static_cast<off_t>(journal.whole_bytes);
  if (::ftruncate(file_.number(), end_) != 0) file_ = os::Descriptor();
  ::fsync(os::Descriptor(::open(out.c_str(), O_RDONLY | O_CLOEXEC)).number());
  take_over(std::move(journal));
  write({.run = run, .boot = boot_id(), .own_checks = own_checks});
}

void JournalWriter::take_over(model::Journal journal) {
  for (const auto& [number, worker] : journal.open) {
    model::DeviceResult& device = journal.run.devices[worker.device];
    write(
        {.worker = number, .finished = device.checks.emplace_back(judge::culprit_of(journal, worker)), .ended = true});
    if (journal.boot == boot_id()) continue;
    for (const std::string& id : worker.unfinished) suspects_.emplace(device.device.selector, id);
  }
  earlier_ = std::move(journal.run.devices);
}

const model::DeviceResult* JournalWriter::earlier(const model::DeviceInfo& device) const {
  const auto is_it = [&](const model::DeviceResult& result) { return result.device.selector == device.selector; };
  const auto found = std::ranges::find_if(earlier_, is_it);
  return found == earlier_.end() ? nullptr : &*found;
}

std::vector<model::DeviceResult> JournalWriter::vanished(const std::vector<model::DeviceInfo>& devices) const {
  model::Journal gone;
  for (const model::DeviceResult& result : earlier_) {
    if (std::ranges::count(devices, result.device.selector, &model::DeviceInfo::selector) > 0) continue;
    gone.run.devices.emplace_back(result).problems.push_back(
        {"Run.Resume", model::Verdict::fail, "a card has vanished: the journal has it, and it is no longer found"});
  }
  return judge::interrupted_run(gone).devices;
}

void JournalWriter::write(const model::JournalEntry& entry) {
  const std::lock_guard lock(mutex_);
  if (!file_.is_open()) return;
  const std::string line = to_text(entry);
  if (!os::write_all(file_.number(), line)) {
    failure_ = fmt::format("the journal stopped early: {}", std::generic_category().message(errno));
    // The last whole line makes room for one that says why nothing follows.
    if (::ftruncate(file_.number(), last_line_) == 0)
      os::write_all(file_.number(), to_text(model::JournalEntry{.disk_full = true}));
    file_ = os::Descriptor();
    return;
  }
  last_line_ = std::exchange(end_, end_ + std::ssize(line));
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
  // A probe need not be among the checks.
  const model::CheckInfo info = checks_.contains(id) ? *checks_.at(id) : model::CheckInfo{.id = id};
  model::CheckResult check{info, seen, judge_.judge(info, seen), model::round_to_digits(seconds, 3)};
  if (judge::wants_more(check, {}) || seen.measurement)
    check.judgement = {model::Verdict::inconclusive, model::Cause::unsettled};
  report::put_into_words(check, options_, device_);
  writer_.write({.worker = worker, .finished = std::move(check)});
}

}  // namespace clgate::runner
