#pragma once

// Runs the real clgate command, for tests. Whatever goes wrong with the set-up throws, and so fails the test.

#include <functional>
#include <map>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "model/results.hpp"
#include "os/files.hpp"
#include "os/process.hpp"

namespace clgate::test {

struct Setting {
  std::string faults;                            ///< modes of the fault layer, such as "discrete+crash:nth=2"
  std::map<std::string, std::string> variables;  ///< an empty value removes the variable
};

struct Finished {
  int status = 0;  ///< as a shell gives it: 128 + N after signal N
  std::string out;
  std::string err;
};

/// Prints all of it: `EXPECT_EQ(run.status, 0) << run`.
std::ostream& operator<<(std::ostream& stream, const Finished& finished);

/// A command in the background. It is killed with this object.
class Started {
 public:
  /// `logs` is a folder for its output.
  Started(os::Launch command, os::Path logs, bool has_faults);

  int pid() const { return child_->pid(); }
  void signal(int number) const;
  bool is_running() { return !child_->poll(); }

  /// Returns once standard error holds `text`.
  void wait_for_err(const std::string& text) const;

  /// Returns once the condition of this fault mode has been met.
  void wait_for_fault(const std::string& mode) const;

  /// Throws if faults were asked for and no process loaded the layer, or if a sanitizer reported in any process.
  Finished wait();

 private:
  std::string log(const char* name) const;

  os::Path logs_;
  bool has_faults_;
  std::unique_ptr<os::Child> child_;
};

inline constexpr const char* kNoNewPocl =
    "it needs PoCL 7.1, which ci/test.sh installs if micromamba, mamba or conda is on PATH";

/// A temporary working folder, with device locks of its own, PoCL as the only driver, and no inherited options.
class Sandbox {
 public:
  Sandbox();

  /// Makes PoCL 7.1 the only driver. False if ci/test.sh has not installed it.
  bool use_new_pocl();

  /// Runs `clgate ARGUMENTS`. The arguments are read by a shell, so quote globs.
  Finished clgate(const std::string& arguments, const Setting& setting = {});

  /// Runs a shell script, with clgate and clgate-suites on its PATH.
  Finished shell(const std::string& script, const Setting& setting = {});

  /// The same two, in the background.
  Started start(const std::string& arguments, const Setting& setting = {});
  Started start_script(const std::string& script, const Setting& setting = {});

  os::Path path(const os::Path& name = {}) const { return folder_.path() / name; }
  std::string read(const os::Path& name) const { return os::read_file(path(name)); }

  /// Creates the folders that lead to the file.
  void write(const os::Path& name, const std::string& text) const;

  model::Results results(const os::Path& out = "clgate-results") const;

  /// The first device in the results, and its check with this id.
  model::DeviceResult device(const os::Path& out = "clgate-results") const;
  model::CheckResult check(const std::string& id, const os::Path& out = "clgate-results") const;

  /// The live processes that were started from here, and their descendants.
  std::vector<int> processes() const;

 private:
  os::TemporaryFolder folder_;
  os::Path driver_programs_;  ///< for the end of PATH
  int commands_ = 0;
};

/// The shell command that builds a C file as ./program, with every warning as an error.
std::string build_command(const std::string& file);

/// Polls until `holds`. Throws, naming `what`, after a time that only a real failure reaches.
void wait_until(const std::function<bool()>& holds, const std::string& what);

}  // namespace clgate::test
