#pragma once

// The early life of a buffer, as memory counters and the clock see it.

#include <optional>

#include "check/check.hpp"
#include "os/pages.hpp"
#include "support/memory_use.hpp"

namespace clgate::suites {

enum class FirstUse { write, fill, copy, map, kernel, migrate };
constexpr auto names_of(FirstUse) { return std::array{"Write", "Fill", "Copy", "Map", "Kernel", "Migrate"}; }

/// One buffer, with all else that it needs made beforehand, so that each step costs only what the driver spends on it.
class NewBuffer {
 public:
  /// Too large for the C library or a driver to carve out of a block that it already has.
  static constexpr std::size_t kSize = 32_MiB;

  NewBuffer(Session& owner, Placement placement, FirstUse use, std::size_t size = kSize);
  NewBuffer(const NewBuffer&) = delete;
  NewBuffer& operator=(const NewBuffer&) = delete;
  ~NewBuffer();

  // Each step has finished when it returns.
  void create();
  void use() { use_by(use_); }
  void use_by_kernel() { use_by(FirstUse::kernel); }
  void release();

 private:
  void use_by(FirstUse use);

  Session& owner_;
  Placement placement_;
  FirstUse use_;
  std::size_t size_;
  std::unique_ptr<os::Pages> users_memory_;
  cl::Buffer buffer_;
  Destructors destructors_;
};

enum class Step { create, first_use, later_kernel };

/// What one counter saw of a new buffer.
struct Sighting {
  host::MemoryCounter counter;
  std::int64_t before = 0;
  std::optional<Step> grew_at;  ///< the step that added the buffer's size, if any did

  /// Whether the buffer's size is still there.
  bool is_held() const;
};

struct WatchedBuffer {
  /// The first counter that grew, if any.
  const Sighting* witness() const;

  /// The name of the best counter, whether it grew or not, so that a change of behaviour is not one of evidence.
  const std::string& evidence() const { return sightings.front().counter.name; }

  std::unique_ptr<NewBuffer> buffer;
  std::vector<Sighting> sightings;  ///< in the order of usage_counters()
};

/// Creates a buffer and uses it; if the best counter has still not grown, a kernel uses it too.
/// Inconclusive if something else keeps moving the counters.
WatchedBuffer watch_new_buffer(Session& owner, Placement placement, FirstUse use);

/// Whether no growth means that the driver works in the application's memory, and not that the counters are blind.
bool may_need_no_memory(Placement placement, const WatchedBuffer& watched);

/// How many times longer the first use of a buffer takes than a later one.
double first_use_ratio(Session& owner, Placement placement, FirstUse use);

/// Records when a buffer gets its memory: by the counters, or failing those by the clock.
void record_allocation(Session& owner, Placement placement, FirstUse use);

}  // namespace clgate::suites
