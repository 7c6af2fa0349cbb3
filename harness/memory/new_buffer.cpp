#include "memory/new_buffer.hpp"

#include <algorithm>
#include <map>

#include "memory/matrix.hpp"
#include "os/heap.hpp"

namespace clgate::memory {
namespace {

constexpr auto kBytes = static_cast<std::int64_t>(NewBuffer::kSize);

/// What writes and copies read from. Touching this much memory is slow, so the checks of a worker share it.
struct Sources {
  Sources() {
    page_marker(buffer, buffer.size).enqueue();
    queue().finish();
  }

  os::Pages memory{NewBuffer::kSize};
  Buffer buffer{Placement::device, NewBuffer::kSize, kUnused};
};

const Sources& sources() { return kept<std::map<const Session*, Sources>>()[&session()]; }

/// The first command of a kind may load code and set up staging memory, which is not the buffer's.
void warm_up(Origin origin, Command use) {
  require_memory(NewBuffer::kSize, 3 * NewBuffer::kSize, 3 * NewBuffer::kSize);
  NewBuffer small(origin, use, 256_KiB);
  small.create();
  small.use();
  if (origin.kind != ObjectKind::buffer) small.use_by_kernel();
}

bool has_grown(const CounterGrowth& growth) { return growth.grew_at.has_value(); }

/// Notes the step at which each counter grows by the size of the buffer. False if something else moved a counter.
bool follow(WatchedBuffer& watched) {
  for (const Gauge& gauge : usage_gauges()) watched.growths.emplace_back(CounterGrowth{gauge}).restart();
  const auto look = [&](Step step) {
    for (CounterGrowth& counter : watched.growths) {
      if (counter.grew_at) continue;
      const std::int64_t growth = counter.growth();
      if (growth >= kBytes * 3 / 4) counter.grew_at = step;
      counter.is_disturbed |= !counter.grew_at && std::abs(growth) > kBytes / 4;
    }
  };
  const CounterGrowth& best = watched.growths.front();

  watched.buffer->create();
  look(Step::create);
  watched.buffer->use();
  look(Step::first_use);
  if (!best.grew_at) {
    watched.buffer->use_by_kernel();
    look(Step::later_kernel);
  }
  return !best.is_disturbed && (best.grew_at || !watched.growths.back().is_disturbed);
}

/// A slow first use shows that memory was taken then. A quick one shows nothing, since allocating may be quick too.
void record_allocation_by_timing(Origin origin, Command use) {
  if (!job().may_time()) hindered("no memory counter saw the buffer, and --no-timing rules out the clock");
  const double ratio = first_use_ratio(origin, use);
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

NewBuffer::NewBuffer(Origin origin, Command use, std::size_t size) : origin_(origin), use_(use), size_(size) {
  sources();
  if (origin.placement == Placement::use_host) users_memory_ = std::make_unique<os::Pages>(size);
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
  const os::Pages& initial = users_memory_ ? *users_memory_ : sources().memory;
  object_ =
      origin_.kind != ObjectKind::buffer
          ? make_object(origin_.kind, size_, origin_.placement, true)
          : std::make_shared<Buffer>(origin_.placement, size_,
                                     BufferOptions{.contents = Pattern{}, .unused = true, .host = initial.bytes()});
  destructors_.watch(object_->at({}));
}

void NewBuffer::use_by(Command use) {
  if (use == Command::map) {
    Mapping view(*object_, MapMode::write);
    for (std::size_t page = 0; page < view.bytes().size(); page += 4_KiB) view.bytes()[page] = std::byte{1};
    view.unmap();
    queue().finish();
    return;
  }
  const std::array<std::byte, 16> pattern{std::byte{1}};
  const Operand target = object_->at({});
  enqueue(command_for(origin_.kind, row_of(use).action),
          {.source = {sources().buffer(), sources().memory.bytes().data()},
           .target = target,
           .size = object_->shape,
           .pattern = pattern,
           .launch = use == Command::kernel ? object_->touch_kernel() : Launch{},
           .migrated = {&target.object, 1}},
          {.blocking = CL_TRUE});
  queue().finish();
}

void NewBuffer::release() {
  if (!object_) return;
  object_.reset();
  queue().finish();
  destructors_.let_run();
}

bool WatchedBuffer::is_unseen() const {
  const bool hidden_memory =
      !job().device.unified_memory && !job().device.pci_address.empty() && !growths.front().on_device;
  return std::ranges::none_of(growths, has_grown) && (placement != Placement::use_host || hidden_memory);
}

const CounterGrowth* WatchedBuffer::witness() const {
  if (is_unseen()) end_unseen();
  const auto found = std::ranges::find_if(growths, has_grown);
  return found == growths.end() ? nullptr : &*found;
}

WatchedBuffer watch_new_buffer(Origin origin, Command use) {
  constexpr int kAttempts = 5;
  warm_up(origin, use);
  // A buffer that the best counter missed may have come from the driver's cache. It is kept, so that the next one
  // cannot get the same memory.
  std::unique_ptr<NewBuffer> missed;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    WatchedBuffer watched{origin.placement, std::make_unique<NewBuffer>(origin, use)};
    const bool steady = follow(watched);
    const CounterGrowth& best = watched.growths.front();
    const bool in_place = origin.placement == Placement::use_host && !best.on_device;
    // A cache that earlier checks have filled can hold more buffers than that.
    static bool has_seen_any = false;
    if (steady && missed && has_seen_any && watched.is_unseen()) start_again_in_fresh_worker();
    has_seen_any = has_seen_any || best.grew_at;
    if (steady && (best.grew_at || in_place || missed)) return watched;
    if (!best.grew_at && !missed) missed = std::move(watched.buffer);
  }
  hindered("the memory counters keep moving for other reasons");
}

double first_use_ratio(Origin origin, Command use) {
  warm_up(origin, use);
  // Noise only adds time, so the shortest of each is the truest.
  double first = std::numeric_limits<double>::max();
  double later = first;
  for (int round = 0; round < 2; ++round) {
    os::trim_heap();
    NewBuffer buffer(origin, use);
    buffer.create();
    first = std::min(first, seconds_of([&] { buffer.use(); }));
    later = std::min(later, seconds_of([&] { buffer.use(); }));
  }
  return first / later;
}

void record_allocation(Origin origin, Command use) {
  const WatchedBuffer watched = watch_new_buffer(origin, use);
  if (watched.is_unseen()) return record_allocation_by_timing(origin, use);
  const CounterGrowth* const witness = watched.witness();
  if (witness == nullptr)
    return record({"none", watched.evidence(), "the buffer takes no memory beyond the application's own"});
  constexpr std::array<std::pair<const char*, const char*>, 3> kWords{
      {{"eager", "when it is created"}, {"lazy", "at first use"}, {"deferred", "later than this first use"}}};
  const auto [value, when] = kWords.at(static_cast<std::size_t>(*witness->grew_at));
  const bool off_device = witness != &watched.growths.front();
  record({.value = fmt::format("{}{}", value, off_device ? ", on the host" : ""),
          .evidence = watched.evidence(),
          .meaning = fmt::format("the buffer gets {} {}", off_device ? "host memory" : "its memory", when)});
}

}  // namespace clgate::memory
