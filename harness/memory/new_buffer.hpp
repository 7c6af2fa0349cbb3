#pragma once

// The early life of a buffer, or of an object of another kind, as memory counters and the clock see it.

#include <optional>

#include "memory/buffer.hpp"
#include "memory/memory_use.hpp"
#include "os/pages.hpp"

namespace clgate::memory {

/// The commands that can be the first to use a buffer. The host writes to each page of a map.
inline constexpr std::array kFirstUses{Command::write, Command::fill,   Command::copy,
                                       Command::map,   Command::kernel, Command::migrate};

/// A buffer with a placement, or an object of another kind.
struct Origin {
  Origin(Placement of_buffer) : placement(of_buffer) {}
  Origin(ObjectKind other) : kind(other) {}

  ObjectKind kind = ObjectKind::buffer;
  Placement placement = Placement::device;
};

/// One buffer, with all else that it needs made beforehand, so that each step costs only what the driver spends on it.
class NewBuffer {
 public:
  /// Too large for the C library or a driver to carve out of a block that it already has.
  static constexpr std::size_t kSize = 32_MiB;

  /// For an object of another kind, `use` stands for the command that does the same to it.
  NewBuffer(Origin origin, Command use, std::size_t size = kSize);
  ~NewBuffer();

  // Each step has finished when it returns.
  void create();
  void use() { use_by(use_); }
  void use_by_kernel() { use_by(Command::kernel); }
  void release();

 private:
  void use_by(Command use);

  Origin origin_;
  Command use_;
  std::size_t size_;
  std::unique_ptr<os::Pages> users_memory_;
  std::shared_ptr<Object> object_;
  Destructors destructors_;
};

enum class Step { create, first_use, later_kernel };

/// What one counter saw of a new buffer.
struct CounterGrowth : Gauge {
  /// Whether the buffer's size is still there.
  bool is_held() const { return growth() >= std::int64_t{NewBuffer::kSize / 2}; }

  std::optional<Step> grew_at;  ///< the step that added the buffer's size, if any did
  bool is_disturbed = false;    ///< before that, something else moved it
};

struct WatchedBuffer {
  /// The first counter that grew, or null if the driver works in the application's memory. If instead the counters may
  /// be blind to the buffer, the check ends as inconclusive.
  const CounterGrowth* witness() const;

  bool is_unseen() const;

  /// The name of the best counter, even if it did not grow. Traits are compared only on the same evidence, so this must
  /// not change when the behaviour does.
  const std::string& evidence() const { return growths.front().name; }

  Placement placement;
  std::unique_ptr<NewBuffer> buffer;
  std::vector<CounterGrowth> growths;  ///< in the order of usage_gauges()
};

/// Creates a buffer and uses it; if the best counter has still not grown, a kernel uses it too.
/// Inconclusive if something else keeps moving the counters.
WatchedBuffer watch_new_buffer(Origin origin, Command use);

/// How many times longer the first use of a buffer takes than a later one.
double first_use_ratio(Origin origin, Command use);

/// Records when a buffer gets its memory: by the counters, or failing those by the clock.
void record_allocation(Origin origin, Command use);

}  // namespace clgate::memory
