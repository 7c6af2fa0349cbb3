#include "host/affinity.hpp"

#include <gtest/gtest.h>

#include <future>
#include <optional>

namespace clgate::host {
namespace {

/// The calling thread's number of cores, and its policy.
std::pair<int, int> scheduling() {
  cpu_set_t cores{};
  ::sched_getaffinity(0, sizeof cores, &cores);
  return {CPU_COUNT(&cores), ::sched_getscheduler(0)};
}

TEST(OneCore, HoldsThreadsOnlyWhileItLives) {
  const auto before = scheduling();
  std::optional<OneCore> held(std::in_place);
  EXPECT_EQ(scheduling(), std::pair(1, before.second == SCHED_OTHER ? SCHED_BATCH : before.second));

  std::promise<void> released;
  auto started_meanwhile = std::async(std::launch::async, [release = released.get_future()] {
    release.wait();
    return scheduling();
  });
  held.reset();
  released.set_value();

  EXPECT_EQ(scheduling(), before);
  EXPECT_EQ(started_meanwhile.get(), before);
}

}  // namespace
}  // namespace clgate::host
