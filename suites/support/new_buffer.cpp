#include "support/new_buffer.hpp"

#include <algorithm>
#include <map>

#include "check/running.hpp"
#include "os/heap.hpp"
#include "os/stopwatch.hpp"

namespace clgate::suites {
namespace {

constexpr auto kBytes = static_cast<std::int64_t>(NewBuffer::kSize);

/// What writes and copies read from. Touching this much memory is dear, so the checks of a worker share it.
struct Sources {
  explicit Sources(Session& owner) : buffer(owner.context(), CL_MEM_READ_WRITE, NewBuffer::kSize) {
    page_marker(owner, buffer, NewBuffer::kSize).enqueue(owner.queue());
    owner.queue().finish();
  }

  os::Pages memory{NewBuffer::kSize};
  cl::Buffer buffer;
};

const Sources& sources_of(Session& owner) {
  static std::map<const Session*, Sources> kept;
  if (kept.empty()) Running::current().clean_ups.emplace_back([] { kept.clear(); });
  return kept.try_emplace(&owner, owner).first->second;
}

/// The first command of a kind may load code and set up staging memory, which is not the buffer's.
void warm_up(Session& owner, Placement placement, FirstUse use) {
  require_memory(NewBuffer::kSize, 3 * NewBuffer::kSize, 3 * NewBuffer::kSize);
  NewBuffer small(owner, placement, use, 256_KiB);
  small.create();
  small.use();
}

/// False if a counter moved by something that is neither nothing nor the buffer.
bool follow(WatchedBuffer& watched) {
  const std::vector<host::MemoryCounter> counters = usage_counters();
  const std::vector<std::int64_t> before = read_usage(counters);
  for (std::size_t index = 0; index < counters.size(); ++index) {
    watched.sightings.push_back({counters[index], before[index]});
  }
  std::vector<bool> disturbed(counters.size());
  const auto look = [&](Step step) {
    const std::vector<std::int64_t> now = read_usage(counters);
    for (std::size_t index = 0; index < counters.size(); ++index) {
      if (watched.sightings[index].grew_at) continue;
      const std::int64_t growth = now[index] - before[index];
      if (growth >= kBytes * 3 / 4) {
        watched.sightings[index].grew_at = step;
      } else if (std::abs(growth) > kBytes / 4) {
        disturbed[index] = true;
      }
    }
  };

  watched.buffer->create();
  look(Step::create);
  watched.buffer->use();
  look(Step::first_use);
  if (!watched.sightings.front().grew_at) {
    watched.buffer->use_by_kernel();
    look(Step::later_kernel);
  }
  return !disturbed.front() && (watched.sightings.front().grew_at || !disturbed.back());
}

double seconds_of(const std::function<void()>& step) {
  const os::Stopwatch stopwatch;
  step();
  return stopwatch.seconds();
}

/// A dear first use shows that memory was taken then. A cheap one shows nothing: allocating may be cheap too.
void record_allocation_by_timing(Session& owner, Placement placement, FirstUse use) {
  if (!job().may_time()) hindered("no memory counter saw the buffer, and --no-timing rules out the clock");
  const double ratio = first_use_ratio(owner, placement, use);
  if (ratio < 2) {
    end_unseen(fmt::format(", and timing cannot tell\na first use takes {} times as long as a later one",
                           model::format_number(ratio)));
  }
  record({.value = "lazy",
          .evidence = "timing",
          .meaning = "the buffer seems to get its memory at first use, which takes much longer than a later one",
          .ratios = {model::round_to_digits(ratio, 5)}});
}

}  // namespace

NewBuffer::NewBuffer(Session& owner, Placement placement, FirstUse use, std::size_t size)
    : owner_(owner), placement_(placement), use_(use), size_(size) {
  sources_of(owner);
  if (placement == Placement::use_host) users_memory_ = std::make_unique<os::Pages>(size);
}

NewBuffer::~NewBuffer() {
  try {
    release();
  } catch (const cl::Error&) {
    // The check has its result, or is already ending with the error that broke the queue.
  }
  // Memory that the driver may still use is better lost than freed.
  if (destructors_.pending() > 0) std::ignore = users_memory_.release();
}

void NewBuffer::create() {
  const os::Pages& initial = users_memory_ ? *users_memory_ : sources_of(owner_).memory;
  buffer_ = {owner_.context(), flags_of(placement_) | CL_MEM_READ_WRITE, size_,
             takes_host_data(placement_) ? initial.bytes().data() : nullptr};
  destructors_.watch(buffer_);
}

void NewBuffer::use_by(FirstUse use) {
  const cl::CommandQueue& on = owner_.queue();
  const Sources& sources = sources_of(owner_);
  switch (use) {
    case FirstUse::write: on.enqueueWriteBuffer(buffer_, CL_TRUE, 0, size_, sources.memory.bytes().data()); break;
    case FirstUse::fill: on.enqueueFillBuffer(buffer_, cl_uint4{{1}}, 0, size_); break;
    case FirstUse::copy: on.enqueueCopyBuffer(sources.buffer, buffer_, 0, 0, size_); break;
    case FirstUse::kernel: page_marker(owner_, buffer_, size_).enqueue(on); break;
    case FirstUse::migrate: on.enqueueMigrateMemObjects({buffer_}, 0); break;
    case FirstUse::map: {
      Mapping view(on, buffer_, CL_MAP_WRITE, {0, size_});
      for (std::size_t page = 0; page < size_; page += 4_KiB) view.bytes()[page] = std::byte{1};
      view.unmap();
    }
  }
  on.finish();
}

void NewBuffer::release() {
  if (buffer_() == nullptr) return;
  buffer_ = cl::Buffer();
  owner_.queue().finish();
  destructors_.all_run();
}

bool Sighting::is_held() const { return read_usage({counter}).front() - before >= kBytes / 2; }

const Sighting* WatchedBuffer::witness() const {
  const auto found = std::ranges::find_if(sightings, [](const Sighting& one) { return one.grew_at.has_value(); });
  return found == sightings.end() ? nullptr : &*found;
}

WatchedBuffer watch_new_buffer(Session& owner, Placement placement, FirstUse use) {
  constexpr int kAttempts = 5;
  warm_up(owner, placement, use);
  // A buffer that the best counter missed may have come from the driver's cache. Held, it keeps the next one out.
  std::unique_ptr<NewBuffer> missed;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    WatchedBuffer watched{std::make_unique<NewBuffer>(owner, placement, use)};
    const bool steady = follow(watched);
    const Sighting& best = watched.sightings.front();
    const bool in_place = placement == Placement::use_host && !best.counter.on_device;
    if (steady && (best.grew_at || in_place || missed)) return watched;
    if (!best.grew_at && !missed) missed = std::move(watched.buffer);
  }
  hindered("the memory counters keep moving for other reasons");
}

