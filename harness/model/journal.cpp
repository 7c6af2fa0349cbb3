#include "model/journal.hpp"

#include "model/fields.hpp"
#include "os/error.hpp"

namespace clgate::model {

void fields(auto& a, JournalEntry& entry) {
  a.optional("run", entry.run);
  a.optional("boot", entry.boot);
  a.optional("own_checks", entry.own_checks);
  a.optional("device", entry.device);
  a.optional("worker", entry.worker);
  a.optional("selector", entry.selector);
  a.optional("checks", entry.checks);
  a.optional("running", entry.running);
  a.optional("finished", entry.finished);
  a.optional("ended", entry.ended);
  a.optional("disk_full", entry.disk_full);
}

namespace {

void take_entry(JournalEntry entry, Journal& journal) {
  std::vector<DeviceResult>& devices = journal.run.devices;
  const auto place_of = [&](const std::string& selector) -> std::size_t {
    return std::ranges::find(devices, selector, [](const auto& one) { return one.device.selector; }) - devices.begin();
  };
  if (entry.run && devices.empty()) journal.run = std::move(*entry.run);
  if (entry.run) journal.boot = entry.boot;
  if (entry.run) journal.own_checks = entry.own_checks;
  if (entry.disk_full) journal.open.clear();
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

std::string to_text(const JournalEntry& entry) { return to_json(entry) + '\n'; }

Journal parse_journal(std::string_view text) {
  Journal journal;
  for (std::size_t end = 0; (end = text.find('\n', journal.whole_bytes)) != std::string_view::npos;
       journal.whole_bytes = end + 1) {
    try {
      const std::string_view line = text.substr(journal.whole_bytes, end - journal.whole_bytes);
      take_entry(from_json<JournalEntry>(line, kJournalFile, UnknownKeys::ignored), journal);
    } catch (const Error&) {
      break;
    }
  }
  return journal;
}

}  // namespace clgate::model
