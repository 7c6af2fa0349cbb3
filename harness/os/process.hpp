#pragma once

#include <boost/core/noncopyable.hpp>
#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace clgate::os {

/// How a process ended: by a signal, or else with a status.
struct Ending {
  int signal = 0;
  int status = 0;

  bool is_clean() const { return signal == 0 && status == 0; }
};

/// "SIGSEGV"
std::string signal_name(int signal);

struct Pipe {
  Pipe();

  /// Whatever is waiting, up to 64 KiB; never blocks. At the end of the stream, closes the reading end.
  std::string read_some();

  Descriptor reading;
  Descriptor writing;
};

/// Returns when one of the pipes has something to read, a signal arrives, or the time is up.
void wait_for_input(const std::vector<const Pipe*>& pipes, std::chrono::milliseconds longest);

/// A file with no name, in memory.
Descriptor memory_file(std::string_view content);

/// The first MiB of such a file.
std::string content_of(const Descriptor& file);

/// For a forked process that only waits.
void close_descriptors_but(int kept);

/// Closes the descriptor in programs that this process starts.
void keep_from_children(int descriptor);

/// If the machine runs out of memory, the kernel is to kill this process before any other.
void volunteer_for_oom_kill();

struct Launch {
  Path program;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;  ///< changes to ours; an empty value removes the variable
  std::map<int, int> descriptors;                  ///< the child's number, and ours
  std::string called_as;                           ///< its argv[0], if that is not `program`
};

/// Turns a process that `parent` has just forked into the program, which dies with that parent.
[[noreturn]] void become(const Launch& launch, int parent);

/// A child in a process group of its own. The group is killed with this object, and with this process.
class Child : boost::noncopyable {
 public:
  explicit Child(const Launch& launch);
  ~Child();

  int pid() const { return pid_; }

  /// How it ended, if it has.
  std::optional<Ending> poll();

  /// Waits only briefly: a process stuck inside a kernel driver may never die.
  static constexpr std::chrono::seconds kPatience{5};
  void kill(std::chrono::milliseconds patience = kPatience);

 private:
  void end_group();

  int pid_ = -1;
  int guard_ = -1;  ///< a process that kills the group if this one is killed
  std::optional<Ending> ending_;
};

}  // namespace clgate::os
