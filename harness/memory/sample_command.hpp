#pragma once

// A command on objects of its own, for checks that care about its side effects and not about its data.

#include "memory/buffer.hpp"

namespace clgate::memory {

/// The commands whose side effects are checked: those of buffers and images, but for an image's unmap and kernel.
std::vector<Command> sampled_commands();

/// It can be enqueued any number of times.
class SampleCommand {
 public:
  /// `size` is a multiple of 4 KiB. Skips the check if the device cannot do the command.
  SampleCommand(Command command, Placement placement, std::size_t size, cl::CommandQueue on = queue());
  SampleCommand(const SampleCommand&) = delete;
  SampleCommand& operator=(const SampleCommand&) = delete;
  ~SampleCommand();

  /// A map is followed by its unmap, and an unmap preceded by its map. The event is that of the command itself.
  void enqueue(cl_bool blocking, cl::Event* event);

  /// Every memory object that it has made.
  const std::vector<cl_mem>& objects() const { return handles_; }

 private:
  Operand end_in(Storage storage, std::size_t which);

  CommandInfo info_;
  cl::CommandQueue queue_;
  std::vector<std::byte> host_;
  std::map<Storage, std::vector<std::unique_ptr<Object>>> pairs_;
  std::vector<cl_mem> handles_;
};

}  // namespace clgate::memory
