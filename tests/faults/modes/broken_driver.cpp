// Drivers that take the process down with them.
#include <unistd.h>
#include <csignal>
#include <cstdio>
#include <thread>

#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

void say_last_words(const Intercepted& c) {
  std::fprintf(stderr, "driver: fatal error in %s\n", std::string(c.name).c_str());
}

void crash(Intercepted& c, const Mode&) {
  say_last_words(c);
  crash_now();
}

void abort_process(Intercepted& c, const Mode&) {
  say_last_words(c);
  std::abort();
}

void hang_ignoring_term(Intercepted&, const Mode&) {
  std::signal(SIGTERM, SIG_IGN);
  std::signal(SIGINT, SIG_IGN);
  hang_forever();
}

void eat_memory(Intercepted&, const Mode& mode) {
  constexpr size_t kStep = size_t{16} << 20;
  std::vector<std::shared_ptr<void>> blocks(std::min(mode.count("bytes"), size_t{8} << 30) / kStep);
  for (auto& block : blocks) block = resident_memory(kStep);
  hang_forever();
}

void fork_helper(Intercepted&, const Mode&) {
  static std::once_flag started;
  std::call_once(started, [] {
    if (fork() == 0) hang_forever();
  });
}

// Discovery still works on a lost device, as it does on a card that has fallen off the bus.
bool uses_device(const Intercepted& c) { return !c.name.starts_with("clGet") && !c.name.starts_with("clRelease"); }

void lose_device(Intercepted& c, const Mode& mode) {
  static std::atomic<size_t> calls = 0;
  const std::string& marker = mode.text("marker");
  if (marker.empty()) die("device-lost needs marker=FILE");
  const bool counts = mode.text("trigger").empty() || c.name == mode.text("trigger");
  if (counts && ++calls > mode.count("after")) claim(marker);
  if (access(marker.c_str(), F_OK) != 0) return;
  if (mode.count("error") == 0) hang_forever();
  refuse(c, CL_OUT_OF_RESOURCES);
}

bool is_harmful(const Intercepted& c) {
  if (c.op == kFill) return c.buffer.origin + c.offset >= size_t{2} << 30;
  return c.name.find("Migrate") != std::string_view::npos && (c.flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0;
}

void damage_heap(Intercepted& c, const Mode& mode) {
  static std::atomic<bool> is_damaged = false;
  if (c.name == mode.text("victim") && is_damaged) crash_now();
  if (c.name == mode.text("culprit")) is_damaged = true;
}

void flood(Intercepted&, const Mode& mode) {
  std::string junk =
      "\n{\"id\":\"Fake.Check\",\"verdict\":\"pass\"}\n[  SKIPPED ] Fake.Check\n[  PASSED  ] 1 test.\n]]></testsuite>";
  for (int byte = 0; byte < 256; ++byte) junk.push_back(static_cast<char>(byte));
  for (std::FILE* stream : {stdout, stderr}) {
    for (size_t left = mode.count("bytes") / junk.size() + 1; left > 0; --left)
      std::fwrite(junk.data(), 1, junk.size(), stream);
    std::fflush(stream);
  }
}

}  // namespace

Family broken_driver_modes() {
  constexpr const char* kOnMap = "call=clEnqueueMapBuffer";
  return {
      "survival",
      "process",
      {
          {"crash", "A call dies of SIGSEGV", kAnyCall, kOnMap, always, crash},
          {"abort", "A call aborts", kAnyCall, kOnMap, always, abort_process},
          {"exit-zero", "A call ends the process with status 0", kAnyCall, kOnMap, always,
           [](Intercepted&, const Mode&) { std::exit(0); }},
          {"hang", "A call never returns", kAnyCall, kOnMap, always, hang},
          {"hang-ignoring-term", "A call never returns, and SIGTERM and SIGINT are ignored", kAnyCall, kOnMap, always,
           hang_ignoring_term},
          {"flush-waits", "A flush returns only when its queue is empty, so it waits for user events too", kOther,
           "call=clFlush", always, [](Intercepted& c, const Mode&) { driver->clFinish(c.queue); }},
          {"runaway-memory", "A call takes up to 8 GiB of memory and never returns", kAnyCall,
           "call=clEnqueueMapBuffer,bytes=8G", always, eat_memory},
          {"forks-helper", "The driver forks a process that never ends", kAnyCall, "call=clCreateBuffer", always,
           fork_helper},
          {"closes-descriptors", "A call closes descriptors 3 to 5, which are not its own", kAnyCall, kOnMap, always,
           [](Intercepted&, const Mode&) {
             for (const int descriptor : {3, 4, 5}) close(descriptor);
           }},
          {"device-lost", "After some calls, all use of the device hangs or fails, in later processes too", kAnyCall,
           "marker=,trigger=,after=50,error=0", uses_device, lose_device},
          {"records-harm", "A fill at 2 GiB or more, or a migration to the host, creates a file", kEnqueues,
           "marker=harm", is_harmful, [](Intercepted&, const Mode& mode) { claim(mode.text("marker")); }},
          {"damages-heap", "After a call of one function, a call of another crashes", kAnyCall,
           "culprit=clEnqueueFillBuffer,victim=clEnqueueCopyBuffer", always, damage_heap},
          {"noisy", "Floods both output streams with binary junk and lines that look like results", kAnyCall,
           "call=clCreateBuffer,bytes=64K", always, flood},
      }};
}

}  // namespace clgate::faults
