#pragma once

// cl_khr_command_buffer. Its prototypes changed while it was provisional, so they are not taken from the headers.

#include "memory/words.hpp"

namespace clgate::memory {

inline constexpr cl_properties kCommandBufferFlags = 0x1293;

/// A `simultaneous` command buffer may be enqueued while it is pending, and the kernels of the last two may be changed.
enum class Use { plain, simultaneous, new_argument, new_size };
constexpr auto names_of(Use) { return std::array{"", "Simultaneous", "Argument", "Size"}; }

/// Commands that are recorded once, through Call::recording, and then run any number of times on the current queue.
class CommandBuffer : boost::noncopyable {
 public:
  /// Skips the check unless the device has a version of the extension whose prototypes are known.
  explicit CommandBuffer(Use use = Use::plain);
  ~CommandBuffer();

  void* handle() const { return handle_; }
  cl_version version() const { return version_; }

  /// The function that records a command, or null if there is none.
  static const char* recorder_of(Command command);

  /// Takes the arguments of the command's enqueue, between the queue and the wait list. Each recorded command waits
  /// for the one before it.
  void record(Command command, auto... arguments) {
    require(version_ >= CL_MAKE_VERSION(0, 9, 4) || (command != Command::svm_copy && command != Command::svm_fill),
            "the device's command buffers take no copy or fill of SVM");
    const auto call = [&](auto... properties) {
      const cl_uint earlier = last_point_.value_or(0);
      const cl_uint waits = last_point_ ? 1 : 0;
      session().call(recorder_of(command), handle_, kNothing, properties..., arguments..., waits,
                     waits == 0 ? nullptr : &earlier, &last_point_.emplace(),
                     use_ >= Use::new_argument ? &last_command_ : nullptr);
    };
    if (has_properties() || row_of(command).action == Action::kernel) return call(kNothing);
    call();
  }

  /// The bare call that records a barrier.
  cl_int barrier(cl_uint waits, const cl_uint* points, void* on = nullptr, void* handle = nullptr) const;

  /// Records a barrier for all commands so far, which is then all that keeps the next one behind them.
  void record_barrier();

  /// The bare call that gives the last recorded kernel another first argument, or another global size.
  cl_int change(const cl::Buffer* argument, const std::size_t* items, cl_uint kind_of_change = 0) const;
  void* last_command() const { return last_command_; }

  void finalize() const;
  /// By default on the queue for which it was made.
  void enqueue(const Events* wait = nullptr, cl::Event* event = nullptr, const cl::CommandQueue* on = nullptr) const;

  /// Enqueues, and waits for its event.
  void run() const;

 private:
  bool has_properties() const { return version_ >= CL_MAKE_VERSION(0, 9, 5); }

  Use use_;
  cl_version version_ = 0;
  void* handle_ = nullptr;
  void* last_command_ = nullptr;
  std::optional<cl_uint> last_point_;
  ExtensionFunction<cl_int> release_;
};

}  // namespace clgate::memory
