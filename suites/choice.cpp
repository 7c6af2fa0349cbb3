// Which of two ways to do the same thing an application should choose.

#include "memory/suite.hpp"
#include "memory/timed_transfers.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 16_MiB;

/// Well above the noise between two equal ways, and well below a real difference.
constexpr double kMargin = 1.5;

/// How many times longer `one` takes than `other`, at the best of a few tries that take turns.
double times_longer(const std::function<double()>& one, const std::function<double()>& other) {
  std::array shortest{one(), other()};
  for (int attempt = 0; attempt < 2; ++attempt)
    shortest = {std::min(shortest[0], one()), std::min(shortest[1], other())};
  return shortest[0] / shortest[1];
}

struct Direction {
  const char* name;
  Repeat (*timed)(TimedMemory&, HostSide, cl_bool);
};

CLGATE_TRAIT(Choice, PinnedBeatsPageable, "Whether a transfer is clearly faster with pinned host memory",
             combine(std::array{Direction{"Read", timed_read}, Direction{"Write", timed_write}}), .per_host = true) {
  const Direction direction = std::get<0>(GetParam());
  TimedMemoryPool pool(kSize);
  const auto with = [&](HostSide side) {
    return [&, side] {
      TimedMemory& memory = pool.for_repeat(0);
      memory.payload.reset();
      return direction.timed(memory, side, CL_TRUE).timing.wall;
    };
  };

  const double ratio = times_longer(with(HostSide::pageable), with(HostSide::pinned));

  const std::string noun = model::lower_case(direction.name);
  record_timed_trait(ratio, kMargin, fmt::format("a {} is clearly faster with pinned memory than with pageable", noun),
                     fmt::format("a {} gains little from pinned memory", noun));
}

void edit_by_map(const Buffer& buffer, Pattern pattern) {
  Mapping view(buffer, MapMode::read_write);
  pattern.write(view.bytes());
  view.unmap();
  queue().finish();
}

void edit_by_read_and_write(const Buffer& buffer, Pattern pattern, Bytes host) {
  queue().enqueueReadBuffer(buffer, CL_TRUE, 0, buffer.size, host.data());
  pattern.write(host);
  queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, buffer.size, host.data());
  queue().finish();
}

/// Runs `timed` on each of the two ways to edit a buffer from the host, with new data.
double read_and_write_over_map(
    const std::function<double(const Buffer&, Pattern, const std::function<void()>& edit)>& timed) {
  TimedMemoryPool pool(kSize);
  const Buffer& buffer = pool.for_repeat(0).buffer();
  const Bytes host = pool.for_repeat(0).host(HostSide::pageable);
  const auto editing = [&](bool by_map) {
    return [&, by_map] {
      const Pattern pattern = next_pattern();
      queue().finish();
      return timed(buffer, pattern, [&] {
        if (by_map) return edit_by_map(buffer, pattern);
        edit_by_read_and_write(buffer, pattern, host);
      });
    };
  };
  return times_longer(editing(false), editing(true));
}

CLGATE_TRAIT(Choice, MapBeatsReadAndWrite,
             "Whether map-edit-unmap is clearly faster than read-edit-write with pageable memory", combine(),
             .per_host = true) {
  const double ratio = read_and_write_over_map([](const Buffer& buffer, Pattern pattern, const auto& edit) {
    const double seconds = seconds_of(edit);
    assert_arrived(buffer, pattern);
    return seconds;
  });

  record_timed_trait(ratio, kMargin, "map-edit-unmap is clearly faster than read-edit-write",
                     "map-edit-unmap gains little over read-edit-write");
}

CLGATE_TRAIT(Choice, KernelIsAsFastAfterUnmap, "Whether a kernel is about as fast after an unmap as after a write",
             combine(), .per_host = true) {
  const double ratio = read_and_write_over_map([](const Buffer& buffer, Pattern pattern, const auto& edit) {
    edit();
    return seconds_of([&] { assert_arrived(buffer, pattern); });
  });

  record_timed_trait(ratio, 0.5, "a kernel is about as fast after an unmap as after a write",
                     "a kernel takes over twice as long after an unmap as after a write");
}

}  // namespace
}  // namespace clgate::suites
