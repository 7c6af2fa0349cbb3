#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "judge/judge.hpp"
#include "model/journal.hpp"
#include "os/descriptor.hpp"
#include "os/files.hpp"
#include "os/stopwatch.hpp"

namespace clgate::runner {

/// Appends to the journal of a run, from any thread. A write that fails ends the journal, and the run goes on.
class JournalWriter {
 public:
  /// If `out` is empty, nothing is kept. With --resume it takes over the journal that is there, and records the checks
  /// that were running as errors. Throws Error if that is of other checks, cards or builds of their drivers.
  JournalWriter(const os::Path& out, const model::HostRun& run, const std::vector<model::DeviceInfo>& devices);

  /// What the run that is resumed had finished on this device, if it got to it.
  const model::DeviceResult* earlier(const model::DeviceInfo& device) const;

  /// What it had finished on devices that are not among these, each with a failure that says so.
  std::vector<model::DeviceResult> vanished(const std::vector<model::DeviceInfo>& devices) const;

  /// Checks that may have locked the machine up unseen, by the selector of their device.
  const std::set<std::pair<std::string, std::string>>& suspects() const { return suspects_; }

  /// Why the journal stopped before the run did; else empty.
  const std::string& failure() const { return failure_; }

  int new_worker() { return ++workers_; }
  void write(const model::JournalEntry& entry);

 private:
  void take_over(model::Journal journal);

  os::Descriptor file_;
  off_t last_line_ = 0;
  off_t end_ = 0;
  std::string failure_;
  std::mutex mutex_;
  os::Stopwatch since_sync_;
  std::atomic<int> workers_ = 0;
  std::vector<model::DeviceResult> earlier_;
  std::set<std::pair<std::string, std::string>> suspects_;
};

/// One device's part of it.
class DeviceJournal {
 public:
  DeviceJournal(JournalWriter& writer, const model::DeviceResult& result, const std::vector<model::CheckInfo>& checks,
                const judge::Judge& judge, const model::Options& options);

  std::span<const model::CheckResult> earlier() const;
  bool has_suspects() const { return !writer_.suspects().empty(); }
  bool is_suspect(const std::string& id) const { return writer_.suspects().contains({device_.selector, id}); }

  /// Returns the worker's number, once this is on the disk.
  int begin(const std::vector<std::string>& ids);
  void running(int worker, const std::string& id) { writer_.write({.worker = worker, .running = id}); }
  void finished(int worker, const std::string& id, const model::Observation& seen, double seconds);
  void end(int worker) { writer_.write({.worker = worker, .ended = true}); }

 private:
  JournalWriter& writer_;
  model::DeviceInfo device_;
  const model::DeviceResult* earlier_;
  std::map<std::string, const model::CheckInfo*> checks_;
  const judge::Judge& judge_;
  const model::Options& options_;
};

}  // namespace clgate::runner
