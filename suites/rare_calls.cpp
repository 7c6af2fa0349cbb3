// Calls that few programs make, or that only old ones do.

#include "memory/image.hpp"
#include "memory/memory_use.hpp"
#include "memory/query.hpp"
#include "memory/refusals.hpp"
#include "memory/shared_memory.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 8_KiB;

/// The handle that a creating function returns. Throws cl::Error.
auto created(const char* name, auto function, auto... arguments) {
  cl_int status = CL_SUCCESS;
  const auto handle = function(arguments..., &status);
  succeed(name, status);
  return handle;
}

CLGATE_CONTRACT(RareCall, NativeKernelSeesBuffers,
                "A native kernel waits for its list, and works on the current bytes of its buffers",
                combine(kinds_in({Storage::buffer}), kMainPlacements), .rule = "Executing Kernels") {
  const auto [kind, placement] = GetParam();
  require_native_kernels();
  const auto source = make_object(kind, kSize, placement);
  const Buffer target(Placement::device, kSize);
  write_by(Command::kernel, *source, source->whole());
  source->copy_expected(source->whole(), target.expected());
  struct Block {
    void* from;
    void* to;
    std::size_t size;
  };
  const auto copy = [](void* given) {
    const Block& block = *static_cast<const Block*>(given);
    std::memcpy(block.to, block.from, block.size);
  };

  assert_that(waits_for_event(
      [&](const Call& call) {
        const std::array objects{source->at({}).object, target()};
        Block block{objects[0], objects[1], kSize};
        std::array<const void*, 2> places{&block.from, &block.to};
        succeed("clEnqueueNativeKernel",
                clEnqueueNativeKernel(call.queue(), copy, &block, sizeof block, 2, objects.data(), places.data(), 1,
                                      &call.wait->front()(), &(*call.event)()));
        block.size = 0;  // the driver has its own copy
      },
      1, 0));

  assert_that(is_intact(target));
}

enum class Maker { old_2d, old_3d, with_properties };
constexpr auto names_of(Maker) { return std::array{"CreateImage2D", "CreateImage3D", "CreateImageWithProperties"}; }

CLGATE_CONTRACT(RareCall, ImageTakesItsPitches,
                "An image from any other creating call holds the padded pixels that it was given",
                combine(every<Maker>()), .rule = rules::kCreatingImages) {
  const auto [maker] = GetParam();
  const ObjectKind kind = maker == Maker::old_3d ? ObjectKind::image_3d : ObjectKind::image_2d;
  const Image like({"", kind, {9, 5, maker == Maker::old_3d ? 3U : 1U}}, kRgba8);
  const auto [width, height, depth] = like.shape;
  const Layout pitches = like.padded(like.shape);
  HostBlock pixels(like, like.whole(), {}, pitches);
  cl_context context = session().context()();
  const cl_mem_flags flags = CL_MEM_COPY_HOST_PTR;
  void* const host = pixels.bytes().data();
  const std::array<cl_mem_properties, 1> none{};
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, pitches.row_pitch};

  cl::Memory image;
  if (maker == Maker::old_2d) {
    image() = created("clCreateImage2D", clCreateImage2D, context, flags, &kRgba8.format, width, height,
                      pitches.row_pitch, host);
  } else if (maker == Maker::old_3d) {
    image() = created("clCreateImage3D", clCreateImage3D, context, flags, &kRgba8.format, width, height, depth,
                      pitches.row_pitch, pitches.slice_pitch, host);
  } else {
    require_version(300);
    image() = created("clCreateImageWithProperties", clCreateImageWithProperties, context, none.data(), flags,
                      &kRgba8.format, &description, host);
    assert_that(answers(image, CLGATE_QUERY(CL_MEM_PROPERTIES, cl_mem_properties), 0));
  }

  HostBlock read(like.size);
  enqueue(Command::read_image, {{image(), nullptr, {}, kind}, {.pointer = read.lend_to(queue())}, like.shape},
          {.blocking = CL_TRUE});
  assert_that(like.matches(read.bytes(), like.whole()));
}

