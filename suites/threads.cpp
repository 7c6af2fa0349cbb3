// Every command that moves data, from several host threads at once.

#include <deque>
#include <future>
#include <latch>

#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kThreads = 4;
constexpr std::size_t kSlotBytes = 64;

enum class Pieces { tiny, large };
constexpr auto names_of(Pieces) { return std::array{"Tiny", "Large"}; }

enum class QueueUse { own, shared };
constexpr auto names_of(QueueUse) { return std::array{"OwnQueues", "SharedQueue"}; }

/// Under 64 bytes of each slot of 64, which no row splits.
Region tiny_piece(const Object& object, std::size_t index) {
  const std::size_t slot = kSlotBytes / object.element_size;
  const auto [width, height, depth] = object.shape;
  const std::size_t first = index * slot;
  return {{first % width, first / width % height, first / width / height}, {1 + index * 7 % (slot - 1), 1, 1}};
}

/// A thread's own object, and its commands. These are prepared beforehand, so that the threads do nothing but enqueue.
template <class Prepared>
struct Share {
  Share(const auto& on, Pieces pieces, const cl::CommandQueue& given)
      : object(make_object(on.kind, pieces == Pieces::tiny ? 8_KiB : 1_MiB)), queue(given) {
    if (pieces == Pieces::large) commands.emplace_back(on.what, *object, object->whole());
    // Transfers are the commands that drivers stage, and a rare mix-up needs hundreds to show.
    const std::size_t count = on.what.action() <= Action::write ? 96 : 12;
    for (std::size_t index = 0; pieces == Pieces::tiny && index < count; ++index)
      commands.emplace_back(on.what, *object, tiny_piece(*object, index));
  }

  std::shared_ptr<Object> object;
  Drained queue;  ///< an unmap may still be enqueued as the commands go
  std::deque<Prepared> commands;
};

/// The calls of the last thread block, where they can.
template <class Prepared>
std::deque<Share<Prepared>> run_at_once(const auto& on, Pieces pieces, QueueUse use) {
  if (use == QueueUse::shared) meet({sequence::kSharedQueue});
  std::deque<Share<Prepared>> shares;
  while (shares.size() < kThreads)
    shares.emplace_back(on, pieces, use == QueueUse::own ? session().make_queue() : queue());
  drain(queue());
  std::latch start(kThreads);
  std::array<std::future<void>, kThreads> threads;
  for (std::size_t index = 0; index < kThreads; ++index) {
    threads.at(index) = std::async(std::launch::async, [&, index] {
      const Drained own(static_cast<const cl::CommandQueue&>(shares[index].queue));
      start.arrive_and_wait();
      for (Prepared& command : shares[index].commands) command.enqueue({own, index + 1 == kThreads});
    });
  }
  for (const auto& thread : threads) thread.wait();
  for (auto& thread : threads) thread.get();
  return shares;
}

template <class Route>
auto thread_cases() {
  return combine(on_every_kind<Route>(), every<Pieces>(), every<QueueUse>())
      .profiles([](const On<Route>& on, Pieces pieces, QueueUse use) {
        if (on.kind == ObjectKind::buffer && on.what.action() <= Action::write) return Profile::standard;
        return is_usual(on.kind) ? one_in(pieces == Pieces::tiny ? 2 : 4, on, use)
                                 : one_in(18, on.rank() * 5, pieces, 2 * rank_of(use));
      });
}

CLGATE_CONTRACT(Threads, WritesDoNotMix,
                "Tiny and large writes from several threads at once each bring their own bytes", thread_cases<Writer>(),
                .rule = rules::kThreads) {
  const auto& [on, pieces, use] = GetParam();

  const auto shares = run_at_once<Write>(on, pieces, use);

  for (const auto& share : shares) assert_that(is_intact(*share.object));
}

CLGATE_CONTRACT(Threads, ReadsDoNotMix, "Tiny and large reads from several threads at once each get their own bytes",
                thread_cases<Reader>(), .rule = rules::kThreads) {
  const auto& [on, pieces, use] = GetParam();

  auto shares = run_at_once<Read>(on, pieces, use);

  for (auto& share : shares) {
    for (Read& read : share.commands) assert_that(read.is_right());
  }
}

}  // namespace
}  // namespace clgate::suites
