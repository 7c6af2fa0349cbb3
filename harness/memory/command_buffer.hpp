#pragma once

// cl_khr_command_buffer. Its prototypes changed while it was provisional, so they are not taken from the headers.

#include "memory/words.hpp"

namespace clgate::memory {

/// Commands that are recorded once, through Call::recording, and then run any number of times on the current queue.
class CommandBuffer : boost::noncopyable {
 public:
  /// Skips the check unless the device has a version of the extension whose prototypes are known.
  CommandBuffer();
  ~CommandBuffer();

  /// The function that records a command, or null if there is none.
  static const char* recorder_of(Command command);

  /// Takes the arguments of the command's enqueue, between the queue and the wait list. Each recorded command waits
  /// for the one before it.
  void record(Command command, auto... arguments) {
    require(has_svm_ || (command != Command::svm_copy && command != Command::svm_fill),
            "the device's command buffers take no copy or fill of SVM");
    const auto call = [&](auto... properties) {
      const cl_uint earlier = last_point_.value_or(0);
      const cl_uint waits = last_point_ ? 1 : 0;
      session().call(recorder_of(command), handle_, kNothing, properties..., arguments..., waits,
                     waits == 0 ? nullptr : &earlier, &last_point_.emplace(), kNothing);
    };
    if (has_properties_ || row_of(command).action == Action::kernel) return call(kNothing);
    call();
  }

  void finalize() const;
  void enqueue(const Events* wait = nullptr, cl::Event* event = nullptr) const;

  /// Enqueues, and waits for its event.
  void run() const;

 private:
  void* handle_ = nullptr;
  bool has_properties_ = false;
  bool has_svm_ = false;
  std::optional<cl_uint> last_point_;
  ExtensionFunction<cl_int> release_;
};

}  // namespace clgate::memory