CLGATE_CONTRACT(RareCall, ContextDestructorsRunInReverse,
                "A context's destructor callbacks run once its last buffer is gone, the last one first", combine(),
                .rule = "Contexts") {
  require_version(300);
  // A callback that comes too late still has somewhere to write.
  static std::atomic<int> digits;
  static std::array marks{1, 2};
  digits = 0;
  cl::Buffer buffer;
  {
    const cl::Context context(session().device());
    const auto append = [](cl_context, void* mark) { digits = 10 * digits + *static_cast<int*>(mark); };
    for (int& mark : marks)
      succeed("clSetContextDestructorCallback", clSetContextDestructorCallback(context(), append, &mark));
    buffer = cl::Buffer(context, CL_MEM_READ_WRITE, kSize);
  }
  if (digits != 0) fail("destroyed early", "a context's destructor callback ran while one of its buffers was alive");

  buffer = cl::Buffer();

  if (!comes_true([] { return digits > 9; }, 1))
    fail("never destroyed", "a context's destructor callbacks did not run");
  if (digits != 21) fail("wrong order", "a context's destructor callbacks did not run in reverse");
}

enum class OldFence { marker, barrier, wait_for_events };
constexpr auto names_of(OldFence) { return std::array{"Marker", "Barrier", "WaitForEvents"}; }

CLGATE_CONTRACT(RareCall, OldFenceKeepsOrder,
                "The marker, the barrier and the wait of OpenCL 1.1 keep a read behind a write",
                combine(every<OldFence>()), .rule = "Markers, Barriers and Waiting for Events") {
  const auto [fence] = GetParam();
  const Buffer buffer(Placement::device, kSize);
  Write write(Command::write, buffer, buffer.whole());
  Read read(Command::read, buffer, buffer.whole());
  drain(queue());
  {
    const Drained own(session().capabilities().out_of_order ? out_of_order_queue() : session().make_queue(0));
    UserEventBlock block;
    cl::Event written;
    Events marker(fence == OldFence::marker ? 1 : 0);
    write.enqueue({own, CL_FALSE, block.list(), &written});

    if (fence == OldFence::marker) succeed("clEnqueueMarker", clEnqueueMarker(own(), &marker.front()()));
    if (fence == OldFence::barrier) succeed("clEnqueueBarrier", clEnqueueBarrier(own()));
    if (fence == OldFence::wait_for_events)
      succeed("clEnqueueWaitForEvents", clEnqueueWaitForEvents(own(), 1, &written()));
    read.enqueue({own, CL_FALSE, &marker});
    let_commands_run(own);
    block.open();
  }

  assert_that(read.is_right());
}

enum class OtherLaunch { task, clone };
constexpr auto names_of(OtherLaunch) { return std::array{"Task", "Clone"}; }

CLGATE_CONTRACT(RareCall, KernelRunsAnotherWay,
                "A task, and the clone of a kernel that has since changed, write their buffer",
                combine(every<OtherLaunch>()), .rule = "Executing Kernels") {
  const Buffer buffer(Placement::device, kPatternBlock);
  const Buffer other(Placement::device, kPatternBlock);
  const Pattern written = next_pattern();
  buffer.expect(buffer.whole(), written);
  Launch launch = pattern_writer(buffer, buffer.whole(), written);

  if (std::get<0>(GetParam()) == OtherLaunch::task) {
    succeed("clEnqueueTask", clEnqueueTask(queue()(), launch.kernel(), 0, nullptr, nullptr));
  } else {
    require_version(210);
    cl::Kernel original =
        std::exchange(launch.kernel, cl::Kernel(created("clCloneKernel", clCloneKernel, launch.kernel())));
    original.setArg(0, other);
    launch.enqueue();
  }

  assert_that(is_intact(buffer));
  assert_that(is_intact(other), "the original's later argument");
}

CLGATE_CONTRACT(RareCall, AdviceKeepsData, "Advice on shared USM waits for its list, and changes no byte", combine(),
                .rule = rules::kUsm) {
  const auto memory = settled_object(ObjectKind::usm_shared, kSize);

  assert_that(waits_for_event(
      [&](const Call& call) {
        const cl_int status =
            session().extension("clEnqueueMemAdviseINTEL")(call.queue(), memory->at({}).pointer, kSize, cl_uint{},
                                                           cl_uint{1}, &call.wait->front()(), &(*call.event)());
        require(status != CL_INVALID_VALUE, "the device takes no advice");
        succeed("clEnqueueMemAdviseINTEL", status);
      },
      1, 0));

  assert_that(is_intact(*memory));
}

struct UsmFlag {
  const char* name;
  cl_bitfield value;
};
constexpr std::array kUsmFlags{UsmFlag{"WriteCombined", 1 << 0}, UsmFlag{"StartsOnDevice", 1 << 1},
                               UsmFlag{"StartsOnHost", 1 << 2}};

