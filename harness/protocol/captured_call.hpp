#pragma once

// What the layer tells `capture` of each call. Both ends come from one build, so a record travels as its bytes.

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "sequence/command.hpp"

namespace clgate::protocol {

/// A handle or a pointer in the program.
using Address = std::uint64_t;

struct CapturedCall {
  enum class Type {
    loaded,   ///< the layer was set up
    command,  ///< a step of a sequence
    kernel,
    other  ///< it moves or makes memory in a way that a sequence cannot
  };

  Type type = Type::command;
  std::array<char, 40> function{};
  int process = 0;
  int thread = 0;

  /// The fields that the call's own arguments give. In an image, the first side counts pixels. A copy with no objects
  /// is one of SVM, which may be a read or a write.
  sequence::CommandSpec command;
  std::uint64_t flags = 0;
  std::uint64_t pixel_size = 0;  ///< of a new image

  Address queue = 0;
  Address device = 0;
  bool is_out_of_order = false;

  Address object = 0;  ///< what it acts on or makes; for SVM, a pointer into that
  Address source = 0;  ///< of a copy, or what the new object is made over
  Address host = 0;    ///< the host's memory, or the mapped pointer
  bool is_of_svm = false;
  std::array<Address, 24> arguments{};  ///< a kernel's first objects
};

/// A ring in a file that clgate and all of the program's processes map. It outlasts a crash, and unlike a pipe it adds
/// no system call to the program's own calls.
struct CapturedCalls {
  CapturedCall& at(std::uint64_t count) { return ring[count % ring.size()]; }

  pthread_mutex_t writing;  ///< shared between processes, and robust
  std::atomic<std::uint64_t> written;
  std::array<CapturedCall, 4096> ring;
  std::atomic<std::uint64_t> taken;
};

}  // namespace clgate::protocol
