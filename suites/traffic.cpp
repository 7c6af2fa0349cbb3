// What real programs do all the time: ffmpeg's frames, and OpenCV's new buffers, tiny maps, odd rows and callbacks.

#include <malloc.h>

#include <cstring>
#include <future>
#include <list>

#include "memory/image.hpp"
#include "memory/link_witness.hpp"
#include "memory/suite.hpp"
#include "memory/sweep.hpp"
#include "memory/timed_object.hpp"
#include "os/stopwatch.hpp"

namespace clgate::suites {
namespace {

constexpr std::array kDirections{Command::read, Command::write};

/// One plane of a video frame: an image with one channel of 8 bits, and its rows on the host.
class Plane {
 public:
  Plane(const Triple& pixels, std::size_t padding, const cl::CommandQueue& on)
      : image_({"", ObjectKind::image_2d, pixels}, {"R8", {CL_R, CL_UNORM_INT8}, "r"}, {.unused = true}),
        rows_{.row_pitch = padding == 0 ? 0 : pixels[0] + padding},
        host_(rows_.extent(pixels)),
        tight_(image_.size),
        queue_(on) {}

  std::size_t size() const { return image_.size; }

  cl::Event move(bool reads) const {
    Operands operands{{.pointer = host_.bytes().data(), .at = rows_}, image_.at({}), image_.shape};
    if (reads) std::swap(operands.source, operands.target);
    cl::Event event;
    enqueue(reads ? Command::read_image : Command::write_image, operands, {.queue = queue_, .event = &event});
    return event;
  }

  void put_on_host(Pattern pattern) const {
    pattern.write(tight_.bytes());
    copy_on_host();
  }

  void copy_on_host() const { copy_box(tight_.bytes(), {}, host_.bytes(), rows_, image_.shape); }

  void assert_on_host(Pattern pattern) const {
    copy_box(host_.bytes(), rows_, tight_.bytes(), {}, image_.shape);
    assert_that(holds(tight_.bytes().first(size()), pattern), kDidNotArrive);
  }

