#pragma once

// What a run writes as it goes, so that a machine which locks up loses nothing.
// Each line is a JournalEntry in JSON. Rates are judged only at the end, and so are inconclusive here.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/results.hpp"

namespace clgate::model {

inline constexpr const char* kJournalFile = "journal.jsonl";

/// One line. `worker` says whose `checks`, `running`, `finished` or `ended` it is.
struct JournalEntry {
  std::optional<HostRun> run;
  std::string boot;        ///< with `run`: changes when the machine starts
  std::string own_checks;  ///< with `run`: a hash of the user's checks
  std::optional<DeviceResult> device;
  int worker = 0;
  std::string selector;  ///< with `checks`
  std::vector<std::string> checks;
  std::string running;
  std::optional<CheckResult> finished;
  bool ended = false;
  bool disk_full = false;  ///< nothing more could be written, so the checks that were open are not to blame
};

std::string to_text(const JournalEntry& entry);

struct Journal {
  struct Worker {
    std::size_t device = 0;
    std::vector<std::string> unfinished;  ///< the first was running
  };

  HostRun run;  ///< a check is there once for each process that finished it
  std::string boot;
  std::string own_checks;
  std::map<int, Worker> open;
  std::size_t whole_bytes = 0;
};

/// Takes the lines before the first that is cut or damaged.
Journal parse_journal(std::string_view text);

}  // namespace clgate::model