CLGATE_CONTRACT(RareCall, UsmTakesFlag, "Shared USM can be made with each flag, reports it, and holds data",
                combine(kUsmFlags), .rule = rules::kUsm) {
  constexpr Query kFlags{0x4195, "CL_MEM_ALLOC_FLAGS_INTEL", sizeof(cl_bitfield)};
  require_kind(ObjectKind::usm_shared);
  cl_context context = session().context()();
  const std::array<cl_properties, 3> properties{kFlags.constant, std::get<0>(GetParam()).value, 0};
  const auto release = [&](void* start) { session().extension("clMemBlockingFreeINTEL")(context, start); };
  const std::unique_ptr<void, decltype(release)> memory(
      created("clSharedMemAllocINTEL", session().extension<void*>("clSharedMemAllocINTEL"), context,
              session().device()(), properties.data(), kSize, cl_uint{}),
      release);
  const Pattern written = next_pattern();
  HostBlock source(kSize, written);

  enqueue(
      Command::usm_write,
      {{.pointer = source.lend_to(queue())}, {.pointer = memory.get(), .kind = ObjectKind::usm_shared}, {kSize, 1, 1}},
      {.blocking = CL_TRUE});

  assert_that(holds({static_cast<const std::byte*>(memory.get()), kSize}, written));
  const Ask ask = [&](auto... arguments) {
    return session().extension("clGetMemAllocInfoINTEL")(context, memory.get(), arguments...);
  };
  assert_that(answers(ask, kFlags, properties[1]));
}

CLGATE_CONTRACT(RareCall, PipeIsDescribedAndDestroyed, "A pipe reports its packets, and its destructor callback runs",
                combine(), .rule = "Creating Pipe Objects") {
  require_pipes();
  Destructors destructors;
  {
    const cl::Memory pipe(created("clCreatePipe", clCreatePipe, session().context()(), cl_mem_flags{}, cl_uint{12},
                                  cl_uint{100}, nullptr),
                          false);
    destructors.watch(pipe);
    const Ask ask = [&](auto... arguments) { return clGetPipeInfo(pipe(), arguments...); };

    assert_that(answers(ask, CLGATE_QUERY(CL_PIPE_PACKET_SIZE, cl_uint), 12));
    assert_that(answers(ask, CLGATE_QUERY(CL_PIPE_MAX_PACKETS, cl_uint), 100));
    assert_that(answers(pipe, CLGATE_QUERY(CL_MEM_TYPE, cl_uint), CL_MEM_OBJECT_PIPE));
  }
  assert_that(all_destroyed(destructors));
}

CLGATE_CONTRACT(RareCall, PropertiesAreKept,
                "A queue and a buffer report the lists of properties that they were made with", combine(),
                .rule = rules::kQueries) {
  require_version(300);
  const std::vector<cl_queue_properties> of_queue{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const cl::CommandQueue own(created("clCreateCommandQueueWithProperties", clCreateCommandQueueWithProperties,
                                     session().context()(), session().device()(), of_queue.data()));
  const Buffer buffer(Placement::device, kSize, {.properties = {0}});

  if (own.getInfo<CL_QUEUE_PROPERTIES_ARRAY>() != of_queue)
    fail("wrong CL_QUEUE_PROPERTIES_ARRAY", "a queue does not report the properties that it was made with");
  assert_that(answers(buffer, CLGATE_QUERY(CL_MEM_PROPERTIES, cl_mem_properties), 0));
  assert_that(is_intact(buffer));
}

CLGATE_CONTRACT(Query, DescribesQueue, "A queue reports its context, its device and its properties",
                combine(numbered("Flags", {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE})),
                .rule = "Querying Command-Queues") {
  const cl_command_queue_properties flags = std::get<0>(GetParam()).value;
  require(flags != CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE || session().capabilities().out_of_order,
          "the device has no out-of-order queues");
  const cl::CommandQueue own = session().make_queue(flags);
  const Ask ask = [&](auto... arguments) { return clGetCommandQueueInfo(own(), arguments...); };

  assert_that(answers(ask, CLGATE_QUERY(CL_QUEUE_CONTEXT, void*), RightAnswer::of(session().context()())));
  assert_that(answers(ask, CLGATE_QUERY(CL_QUEUE_DEVICE, void*), RightAnswer::of(session().device()())));
  assert_that(answers(ask, CLGATE_QUERY(CL_QUEUE_PROPERTIES, cl_command_queue_properties), flags));
  assert_that(answers(ask, CLGATE_QUERY(CL_QUEUE_REFERENCE_COUNT, cl_uint), RightAnswer::at_least(1)));
}

}  // namespace
}  // namespace clgate::suites
