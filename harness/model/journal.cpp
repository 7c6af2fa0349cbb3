#include "model/journal.hpp"

#include "model/fields.hpp"
#include "model/groups.hpp"
#include "model/shell_commands.hpp"
#include "model/status.hpp"
#include "os/error.hpp"

namespace clgate::model {

void fields(auto& a, JournalEntry& entry) {
  a.optional("run", entry.run);
  a.optional("boot", entry.boot);
  a.optional("device", entry.device);
  a.optional("worker", entry.worker);
  a.optional("selector", entry.selector);
  a.optional("checks", entry.checks);
  a.optional("running", entry.running);
  a.optional("finished", entry.finished);
  a.optional("ended", entry.ended);
}

namespace {

void take_entry(JournalEntry entry, Journal& journal) {
  std::vector<DeviceResult>& devices = journal.run.devices;
  const auto place_of = [&](const std::string& selector) -> std::size_t {
    return std::ranges::find(devices, selector, [](const auto& one) { return one.device.selector; }) - devices.begin();
  };
  if (entry.run && devices.empty()) journal.run = std::move(*entry.run);
  if (entry.run) journal.boot = entry.boot;
  if (entry.device && place_of(entry.device->device.selector) == devices.size())
    devices.push_back(std::move(*entry.device));
  if (!entry.checks.empty() && place_of(entry.selector) < devices.size())
    journal.open[entry.worker] = {place_of(entry.selector), std::move(entry.checks)};
  const auto worker = journal.open.find(entry.worker);
  if (worker == journal.open.end()) return;
  if (entry.finished) {
    std::erase(worker->second.unfinished, entry.finished->info.id);
    devices[worker->second.device].checks.push_back(std::move(*entry.finished));
  }
  if (entry.ended || worker->second.unfinished.empty()) journal.open.erase(worker);
}

}  // namespace

std::string to_text(const JournalEntry& entry) { return to_line(encode(entry)) + '\n'; }

Journal parse_journal(std::string_view text) {
  Journal journal;
  for (std::size_t end = 0; (end = text.find('\n', journal.whole_bytes)) != std::string_view::npos;
       journal.whole_bytes = end + 1) {
    JournalEntry entry;
    try {
      decode(Document(text.substr(journal.whole_bytes, end - journal.whole_bytes), kJournalFile, UnknownKeys::ignored)
                 .root(),
             entry);
    } catch (const Error&) {
      break;
    }
    take_entry(std::move(entry), journal);
  }
  return journal;
}

CheckResult culprit_of(const Journal& journal, const Journal::Worker& worker) {
  const std::string signature = kRunEndedHere;
  std::string detail = signature + ": the machine locked up, or clgate was killed";
  if (worker.unfinished.size() > 1)
    detail += "\nif the machine lost its last writes, it was a later check of the same worker, up to " +
              worker.unfinished.back();
  for (const auto& [number, other] : journal.open) {
    if (&other != &worker) detail += "\nalso running: " + other.unfinished.front();
  }
  const std::string& id = worker.unfinished.front();
  return {
      .info = {.id = id},
      .observation = {.outcome = Outcome::broken, .detail = detail, .signature = signature, .symptom = Symptom::hang},
      .judgement = {Verdict::error, detail, signature},
      .rerun = rerun_command(journal.run.options, journal.run.devices.at(worker.device).device, id)};
}

HostRun interrupted_run(const Journal& journal) {
  HostRun run = journal.run;
  for (const auto& [number, worker] : journal.open)
    run.devices[worker.device].checks.push_back(culprit_of(journal, worker));
  for (DeviceResult& device : run.devices) {
    Groups<std::string, std::optional<CheckResult>> worst;
    for (CheckResult& check : std::exchange(device.checks, {})) {
      std::optional<CheckResult>& known = worst[check.info.id];
      if (!known || is_worse(check.judgement.verdict, known->judgement.verdict)) known = std::move(check);
    }
    for (auto& [id, check] : worst) {
      if (check) device.checks.push_back(std::move(*check));
    }
  }
  run.problems.push_back(
      {kUnfinished, Verdict::error,
       "the run has not finished, and this is what its journal holds; the same command with --resume goes on"});
  return run;
}

}  // namespace clgate::model