 private:
  Image image_;
  Layout rows_;
  os::Pages host_;
  os::Pages tight_;
  Drained queue_;
};

struct FrameForm {
  const char* name;
  std::size_t padding;
  bool has_three_queues;
};
constexpr std::array kFrameForms{FrameForm{"Tight", 0, false}, FrameForm{"Padded", 64, false},
                                 FrameForm{"ThreeQueues", 0, true}};

CLGATE_RATE(Traffic, FrameRateHolds, "The three planes of a 1080p frame move without blocking as fast as they did",
            combine(kDirections, kFrameForms)) {
  const auto& [direction, form] = GetParam();
  require_hardware_speed();
  std::list<Plane> planes;
  std::size_t size = 0;
  for (const Triple& pixels : {Triple{1920, 1080, 1}, Triple{960, 540, 1}, Triple{960, 540, 1}})
    size += planes.emplace_back(pixels, form.padding, form.has_three_queues ? session().make_queue() : queue()).size();
  const auto move_all = [&](bool reads) {
    Events events;
    const os::Stopwatch stopwatch;
    for (const Plane& plane : planes) events.push_back(plane.move(reads));
    cl::Event::waitForEvents(events);
    return stopwatch.seconds();
  };
  const bool reads = direction == Command::read;
  const auto steady = steady_cores(size);

  const auto one_frame = [&](int) {
    const Pattern sent = next_pattern();
    for (const Plane& plane : planes) plane.put_on_host(sent);
    const double writing = move_all(false);
    for (const Plane& plane : planes) plane.put_on_host(Pattern{~seed()});
    const double copying = time_on_host([&] { std::ranges::for_each(planes, &Plane::copy_on_host); });
    const double reading = move_all(true);
    for (const Plane& plane : planes) plane.assert_on_host(sent);
    return Repeat{{reads ? reading : writing}, copying};
  };
  record(measure_transfer({.bytes = size,
                           .curve = {reads ? Operation::read : Operation::write, HostSide::pageable, "video frames"},
                           .blocking = false,
                           .host_bound = true},
                          one_frame));
}

CLGATE_RATE(Traffic, OddRowsRateHolds, "A rectangle with rows of 667 bytes moves as fast as it did",
            combine(kDirections)) {
  TimedObject(667, 2048, 1920).record_rate(row_of(std::get<0>(GetParam())).action, "rectangles", "odd rows");
}

CLGATE_RATE(Traffic, NewBufferHolds, "Making a buffer, writing to it and releasing it takes no longer than it did",
            combine(std::array{4_KiB, 6_MiB})) {
  const auto [size] = GetParam();
  require_hardware_speed();
  const os::Pages source(size);
  const os::Pages spare(size);
  const auto steady = steady_cores(size);

  // On a CPU device the state of the heap would decide whether a large buffer gets used pages or new ones, which is a
  // factor of ten. So the pages are always given back, and the host's copy takes new ones too.
  const bool takes_new_pages = job().device.type == model::DeviceType::cpu && size >= 1_MiB;
  const auto copy_to_new_pages = [&] {
    const os::Pages pages(source.bytes().size(), os::Pages::State::untouched);
    std::memcpy(pages.bytes().data(), source.bytes().data(), source.bytes().size());
  };

  const auto one_buffer = [&](int) {
    const Pattern sent = next_pattern();
    sent.write(source.bytes());
    std::optional<Buffer> buffer;
    double seconds = seconds_of([&] {
      time_write(buffer.emplace(Placement::device, source.bytes().size(), kUnused), source.bytes(), CL_TRUE);
    });
    assert_arrived(buffer.value(), sent);
    seconds += seconds_of([&] {
      buffer.reset();
      if (takes_new_pages) malloc_trim(0);
    });
    return Repeat{{seconds},
                  takes_new_pages ? time_on_host(copy_to_new_pages) : time_host_copy(spare.bytes(), source.bytes())};
  };
  record(measure({.unit = unit_for(size),
                  .bytes = size,
                  .curve = {Operation::write, HostSide::pageable, "new buffers"},
                  .host_bound = true},
                 one_buffer));
}

CLGATE_RATE(Traffic, TinyMapHolds, "A map or an unmap of a buffer of 48 bytes takes no longer than it did",
            combine(std::array{Command::map, Command::unmap})) {
  record_small_map(std::get<0>(GetParam()), Buffer(Placement::device, 48), {0, 48});
}

CLGATE_RATE(Traffic, CallbackHolds, "The callback of a small write comes no later than it did", combine()) {
  const Buffer buffer(Placement::device, 4_KiB, kUnused);
  const os::Pages source(buffer.size);
  const Drained before_pages_go;

  record_short_command({Operation::write, {}, "buffers with a callback"}, buffer.size, [&] {
    const Pattern sent = next_pattern();
    sent.write(source.bytes());
    // The callback owns the promise, since a faulty driver may call it after this check has ended.
    auto* const called = new std::promise<void>;
    const std::future<void> call = called->get_future();
    cl::Event event;
    const os::Stopwatch stopwatch;
    enqueue(Command::write, {{.pointer = source.bytes().data()}, buffer.at({}), buffer.shape}, {.event = &event});
    event.setCallback(
        CL_COMPLETE,
        [](cl_event, cl_int, void* given) {
          std::unique_ptr<std::promise<void>>(static_cast<std::promise<void>*>(given))->set_value();
        },
        called);
    event.wait();
    if (call.wait_for(std::chrono::seconds(2)) != std::future_status::ready)
      fail("no callback", "the callback for CL_COMPLETE did not run");
    const Timing timing{stopwatch.seconds()};
    assert_arrived(buffer, sent);
    return timing;
  });
}

}  // namespace
}  // namespace clgate::suites
