#pragma once

#include "os/process.hpp"

namespace clgate::os {

/// The program that a shell would run for this word. Throws Error if there is none.
Path find_program(const std::string& word);

/// A user's program. Unlike a Child it stays in our process group, and so keeps the terminal. A signal that we get
/// and it does not is passed on. When it ends, or we do, all the processes that it started are killed. There
/// can be one at a time.
class Guest : boost::noncopyable {
 public:
  explicit Guest(const Launch& launch);
  ~Guest();

  /// How it ended, if it has.
  std::optional<Ending> poll();

  void kill();

  /// The last signal that asked us to stop while a guest ran, or 0.
  static int interruption();

 private:
  std::optional<Ending> wait(int flags);

  Pipe report_;
  int keeper_ = -1;  ///< its parent, which also adopts its orphans
  std::optional<Ending> ending_;
};

/// Ends this process by the signal, and leaves no core file.
[[noreturn]] void end_by_signal(int signal);

}  // namespace clgate::os
