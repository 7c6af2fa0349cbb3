// Buffers belong to a context: the driver brings their data to whichever device needs it.

#include <algorithm>

#include "check/check.hpp"
#include "support/new_buffer.hpp"
#include "support/simulator.hpp"

namespace clgate::suites {
namespace {

constexpr const char* kMigrationRule = "Migrating Memory Objects";
constexpr std::size_t kOddSize = 64_KiB + 12;

/// A queue on each of two devices. Each step is finished, which is the synchronisation that the rules ask for.
class TwoDevices {
 public:
  Session& both = pair_session();
  std::array<cl::CommandQueue, 2> queues{both.queue(), both.make_queue(CL_QUEUE_PROFILING_ENABLE, 1)};

  Buffer new_buffer(Placement placement, std::size_t size, Pattern initial = next_pattern()) const {
    return create_buffer(both, placement, size, initial);
  }

  void write_on(std::size_t device, const cl::Buffer& buffer, Range range, Pattern pattern) const {
    pattern_writer(both, buffer, range, pattern).enqueue(queues[device]);
    queues[device].finish();
  }

  void migrate_to(std::size_t device, const Buffer& buffer) const {
    queues[device].enqueueMigrateMemObjects({buffer}, 0);
    queues[device].finish();
  }

  std::vector<std::byte> read_on(std::size_t device, const Buffer& buffer) const {
    std::vector<std::byte> bytes(buffer.size);
    queues[device].enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
    queues[device].finish();
    return bytes;
  }

  std::vector<std::byte> kernel_view_on(std::size_t device, const Buffer& buffer) const {
    const Buffer copy = new_buffer(Placement::device, buffer.size, {});
    range_copier(both, buffer, copy, buffer.whole()).enqueue(queues[device]);
    return read_on(device, copy);
  }
};

enum class FirstWriter { write, fill, copy, map, kernel };
constexpr auto names_of(FirstWriter) { return std::array{"Write", "Fill", "Copy", "Map", "Kernel"}; }

enum class Move { implicit, migrated };
constexpr auto names_of(Move) { return std::array{"Implicit", "Migrated"}; }

enum class Start { here, peer };
constexpr auto names_of(Start) { return std::array{"ToPeer", "FromPeer"}; }

/// Writes the whole buffer, and returns what it should now hold.
std::vector<std::byte> write_first(const TwoDevices& pair, std::size_t device, const Buffer& buffer,
                                   FirstWriter writer) {
  const cl::CommandQueue& on = pair.queues[device];
  const Pattern pattern = next_pattern();
  std::vector<std::byte> bytes(buffer.size);
  pattern.write(bytes);
  switch (writer) {
    case FirstWriter::write: on.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data()); break;
    case FirstWriter::kernel: pair.write_on(device, buffer, buffer.whole(), pattern); break;
    case FirstWriter::copy:
      on.enqueueCopyBuffer(pair.new_buffer(Placement::copy_host, bytes.size(), pattern), buffer, 0, 0, bytes.size());
      break;
    case FirstWriter::map: pattern.write(Mapping(on, buffer, CL_MAP_WRITE, buffer.whole()).bytes()); break;
    case FirstWriter::fill:
      std::ranges::fill(bytes, pattern.at(0));
      on.enqueueFillBuffer(buffer, pattern.at(0), 0, bytes.size());
  }
  on.finish();
  return bytes;
}

CLGATE_CONTRACT(MultiDevice, BufferFollowsWriter, "Each device of a context sees what the other wrote last",
                combine(every<FirstWriter>(), kPlacements, every<Move>(), every<Start>())
                    .profiles([](FirstWriter, Placement placement, Move move, Start start) {
                      // The plain buffer goes every way. Later rounds move the others in both directions too.
                      return placement == Placement::device || (move == Move::migrated) == (start == Start::peer)
                                 ? Profile::standard
                                 : Profile::deep;
                    }),
                .rule = "Memory Objects", .needs_peer = true) {
  const auto [writer, placement, move, start] = GetParam();
  const TwoDevices pair;
  const Buffer buffer = pair.new_buffer(placement, kOddSize);
  auto device = static_cast<std::size_t>(start);
  std::vector<std::byte> expected = write_first(pair, device, buffer, writer);

  for (std::size_t round = 1; round <= 4; ++round) {
    device = 1 - device;
    if (move == Move::migrated) pair.migrate_to(device, buffer);
    const auto seen = round == 3 ? pair.read_on(device, buffer) : pair.kernel_view_on(device, buffer);
    ASSERT_TRUE(holds(seen, expected)) << "move " << round;

    const Range part{round * 4_KiB + 1, 20_KiB};
    const Pattern written = next_pattern();
    pair.write_on(device, buffer, part, written);
    written.write(Bytes(expected).subspan(part.offset, part.size), part.offset);
  }
}

CLGATE_CONTRACT(MultiDevice, SubBuffersComeBackWhole,
                "Disjoint sub-buffers written on two devices both show in their parent",
                combine(kPlacements, every<Start>()), .rule = "Creating Buffer Objects", .needs_peer = true) {
  const auto [placement, start] = GetParam();
  const TwoDevices pair;
  Buffer parent = pair.new_buffer(placement, 192_KiB);
  const auto first = static_cast<std::size_t>(start);
  std::vector<std::byte> expected = write_first(pair, first, parent, FirstWriter::write);

  for (std::size_t third = 0; third < 2; ++third) {
    const cl_buffer_region region{third * 64_KiB, 64_KiB};
    const Pattern written = next_pattern();
    pair.write_on(first ^ third, parent.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region), {0, region.size},
                  written);
    written.write(Bytes(expected).subspan(region.origin, region.size));
  }

