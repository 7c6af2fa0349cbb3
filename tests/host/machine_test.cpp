#include <sched.h>

#include "host/affinity.hpp"
#include "host/card_state.hpp"
#include "host/fake_machine.hpp"
#include "host/memory_counters.hpp"
#include "os/system.hpp"

namespace clgate::host {
namespace {

constexpr std::int64_t kMiB = 1 << 20;

using Counters = FakeMachine;
using GpuConditions = FakeMachine;
using Numa = FakeMachine;
using System = FakeMachine;

TEST_F(GpuConditions, SettingsAndOurselvesAreNoDisturbance) {
  FakeCard card;
  card.reasons = 0x103;
  card.users = {{7, kMiB}};
  EXPECT_TRUE(gpu_conditions(gpu(&card), 7).empty());
  EXPECT_TRUE(gpu_conditions(gpu(&card), 8).empty()) << "in a container our pid is another";
}

TEST_F(GpuConditions, NameThrottlingAndOtherUsers) {
  FakeCard card;
  card.reasons = 0x25;
  card.users = {{7, kMiB}, {9, 300 * kMiB}, {10}};
  EXPECT_EQ(gpu_conditions(gpu(&card), 7).at("throttling"), "power cap, thermal limit");
  EXPECT_EQ(gpu_conditions(gpu(&card), 7).at("other GPU users"), "2 processes, holding 300 MiB");
  EXPECT_EQ(gpu_conditions(gpu(&card), 1).at("other GPU users"), "2 processes, holding 301 MiB together with this one");
}

TEST_F(Counters, ResidentSetIsAlwaysThere) {
  const auto counters = memory_counters({"", root()});
  ASSERT_EQ(counters.size(), 1);
  EXPECT_EQ(counters[0].name, "process RSS");
  EXPECT_FALSE(counters[0].on_device);
  EXPECT_GT(counters[0].used_bytes(), 0);
  EXPECT_EQ(free_device_memory({"", root()}), std::nullopt);
}

TEST_F(Counters, NvmlIsFirstAndReadAnew) {
  const auto card = std::make_shared<FakeCard>();
  card->bytes = {70, 10};
  const auto counters = memory_counters(gpu(card.get()));
  card->bytes = {50, 30};
  EXPECT_EQ(counters[0].name, "NVML");
  EXPECT_EQ(counters[0].used_bytes(), 30);
  EXPECT_EQ(free_device_memory(gpu(card.get())), 50);
}

TEST_F(Counters, DrmCountsEachClientOfThisCardOnce) {
  const std::string client = "drm-pdev:\t" + kGpu + "\ndrm-client-id:\t";
  put("proc/self/fdinfo/3", client + "1\ndrm-memory-vram:\t2048 KiB\ndrm-resident-vram: 2 MiB\ndrm-resident-gtt: 9");
  put("proc/self/fdinfo/4", client + "1\ndrm-resident-vram: 2 MiB");
  put("proc/self/fdinfo/5", client + "2\ndrm-memory-vram: \t1 KiB");
  put("proc/self/fdinfo/6", client + "3\ndrm-resident-local0:\t5\ndrm-total-local0:\t7 MiB");
  put("proc/self/fdinfo/7", "drm-pdev:\t0000:18:00.0\ndrm-client-id:\t4\ndrm-resident-vram0:\t8 MiB");
  const auto counters = memory_counters(gpu());
  EXPECT_EQ(counters[0].name, "DRM fdinfo");
  EXPECT_EQ(counters[0].used_bytes(), 2 * kMiB + 1024 + 5);
}

TEST_F(Counters, AmdgpuTellsUsedAndFree) {
  put_pci("vendor", "0x1002");
  put_pci("mem_info_vram_used", "1000");
  put_pci("mem_info_vram_total", "17163091968");
  EXPECT_EQ(memory_counters({kGpu, root()})[0].name, "amdgpu sysfs");
  EXPECT_EQ(memory_counters({kGpu, root()})[0].used_bytes(), 1000);
  EXPECT_EQ(free_device_memory({kGpu, root()}), 17163090968);
}

TEST_F(Numa, NarrowsOnlyToCpusThatAreAllowed) {
  cpu_set_t before{}, after{};
  ASSERT_EQ(::sched_getaffinity(0, sizeof before, &before), 0);
  put_pci("numa_node", "-1");
  EXPECT_EQ(run_near(kGpu, root()), std::nullopt);
  put_pci("numa_node", "1");
  put("sys/devices/system/node/node1/cpulist", "5000-5003");
  EXPECT_EQ(run_near(kGpu, root()), std::nullopt);

  const int cpu = ::sched_getcpu();
  put("sys/devices/system/node/node1/cpulist", std::to_string(cpu) + ",5000-5003");
  EXPECT_EQ(run_near(kGpu, root()), 1);
  ::sched_getaffinity(0, sizeof after, &after);
  ::sched_setaffinity(0, sizeof before, &before);
  EXPECT_EQ(CPU_COUNT(&after), 1);
  EXPECT_TRUE(CPU_ISSET(cpu, &after));
}

TEST_F(System, CpuModelOfX86AndArm) {
  put("proc/cpuinfo", "vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 1\nmodel name\t: AMD EPYC");
  EXPECT_EQ(os::cpu_model(root()), "AuthenticAMD-25-1");
  put("proc/cpuinfo", "CPU implementer\t: 0x41\nCPU part\t: 0xd4f");
  EXPECT_EQ(os::cpu_model(root()), "0x41-0xd4f");
}

TEST_F(System, QuotaOfAnyEnclosingCgroupLimitsTheCores) {
  const int unlimited = os::usable_cores(root());
  put("proc/self/cgroup", "0::/jobs/one");
  put("sys/fs/cgroup/jobs/one/cpu.max", "max 100000");
  EXPECT_EQ(os::usable_cores(root()), unlimited);
  put("sys/fs/cgroup/jobs/cpu.max", "50000 100000");
  EXPECT_EQ(os::usable_cores(root()), 1);

  put("proc/self/cgroup", "3:cpu,cpuacct:/");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(os::usable_cores(root()), unlimited);
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000");
  EXPECT_EQ(os::usable_cores(root()), 1);
}

TEST_F(System, AvailableMemoryHeedsTheCgroupButNotItsFileCache) {
  put("proc/meminfo", "MemTotal:       9000 kB\nMemAvailable:   8000 kB");
  put("proc/self/cgroup", "0::/job");
  put("sys/fs/cgroup/job/memory.max", "max");
  EXPECT_EQ(os::available_memory(root()), 8192000);
  put("sys/fs/cgroup/job/memory.max", "5000");
  put("sys/fs/cgroup/job/memory.current", "4000");
  put("sys/fs/cgroup/job/memory.stat", "inactive_file 700\nactive_file 300");
  EXPECT_EQ(os::available_memory(root()), 2000);
}

}  // namespace
}  // namespace clgate::host
