// Transfers that are under way at the same time: from several host threads, and in a pipeline over several queues.

#include <future>

#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

enum class Queues { own, shared };
constexpr auto names_of(Queues) { return std::array{"OwnQueues", "SharedQueue"}; }

enum class Way { transfer, map };
constexpr auto names_of(Way) { return std::array{"WriteAndRead", "Maps"}; }

/// Sends data through two buffers of its own, again and again. It changes nothing that the worker's checks share.
Assertion keep_busy(const cl::CommandQueue& given, Way way, std::size_t size, Pattern pattern) {
  std::vector<std::byte> source(size);
  std::vector<std::byte> target(size);
  const Drained queue(given);
  for (int round = 1; round <= 20; ++round, pattern.round += 4) {
    const Buffer first(Placement::device, size, kUnused);
    const Buffer second(Placement::device, size, kUnused);
    if (way == Way::map) {
      pattern.write(Mapping(first, MapMode::invalidate, {}, {queue, CL_TRUE}).bytes());
    } else {
      pattern.write(source);
      queue.enqueueWriteBuffer(first, CL_FALSE, 0, size, source.data());
    }
    queue.enqueueCopyBuffer(first, second, 0, 0, size);
    if (way == Way::map) {
      std::ranges::copy(Mapping(second, MapMode::read, {}, {queue, CL_TRUE}).bytes(), target.begin());
    } else {
      queue.enqueueReadBuffer(second, CL_TRUE, 0, size, target.data());
    }
    if (Assertion is_right = holds(target, pattern); !is_right) return is_right;
  }
  return {};
}

CLGATE_CONTRACT(Ordering, ThreadsKeepTheirData, "Host threads that transfer at the same time each get their own data",
                combine(every<Queues>(), every<Way>(), std::array{std::size_t{251}, 256_KiB}),
                .rule = rules::kThreads) {
  const auto [queues, way, size] = GetParam();
  std::array<std::future<Assertion>, 4> threads;
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, keep_busy, queues == Queues::own ? session().make_queue() : queue(), way,
                        size, next_pattern());
  }
  for (const auto& thread : threads) thread.wait();

  for (auto& thread : threads) assert_that(thread.get());
}

/// One half of a double-buffered pipeline: pinned memory, a kernel between two buffers, and pinned memory again.
struct Lane {
  explicit Lane(std::size_t size)
      : staged(pinned_memory(size)),
        returned(pinned_memory(size)),
        input(Placement::device, size),
        output(Placement::device, size) {}

  void send(Pattern data, Range next, const std::array<Drained, 3>& queues) {
    const auto& [up, compute, down] = queues;
    chunk = next;
    data.write(staged.bytes().first(chunk.size), chunk.offset);
    Events uploaded(1);
    Events computed(1);
    up.enqueueWriteBuffer(input, CL_FALSE, 0, chunk.size, staged.bytes().data(), nullptr, &uploaded.front());
    up.flush();
    range_copier(input, output, {0, chunk.size}).enqueue(compute, &uploaded, &computed.front());
    compute.flush();
    down.enqueueReadBuffer(output, CL_FALSE, 0, chunk.size, returned.bytes().data(), &computed, &done);
    down.flush();
  }

  Assertion receive(Pattern data) const {
    if (chunk.size > 0) done.wait();
    return holds(returned.bytes().first(chunk.size), data, chunk.offset);
  }

  Mapping staged;
  Mapping returned;
  Buffer input;
  Buffer output;
  Range chunk;
  cl::Event done;
};

CLGATE_CONTRACT(Ordering, StreamArrivesWhole,
                "Data larger than the buffers streams whole through pinned staging buffers and three queues",
                combine(std::array{4_KiB, 64_KiB + 4, 1_MiB}), .rule = rules::kMappedRegions) {
  const auto [size] = GetParam();
  const std::size_t total = 12 * size + size / 3;
  std::array lanes{Lane(size), Lane(size)};
  drain(queue());
  const std::array queues{Drained(session().make_queue()), Drained(session().make_queue()),
                          Drained(session().make_queue())};
  const Pattern data = next_pattern();

  for (std::size_t offset = 0; offset < total; offset += size) {
    Lane& lane = lanes.at(offset / size % 2);
    assert_that(lane.receive(data));
    lane.send(data, {offset, std::min(size, total - offset)}, queues);
  }

  for (const Lane& lane : lanes) assert_that(lane.receive(data));
}

}  // namespace
}  // namespace clgate::suites
