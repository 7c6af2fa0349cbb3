// Buffers belong to a context: the driver brings their data to whichever device needs it.

#include "memory/new_buffer.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kOddSize = 64_KiB + 12;

/// A context of two devices, with a queue on each.
class TwoDevices {
 public:
  /// Takes a step on one device and finishes it, which is the synchronisation that the rules ask for.
  void on(std::size_t device, const std::function<void()>& step) const {
    const Using there(pair_session(), queues_.at(device));
    step();
    queue().finish();
  }

 private:
  Using both_{pair_session()};
  std::array<cl::CommandQueue, 2> queues_{queue(), session().make_queue(CL_QUEUE_PROFILING_ENABLE, 1)};
};

enum class Move { implicit, migrated };
constexpr auto names_of(Move) { return std::array{"Implicit", "Migrated"}; }

enum class Start { here, peer };
constexpr auto names_of(Start) { return std::array{"ToPeer", "FromPeer"}; }

CLGATE_CONTRACT(MultiDevice, BufferFollowsWriter, "Each device of a context sees what the other wrote last",
                combine(Writers{Command::write, Command::fill, Command::copy, Command::unmap, Command::kernel},
                        every<Placement>(), every<Move>(), every<Start>())
                    .profiles([](const Writer&, Placement placement, Move move, Start start) {
                      // The plain buffer goes every way. Later rounds move the others in both directions too.
                      return placement == Placement::device || (move == Move::migrated) == (start == Start::peer)
                                 ? Profile::standard
                                 : Profile::deep;
                    }),
                .rule = "Memory Objects", .needs_peer = true) {
  const auto [writer, placement, move, start] = GetParam();
  const TwoDevices pair;
  const Buffer buffer(placement, kOddSize, kUnused);
  std::size_t device = rank_of(start);
  pair.on(device, [&, first = writer] { write_by(first, buffer, buffer.whole()); });

  for (std::size_t round = 1; round <= 4; ++round) {
    device = 1 - device;
    if (move == Move::migrated) pair.on(device, [&] { queue().enqueueMigrateMemObjects({buffer}, 0); });
    pair.on(device, [&] {
      assert_that(is_intact(buffer, round == 3 ? Command::read : Command::kernel), fmt::format("move {}", round));
      write_by_kernel(buffer, Range{round * 4_KiB + 1, 20_KiB});
    });
  }
}

CLGATE_CONTRACT(MultiDevice, SubBuffersComeBackWhole,
                "Disjoint sub-buffers written on two devices both show in their parent",
                combine(every<Placement>(), every<Start>()), .rule = rules::kCreating, .needs_peer = true) {
  const auto [placement, start] = GetParam();
  const TwoDevices pair;
  const Buffer parent(placement, 192_KiB, kUnused);
  const std::size_t first = rank_of(start);
  pair.on(first, [&] { write_by(Command::write, parent, parent.whole()); });

  for (std::size_t third = 0; third < 2; ++third) {
    const Buffer part = parent.sub_buffer({third * 64_KiB, 64_KiB});
    pair.on(first ^ third, [&] { write_by_kernel(part); });
  }

  pair.on(first, [&] { assert_that(is_intact(parent), "a read"); });
  pair.on(1 - first, [&] { assert_that(is_intact(parent, Command::kernel), "a kernel"); });
}

CLGATE_CONTRACT(MultiDevice, MigrationKeepsData,
                "Migrated buffers keep their data, or with CONTENT_UNDEFINED what is written next",
                combine(every<Migration>(), every<Placement>(), std::array{kOddSize})
                    .plus(combine(every<Migration>(), std::array{Placement::device}, std::array{2_MiB})),
                .rule = rules::kMigrating) {
  const auto [migration, placement, size] = GetParam();
  if (size >= 1_MiB) require_hardware_speed();
  const std::array buffers{Buffer(placement, size), Buffer(placement, 4_KiB + 4)};

  for (int round = 1; round <= 2; ++round) {
    queue().enqueueMigrateMemObjects({buffers[0], buffers[1]}, flags_of(migration));

    for (const Buffer& buffer : buffers) {
      if (migration >= Migration::discarding) write_by_kernel(buffer);
      assert_that(is_intact(buffer, round == 1 ? Command::kernel : Command::read),
                  fmt::format("{} bytes, round {}", buffer.size, round));
      if (round == 1) write_by_kernel(buffer);
    }
  }
}

CLGATE_TRAIT(MultiDevice, AllocationMoment,
             "Whether a buffer in a context of two devices gets its memory only at first use",
             combine(std::array{Placement::device, Placement::alloc_host}), .needs_peer = true, .runs_alone = true) {
  const auto [placement] = GetParam();
  const Using both(pair_session());
  record_allocation(placement, Command::kernel);
}

CLGATE_TRAIT(MultiDevice, Residence, "Where a buffer lives once a kernel has used it", combine(every<Placement>()),
             .runs_alone = true) {
  const auto [placement] = GetParam();
  const WatchedBuffer watched = watch_new_buffer(placement, Command::kernel);
  const CounterGrowth* const witness = watched.witness();
  if (witness == nullptr)
    return record({"application", watched.evidence(), "the buffer lives in the application's own memory"});

  const bool on_device = witness->on_device;
  record({.value = on_device ? "device" : "host",
          .evidence = watched.evidence(),
          .meaning = on_device ? "the buffer lives in the memory of the device that used it"
                               : "the buffer lives in host memory"});
}

CLGATE_RATE(MultiDevice, MigrationRate, "How fast a buffer moves from one device to the other",
            combine(std::array{16_MiB}), .needs_peer = true) {
  const auto [size] = GetParam();
  const TwoDevices pair;
  require_hardware_speed();
  require_memory(size, size, size);
  const Buffer buffer(Placement::device, size, kUnused);
  // Between devices that share the host's memory nothing need move, so the figure is a latency.
  const bool shared = job().device.unified_memory && job().peer->unified_memory;

  const auto migrate = [&](int) {
    Pattern written;
    pair.on(1, [&] { written = write_by_kernel(buffer); });
    const Timing timing =
        time_command([&](cl::Event* event) { queue().enqueueMigrateMemObjects({buffer}, 0, nullptr, event); });
    if (!kernel_sees(buffer, buffer.whole(), written)) fail("wrong data", "the migration lost the buffer's data");
    return Repeat{timing};
  };
  record(measure(
      {.unit = shared ? model::Unit::microseconds : unit_for(size), .bytes = size, .curve = {Operation::migrate}},
      migrate));
}

}  // namespace
}  // namespace clgate::suites
