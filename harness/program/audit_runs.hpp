#pragma once

#include <memory>
#include <optional>
#include <set>

#include "program/audit_compared.hpp"
#include "program/audit_input.hpp"
#include "program/audit_notes.hpp"

namespace clgate::program::audit {

struct Plan {
  Behaviour behaviour = Behaviour::as_it_is;
  std::vector<SiteId> altered;
  std::set<SiteId> settled;
};

/// One run of the program. Its files last as long as a copy of this does.
struct Run {
  std::shared_ptr<os::TemporaryFolder> folder = std::make_shared<os::TemporaryFolder>();
  os::Ending ending;
  bool is_overdue = false;  ///< it was killed, since it took far too long or wrote far too much
  double seconds = 0;
  Notes notes;

  os::Path out() const { return folder->path() / "stdout"; }
  os::Path err() const { return folder->path() / "stderr"; }
  os::Path notes_file() const { return folder->path() / protocol::kNotesFile; }

  /// The copy of a compared file, which does not exist if the run did not write it.
  os::Path file(std::size_t index) const { return folder->path() / std::to_string(index); }
};

/// Runs the program again and again, each time with the same input and the same files.
class Runs : boost::noncopyable {
 public:
  Runs(const std::vector<std::string>& command, const std::vector<std::string>& compared);

  /// The first must be a plain run. It has no deadline, and sets that of the others. Throws Error at a signal to stop.
  Run run(const Plan& plan);

  /// Leaves in each compared file what the first run wrote.
  void put_back_files();

  int count() const { return count_; }
  double deadline_seconds() const;

 private:
  void write_plan(const Plan& plan) const;
  void watch(Run& run);

  ReplayedInput input_;
  os::Launch launch_;
  os::TemporaryFolder folder_;
  std::vector<ComparedFile> files_;
  std::optional<Run> first_;
  int count_ = 0;
};

}  // namespace clgate::program::audit