  EXPECT_TRUE(holds(pair.read_on(first, parent), expected)) << "a read";
  EXPECT_TRUE(holds(pair.kernel_view_on(1 - first, parent), expected)) << "a kernel";
}

struct Migration {
  const char* name;
  cl_mem_migration_flags flags;
};
constexpr std::array<Migration, 4> kMigrations{
    {{"ToDevice", 0},
     {"ToHost", CL_MIGRATE_MEM_OBJECT_HOST},
     {"ToDeviceUndefined", CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED},
     {"ToHostUndefined", CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED}}};

CLGATE_CONTRACT(MultiDevice, MigrationKeepsData,
                "Migrated buffers keep their data, or with CONTENT_UNDEFINED what is written next",
                combine(kMigrations, kPlacements, std::array{kOddSize})
                    .plus(combine(kMigrations, std::array{Placement::device}, std::array{2_MiB})),
                .rule = kMigrationRule) {
  const auto [migration, placement, size] = GetParam();
  if (size >= 1_MiB) require_hardware_speed();
  std::array contents{next_pattern(), next_pattern()};
  const std::array buffers{make_buffer(placement, size, contents[0]), make_buffer(placement, 4_KiB + 4, contents[1])};

  for (int round = 1; round <= 2; ++round) {
    queue().enqueueMigrateMemObjects({buffers[0], buffers[1]}, migration.flags);

    for (std::size_t index = 0; index < buffers.size(); ++index) {
      const Buffer& buffer = buffers[index];
      if ((migration.flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0) contents[index] = write_by_kernel(buffer);
      const auto seen = round == 1 ? read_by_kernel(buffer, buffer.whole()) : read_back(buffer, buffer.whole());
      ASSERT_TRUE(holds(seen, contents[index])) << "buffer " << index + 1 << ", round " << round;
      if (round == 1) contents[index] = write_by_kernel(buffer);
    }
  }
}

CLGATE_TRAIT(MultiDevice, AllocationMoment,
             "Whether a buffer in a context of two devices gets its memory only at first use",
             combine(std::array{Placement::device, Placement::alloc_host}), .needs_peer = true) {
  const auto [placement] = GetParam();
  record_allocation(pair_session(), placement, FirstUse::kernel);
}

CLGATE_TRAIT(MultiDevice, Residence, "Where a buffer lives once a kernel has used it", combine(kPlacements)) {
  const auto [placement] = GetParam();
  const WatchedBuffer watched = watch_new_buffer(session(), placement, FirstUse::kernel);
  const Sighting* const witness = watched.witness();
  if (witness == nullptr) {
    if (!may_need_no_memory(placement, watched)) end_unseen();
    return record({"application", watched.evidence(), "the buffer lives in the application's own memory"});
  }

  const bool on_device = witness->counter.on_device;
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
  const Buffer buffer = pair.new_buffer(Placement::device, size);
  // Between devices that share the host's memory nothing need move, so the figure is a latency.
  const bool shared = job().device.unified_memory && job().peer->unified_memory;

  record(measure({.unit = shared ? model::Unit::microseconds : unit_for(size),
                  .bytes = size,
                  .curve = {model::Operation::migrate}},
                 [&](int) {
                   const Pattern written = next_pattern();
                   pair.write_on(1, buffer, buffer.whole(), written);
                   const Timing timing = time_command(
                       [&](cl::Event* event) { pair.queues[0].enqueueMigrateMemObjects({buffer}, 0, nullptr, event); });
                   if (!kernel_sees(pair.both, buffer, buffer.whole(), written))
                     fail("wrong data", "the migration lost the buffer's data");
                   return Repeat{timing};
                 }));
}

}  // namespace
}  // namespace clgate::suites