bool may_need_no_memory(Placement placement, const WatchedBuffer& watched) {
  const bool hidden_memory =
      !job().device.unified_memory && !job().device.pci_address.empty() && !watched.sightings.front().counter.on_device;
  return placement == Placement::use_host && !hidden_memory;
}

double first_use_ratio(Session& owner, Placement placement, FirstUse use) {
  warm_up(owner, placement, use);
  // Noise only adds time, so the shortest of each is the truest.
  double first = std::numeric_limits<double>::max();
  double later = first;
  for (int round = 0; round < 2; ++round) {
    os::trim_heap();
    NewBuffer buffer(owner, placement, use);
    buffer.create();
    first = std::min(first, seconds_of([&] { buffer.use(); }));
    later = std::min(later, seconds_of([&] { buffer.use(); }));
  }
  return first / later;
}

void record_allocation(Session& owner, Placement placement, FirstUse use) {
  const WatchedBuffer watched = watch_new_buffer(owner, placement, use);
  const Sighting* const witness = watched.witness();
  if (witness == nullptr) {
    if (!may_need_no_memory(placement, watched)) return record_allocation_by_timing(owner, placement, use);
    return record({"none", watched.evidence(), "the buffer takes no memory beyond the application's own"});
  }
  constexpr std::array<std::pair<const char*, const char*>, 3> kWords{
      {{"eager", "when it is created"}, {"lazy", "at first use"}, {"deferred", "later than this first use"}}};
  const auto [value, when] = kWords.at(static_cast<std::size_t>(*witness->grew_at));
  const bool off_device = witness != &watched.sightings.front();
  record({.value = fmt::format("{}{}", value, off_device ? ", on the host" : ""),
          .evidence = watched.evidence(),
          .meaning = fmt::format("the buffer gets {} {}", off_device ? "host memory" : "its memory", when)});
}

}  // namespace clgate::suites
