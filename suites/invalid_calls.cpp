// Invalid calls other than the commands of the table. The loader itself refuses a first handle that is null.

#include "memory/image.hpp"
#include "memory/refusals.hpp"
#include "memory/shared_memory.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

using BadCalls = std::vector<BadCall>;

constexpr std::size_t kSize = 4_KiB;
constexpr cl_uint kUnknown = 0x7fff;

cl_context context() { return session().context()(); }

/// Valid objects for the calls to name. They outlast whatever is wrongly made of them.
struct Things {
  alignas(kSize) std::array<std::byte, kSize> host{};
  cl::Buffer buffer{session().context(), CL_MEM_READ_WRITE, kSize};
  cl::Buffer read_only{session().context(), CL_MEM_READ_ONLY, kSize};
  cl::Kernel kernel = page_marker(buffer, kSize).kernel;
  cl::Event set = complete_event();
  cl::Event foreign = [] {
    const Using other(foreign_session());
    return complete_event();
  }();
  cl::Event done = write_on(queue());
  cl::Event untimed = write_on(session().make_queue(0));
  cl::Event pending;

  cl::Event write_on(const cl::CommandQueue& on) const {
    cl::Event event;
    on.enqueueWriteBuffer(buffer, CL_TRUE, 0, kSize, host.data(), nullptr, &event);
    on.finish();
    return event;
  }
};
Things& things() { return kept<Things>(); }

/// A small image of this access.
template <cl_mem_flags Access>
cl_mem image() {
  struct Kept : cl::Memory {
    Kept() : cl::Memory(create_image({"", ObjectKind::image_2d, {4, 4, 1}}, kRgba8, Access, nullptr), false) {}
  };
  require_kind(ObjectKind::image_2d);
  return kept<Kept>()();
}

std::size_t limit(cl_device_info name) { return query<std::size_t>(session().device(), name).value_or(0); }

/// The arguments of clCreateImage.
struct NewImage {
  explicit NewImage(ObjectKind kind) {
    require_kind(kind);
    const model::ObjectKindInfo info = row_of(kind);
    const bool is_3d = kind == ObjectKind::image_3d;
    desc = {info.type, 4, info.has_rows ? 4U : 0U, is_3d ? 4U : 0U, info.has_slices && !is_3d ? 4U : 0U};
    if (info.has_parent) desc.buffer = things().buffer();
  }
  void from_host(std::size_t row_pitch, std::size_t slice_pitch = 0) {
    flags = CL_MEM_COPY_HOST_PTR;
    host = things().host.data();
    desc.image_row_pitch = row_pitch;
    desc.image_slice_pitch = slice_pitch;
  }

  cl_mem_flags flags = 0;
  cl_image_format format = kRgba8.format;
  cl_image_desc desc{};
  void* host = nullptr;
  bool has_format = true;
  bool has_desc = true;
};

BadCalls of_images() {
  using enum ObjectKind;
  const auto bad = [](const std::string& flaw, std::initializer_list<cl_int> errors, ObjectKind kind,
                      const std::function<void(NewImage&)>& spoil) {
    return BadCall("CreateImage", flaw, errors, [=](const Call&) {
      NewImage it(kind);
      spoil(it);
      return status_of(clCreateImage, context(), it.flags, it.has_format ? &it.format : nullptr,
                       it.has_desc ? &it.desc : nullptr, it.host);
    });
  };
  const auto beyond = [&](const char* flaw, ObjectKind kind, std::size_t cl_image_desc::*size, cl_device_info most) {
    return bad(flaw, {CL_INVALID_IMAGE_SIZE}, kind, [=](NewImage& it) { it.desc.*size = limit(most) + 1; });
  };
  // Revisions of the specification give either of two errors for a description that is not valid.
  constexpr cl_int kDescriptor = CL_INVALID_IMAGE_DESCRIPTOR;
  const auto formats = [](const char* flaw, cl_mem_flags flags, cl_mem_object_type type, cl_uint room) {
    return BadCall("GetSupportedImageFormats", flaw, {CL_INVALID_VALUE}, [=](const Call&) {
      require_kind(image_2d);
      cl_image_format format{};
      return clGetSupportedImageFormats(context(), flags, type, room, &format, nullptr);
    });
  };
  return {
      bad("NullFormat", {CL_INVALID_IMAGE_FORMAT_DESCRIPTOR}, image_2d, [](NewImage& it) { it.has_format = false; }),
      bad("UnknownOrder", {CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, CL_IMAGE_FORMAT_NOT_SUPPORTED}, image_2d,
          [](NewImage& it) { it.format.image_channel_order = kUnknown; }),
      bad("NullDescription", {kDescriptor}, image_2d, [](NewImage& it) { it.has_desc = false; }),
      bad("UnknownType", {kDescriptor}, image_2d, [](NewImage& it) { it.desc.image_type = kUnknown; }),
      bad("Samples", {kDescriptor}, image_2d, [](NewImage& it) { it.desc.num_samples = 2; }),
      bad("NoWidth", {CL_INVALID_IMAGE_SIZE, kDescriptor}, image_2d, [](NewImage& it) { it.desc.image_width = 0; }),
      bad("ConflictingFlags", {CL_INVALID_VALUE}, image_2d,
          [](NewImage& it) { it.flags = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY; }),
      bad("FlagWithoutPointer", {CL_INVALID_HOST_PTR}, image_2d, [](NewImage& it) { it.flags = CL_MEM_COPY_HOST_PTR; }),
      bad("PointerWithoutFlag", {CL_INVALID_HOST_PTR}, image_2d, [](NewImage& it) { it.host = things().host.data(); }),
      bad("NarrowRows", {kDescriptor, CL_INVALID_IMAGE_SIZE}, image_2d, [](NewImage& it) { it.from_host(12); }),
      bad("OddRows", {kDescriptor, CL_INVALID_IMAGE_SIZE}, image_2d, [](NewImage& it) { it.from_host(18); }),
      bad("OddSlices", {kDescriptor, CL_INVALID_IMAGE_SIZE}, image_3d, [](NewImage& it) { it.from_host(16, 72); }),
      bad("NullBuffer", {kDescriptor}, image_1d_buffer, [](NewImage& it) { it.desc.buffer = nullptr; }),
      bad("ShortBuffer", {kDescriptor, CL_INVALID_IMAGE_SIZE}, image_1d_buffer,
          [](NewImage& it) { it.desc.image_width = kSize; }),
      bad("MoreAccessThanBuffer", {CL_INVALID_VALUE}, image_1d_buffer,
          [](NewImage& it) {
            it.desc.buffer = things().read_only();
            it.flags = CL_MEM_READ_WRITE;
          }),
      beyond("RowTooLong", image_1d, &cl_image_desc::image_width, CL_DEVICE_IMAGE2D_MAX_WIDTH),
      beyond("PlaneTooWide", image_2d, &cl_image_desc::image_width, CL_DEVICE_IMAGE2D_MAX_WIDTH),
      beyond("PlaneTooHigh", image_2d, &cl_image_desc::image_height, CL_DEVICE_IMAGE2D_MAX_HEIGHT),
      beyond("VolumeTooWide", image_3d, &cl_image_desc::image_width, CL_DEVICE_IMAGE3D_MAX_WIDTH),
      beyond("VolumeTooHigh", image_3d, &cl_image_desc::image_height, CL_DEVICE_IMAGE3D_MAX_HEIGHT),
      beyond("VolumeTooDeep", image_3d, &cl_image_desc::image_depth, CL_DEVICE_IMAGE3D_MAX_DEPTH),
      beyond("ArrayTooLong", image_2d_array, &cl_image_desc::image_array_size, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE),
      {"CreateImageWithProperties",
       "UnknownProperty",
       {CL_INVALID_PROPERTY},
       [](const Call&) {
         require_version(300);
         const NewImage it(image_2d);
         const std::array<cl_mem_properties, 3> properties{kUnknown, 1, 0};
         return status_of(clCreateImageWithProperties, context(), properties.data(), it.flags, &it.format, &it.desc,
                          nullptr);
       }},
      formats("UnknownType", CL_MEM_READ_WRITE, kUnknown, 1),
      formats("NoRoom", CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 0),
  };
}

BadCalls of_buffers() {
  static constexpr cl_buffer_region kStart{0, 16};
  const auto sub_buffer = [](const char* flaw, cl_int error, cl_mem (*parent)(), cl_buffer_create_type type,
                             const void* region) {
    return BadCall("CreateSubBuffer", flaw, {error},
                   [=](const Call&) { return status_of(clCreateSubBuffer, parent(), cl_mem_flags{}, type, region); });
  };
  const auto buffer = +[] { return things().buffer(); };
  const auto pipe = [](const char* flaw, cl_int error, cl_mem_flags flags, cl_uint packets) {
    return BadCall("CreatePipe", flaw, {error}, [=](const Call&) {
      require_pipes();
      return status_of(clCreatePipe, context(), flags, cl_uint{4}, packets, nullptr);
    });
  };
  return {
      {"CreateBuffer",
       "UnknownFlag",
       {CL_INVALID_VALUE},
       [](const Call&) { return status_of(clCreateBuffer, context(), cl_mem_flags{1} << 50, kSize, nullptr); }},
      {"CreateBufferWithProperties",
       "UnknownProperty",
       {CL_INVALID_PROPERTY},
       [](const Call&) {
         require_version(300);
         const std::array<cl_mem_properties, 3> properties{kUnknown, 1, 0};
         return status_of(clCreateBufferWithProperties, context(), properties.data(), cl_mem_flags{}, kSize, nullptr);
       }},
      {"CreateBuffer",
       "LargerThanItsSvm",
       {CL_INVALID_BUFFER_SIZE},
       [](const Call&) {
         const SharedMemory memory(ObjectKind::svm_coarse, kSize);
         memory.declare_idle();
         return status_of(clCreateBuffer, context(), cl_mem_flags{CL_MEM_USE_HOST_PTR}, 2 * kSize, memory.data());
       }},
      sub_buffer("NullRegion", CL_INVALID_VALUE, buffer, CL_BUFFER_CREATE_TYPE_REGION, nullptr),
      sub_buffer("UnknownType", CL_INVALID_VALUE, buffer, kUnknown, &kStart),
      sub_buffer("OfImage", CL_INVALID_MEM_OBJECT, image<CL_MEM_READ_WRITE>, CL_BUFFER_CREATE_TYPE_REGION, &kStart),
      {"SetMemObjectDestructorCallback",
       "NullFunction",
       {CL_INVALID_VALUE},
       [](const Call&) { return clSetMemObjectDestructorCallback(things().buffer(), nullptr, nullptr); }},
      {"SetContextDestructorCallback",
       "NullFunction",
       {CL_INVALID_VALUE},
       [](const Call&) {
         require_version(300);
         return clSetContextDestructorCallback(context(), nullptr, nullptr);
       }},
      {"GetImageInfo",
       "OfBuffer",
       {CL_INVALID_MEM_OBJECT},
       [](const Call&) {
         require_kind(ObjectKind::image_2d);
         return clGetImageInfo(things().buffer(), CL_IMAGE_WIDTH, kSize, things().host.data(), nullptr);
       }},
      pipe("NoPackets", CL_INVALID_PIPE_SIZE, 0, 0),
      pipe("HostPointerFlag", CL_INVALID_VALUE, CL_MEM_ALLOC_HOST_PTR, 4),
  };
}

BadCalls of_shared_memory() {
  const auto svm = [](const char* flaw, cl_svm_mem_flags flags, std::size_t size, cl_uint alignment) {
    // It has no status, so null stands for one.
    return BadCall("SVMAlloc", flaw, {CL_INVALID_VALUE}, [=](const Call&) {
      require_kind(ObjectKind::svm_coarse);
      const std::size_t bytes = size == 0 ? session().capabilities().largest_buffer + 1 : size;
      return clSVMAlloc(context(), flags, bytes, alignment) == nullptr ? CL_INVALID_VALUE : CL_SUCCESS;
    });
  };
  using Properties = std::array<cl_properties, 3>;
  const auto usm = [](const char* flaw, cl_int error, Properties properties, cl_uint alignment,
                      bool has_device = true) {
    return BadCall("DeviceMemAllocINTEL", flaw, {error}, [=](const Call&) {
      require_kind(ObjectKind::usm_device);
      return status_of(session().extension<void*>("clDeviceMemAllocINTEL"), context(),
                       has_device ? session().device()() : nullptr, properties.data(), kSize, alignment);
    });
  };
  const auto usm_call = [](const char* call, const char* flaw, cl_int error, auto make) {
    return BadCall(call, flaw, {error}, [=, name = std::string("cl") + call](const Call& held) {
      require_kind(ObjectKind::usm_shared);
      static std::set<std::string> names;  // the trace keeps a pointer to each
      return make(session().extension(names.insert(name).first->c_str()), held);
    });
  };
  constexpr cl_properties kFlags = 0x4195, kOnDevice = 1 << 1, kOnHost = 1 << 2;
  return {
      svm("ConflictingFlags", CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, kSize, 0),
      svm("AtomicsWithoutFineGrain", CL_MEM_SVM_ATOMICS, kSize, 0),
      svm("HostPointerFlag", CL_MEM_USE_HOST_PTR, kSize, 0),
      svm("OddAlignment", CL_MEM_READ_WRITE, kSize, 24),
      svm("AboveLimit", CL_MEM_READ_WRITE, 0, 0),
      usm("UnknownProperty", CL_INVALID_PROPERTY, {kUnknown, 1}, 0),
      usm("UnknownFlag", CL_INVALID_PROPERTY, {kFlags, kUnknownFlag}, 0),
      usm("Placement", CL_INVALID_PROPERTY, {kFlags, kOnHost}, 0),
      usm("TwoPlacements", CL_INVALID_PROPERTY, {kFlags, kOnDevice | kOnHost}, 0),
      usm("OddAlignment", CL_INVALID_VALUE, {}, 24),
      usm("NullDevice", CL_INVALID_DEVICE, {}, 0, false),
      usm_call("MemFreeINTEL", "ForeignPointer", CL_INVALID_VALUE,
               [](auto call, const Call&) { return call(context(), things().host.data()); }),
      usm_call("GetMemAllocInfoINTEL", "NullContext", CL_INVALID_CONTEXT,
               [](auto call, const Call&) {
                 return call(cl_context{}, things().host.data(), cl_uint{kFlags}, kSize, things().host.data(),
                             kNothing);
               }),
      usm_call("MemFreeINTEL", "NullContext", CL_INVALID_CONTEXT,
               [](auto call, const Call&) { return call(cl_context{}, kNothing); }),
      usm_call("GetMemAllocInfoINTEL", "UnknownName", CL_INVALID_VALUE,
               [](auto call, const Call&) {
                 return call(context(), things().host.data(), kUnknown, kSize, things().host.data(), kNothing);
               }),
      usm_call("EnqueueMemcpyINTEL", "NullQueue", CL_INVALID_COMMAND_QUEUE,
               [](auto call, const Call& held) {
                 return call(cl_command_queue{}, cl_bool{}, things().host.data(), &things().host[64], std::size_t{4},
                             CLGATE_HELD(held));
               }),
      usm_call("EnqueueMemFillINTEL", "NullQueue", CL_INVALID_COMMAND_QUEUE,
               [](auto call, const Call& held) {
                 return call(cl_command_queue{}, things().host.data(), &kUnknown, sizeof kUnknown, kSize,
                             CLGATE_HELD(held));
               }),
      usm_call("EnqueueMemAdviseINTEL", "NullQueue", CL_INVALID_COMMAND_QUEUE,
               [](auto call, const Call& held) {
                 return call(cl_command_queue{}, things().host.data(), kSize, cl_uint{}, CLGATE_HELD(held));
               }),
      usm_call("SetKernelArgMemPointerINTEL", "IndexTooHigh", CL_INVALID_ARG_INDEX,
               [](auto call, const Call&) { return call(things().kernel(), cl_uint{3}, kNothing); }),
      {"SetKernelArgSVMPointer",
       "IndexTooHigh",
       {CL_INVALID_ARG_INDEX},
       [](const Call&) {
         require_kind(ObjectKind::svm_coarse);
         return clSetKernelArgSVMPointer(things().kernel(), 3, nullptr);
       }},
      {"SetKernelExecInfo",
       "UnknownName",
       {CL_INVALID_VALUE},
       [](const Call&) {
         require_kind(ObjectKind::svm_coarse);
         return clSetKernelExecInfo(things().kernel(), kUnknown, sizeof kUnknown, &kUnknown);
       }},
  };
}

void CL_CALLBACK ignore_event(cl_event, cl_int, void*) {}

BadCalls of_events() {
  const auto wait = [](const char* flaw, cl_int error, cl_uint count, cl_event (*second)()) {
    return BadCall("WaitForEvents", flaw, {error}, [=](const Call&) {
      return clWaitForEvents(count, std::array{things().set(), second()}.data());
    });
  };
  const auto stamp = [](const char* flaw, cl_event (*event)(const Call&)) {
    return BadCall("GetEventProfilingInfo", flaw, {CL_PROFILING_INFO_NOT_AVAILABLE}, [=](const Call& held) {
      return clGetEventProfilingInfo(event(held), CL_PROFILING_COMMAND_END, sizeof(cl_ulong), things().host.data(),
                                     nullptr);
    });
  };
  BadCalls calls{
      wait("EmptyList", CL_INVALID_VALUE, 0, [] { return things().set(); }),
      wait("NullEvent", CL_INVALID_EVENT, 2, [] { return cl_event{}; }),
      wait("ForeignEvent", CL_INVALID_CONTEXT, 2, [] { return things().foreign(); }),
      stamp("OfUserEvent", [](const Call&) { return things().set(); }),
      stamp("OfPendingCommand",
            [](const Call& held) {
              // The same one serves each repetition, since it cannot end before the check does.
              if (things().pending() == nullptr) queue().enqueueMarkerWithWaitList(held.wait, &things().pending);
              return things().pending();
            }),
      stamp("WithoutProfiling", [](const Call&) { return things().untimed(); }),
      {"SetUserEventStatus",
       "Twice",
       {CL_INVALID_OPERATION},
       [](const Call&) { return clSetUserEventStatus(things().set(), CL_COMPLETE); }},
      {"SetUserEventStatus",
       "OfCommand",
       {CL_INVALID_EVENT},
       [](const Call&) { return clSetUserEventStatus(things().done(), CL_COMPLETE); }},
      {"SetUserEventStatus",
       "Running",
       {CL_INVALID_VALUE},
       [](const Call&) {
         cl::UserEvent event(session().context());
         const cl_int status = clSetUserEventStatus(event(), CL_RUNNING);
         clSetUserEventStatus(event(), CL_COMPLETE);
         return status;
       }},
      {"SetEventCallback",
       "NullFunction",
       {CL_INVALID_VALUE},
       [](const Call&) { return clSetEventCallback(things().done(), CL_COMPLETE, nullptr, nullptr); }},
      {"SetEventCallback",
       "UnknownStatus",
       {CL_INVALID_VALUE},
       [](const Call&) { return clSetEventCallback(things().done(), kUnknown, ignore_event, nullptr); }},
      {"EnqueueMarker",
       "NullEvent",
       {CL_INVALID_VALUE},
       [](const Call&) { return clEnqueueMarker(queue()(), nullptr); }},
  };
  for (const auto& [call, function] : {std::pair("EnqueueMarkerWithWaitList", clEnqueueMarkerWithWaitList),
                                       std::pair("EnqueueBarrierWithWaitList", clEnqueueBarrierWithWaitList)}) {
    const auto add = [&, call = call, function = function](const char* flaw, cl_int error, cl_uint count,
                                                           const cl_event* (*list)()) {
      calls.emplace_back(call, flaw, std::initializer_list<cl_int>{error},
                         [=](const Call&) { return function(queue()(), count, list(), nullptr); });
    };
    static constexpr cl_event kNoEvent = nullptr;
    add("NullWaitList", CL_INVALID_EVENT_WAIT_LIST, 1, []() -> const cl_event* { return nullptr; });
    add("UncountedWaitList", CL_INVALID_EVENT_WAIT_LIST, 0, []() -> const cl_event* { return &things().set(); });
    add("NullEvent", CL_INVALID_EVENT_WAIT_LIST, 1, [] { return &kNoEvent; });
    add("ForeignEvent", CL_INVALID_CONTEXT, 1, []() -> const cl_event* { return &things().foreign(); });
  }
  return calls;
}

BadCalls of_queues() {
  const auto with = [](const char* flaw, std::initializer_list<cl_int> errors,
                       std::array<cl_queue_properties, 5> properties, bool has_device = true) {
    return BadCall("CreateCommandQueueWithProperties", flaw, errors, [=](const Call&) {
      require_version(200);
      return status_of(clCreateCommandQueueWithProperties, context(), has_device ? session().device()() : nullptr,
                       properties.data());
    });
  };
  return {
      {"CreateCommandQueue",
       "NullDevice",
       {CL_INVALID_DEVICE},
       [](const Call&) { return status_of(clCreateCommandQueue, context(), nullptr, cl_command_queue_properties{}); }},
      {"CreateCommandQueue",
       "UnknownFlag",
       {CL_INVALID_VALUE},
       [](const Call&) { return status_of(clCreateCommandQueue, context(), session().device()(), kUnknownFlag); }},
      with("NullDevice", {CL_INVALID_DEVICE}, {}, false),
      with("UnknownName", {CL_INVALID_VALUE}, {kUnknown, 1}),

      with("UnknownPriority", {CL_INVALID_VALUE, CL_INVALID_QUEUE_PROPERTIES}, {CL_QUEUE_PRIORITY_KHR, kUnknown}),
      with("UnknownThrottle", {CL_INVALID_VALUE, CL_INVALID_QUEUE_PROPERTIES}, {CL_QUEUE_THROTTLE_KHR, kUnknown}),
      with("InOrderOnDevice", {CL_INVALID_VALUE, CL_INVALID_QUEUE_PROPERTIES},
           {CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE}),
      with("UnknownFlag", {CL_INVALID_VALUE}, {CL_QUEUE_PROPERTIES, kUnknownFlag}),
      with("SizeOfHostQueue", {CL_INVALID_VALUE, CL_INVALID_QUEUE_PROPERTIES}, {CL_QUEUE_SIZE, 1024}),
  };
}

void CL_CALLBACK do_nothing(void*) {}

BadCalls of_kernels() {
  const auto argument = [](const char* flaw, cl_int error, cl_uint index, std::size_t size) {
    return BadCall("SetKernelArg", flaw, {error},
                   [=](const Call&) { return clSetKernelArg(things().kernel(), index, size, things().host.data()); });
  };
  const auto image_argument = [](const char* flaw, std::initializer_list<cl_int> errors, cl_mem (*object)()) {
    return BadCall("SetKernelArg", flaw, errors, [=](const Call&) {
      struct Reader : cl::Kernel {
        Reader() : cl::Kernel(session().kernel("color", "read_ui", image_language())) {}
      };
      require_kind(ObjectKind::image_2d);
      cl_mem handle = object();
      return clSetKernelArg(kept<Reader>()(), 0, sizeof(cl_mem), &handle);
    });
  };
  using Sizes = std::array<std::size_t, 4>;
  const auto launch = [](const char* flaw, std::initializer_list<cl_int> errors, cl_uint axes, Sizes global,
                         Sizes local) {
    return BadCall("EnqueueNDRangeKernel", flaw, errors, [=](const Call& held) {
      return clEnqueueNDRangeKernel(queue()(), things().kernel(), axes, nullptr, global.data(), local.data(),
                                    CLGATE_HELD(held));
    });
  };
  struct Native {
    void(CL_CALLBACK* function)(void*) = do_nothing;
    bool has_block = true;
    std::size_t block_size = sizeof(cl_mem);
    cl_uint objects = 1;
    bool has_list = true;
    bool has_places = true;
    bool has_buffer = true;
  };
  const auto native = [](const char* flaw, cl_int error, Native it) {
    return BadCall("EnqueueNativeKernel", flaw, {error}, [=](const Call& held) {
      require_native_kernels();
      cl_mem buffer = it.has_buffer ? things().buffer() : nullptr;
      const void* place = &buffer;
      return clEnqueueNativeKernel(queue()(), it.function, it.has_block ? &buffer : nullptr, it.block_size, it.objects,
                                   it.has_list ? &buffer : nullptr, it.has_places ? &place : nullptr,
                                   CLGATE_HELD(held));
    });
  };
  return {
      argument("IndexTooHigh", CL_INVALID_ARG_INDEX, 3, sizeof(cl_uint)),
      argument("ShortHandle", CL_INVALID_ARG_SIZE, 0, 2),
      argument("LongNumber", CL_INVALID_ARG_SIZE, 1, 32),
      {"SetKernelArg",
       "NullNumber",
       {CL_INVALID_ARG_VALUE},
       [](const Call&) { return clSetKernelArg(things().kernel(), 1, sizeof(cl_uint), nullptr); }},
      image_argument("NullImage", {CL_INVALID_MEM_OBJECT, CL_INVALID_ARG_VALUE}, [] { return cl_mem{}; }),
      image_argument("BufferForImage", {CL_INVALID_MEM_OBJECT, CL_INVALID_ARG_VALUE}, [] { return things().buffer(); }),
      image_argument("UnreadableImage", {CL_INVALID_ARG_VALUE}, image<CL_MEM_WRITE_ONLY>),
      launch("NoAxes", {CL_INVALID_WORK_DIMENSION}, 0, {1}, {1}),
      launch("FourAxes", {CL_INVALID_WORK_DIMENSION}, 4, {1, 1, 1, 1}, {1, 1, 1, 1}),
      launch("UnevenGroups", {CL_INVALID_WORK_GROUP_SIZE}, 1, {3}, {2}),
      launch("HugeGroup", {CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE}, 1, {1_MiB}, {1_MiB}),
      native("NullFunction", CL_INVALID_VALUE, {.function = nullptr}),
      native("NullBlock", CL_INVALID_VALUE, {.has_block = false}),
      native("ObjectsWithoutBlock", CL_INVALID_VALUE, {.has_block = false, .block_size = 0}),
      native("EmptyBlock", CL_INVALID_VALUE, {.block_size = 0}),
      native("NullList", CL_INVALID_VALUE, {.has_list = false}),
      native("NullPlaces", CL_INVALID_VALUE, {.has_places = false}),
      native("UncountedList", CL_INVALID_VALUE, {.objects = 0, .has_places = false}),
      native("UncountedPlaces", CL_INVALID_VALUE, {.objects = 0, .has_list = false}),
      native("NullObject", CL_INVALID_MEM_OBJECT, {.has_buffer = false}),
  };
}

BadCalls of_queries() {
  BadCalls calls;
  const auto add = [&](const char* call, auto function, auto object, cl_uint name) {
    for (const bool is_known : {false, true}) {
      calls.emplace_back(
          call, is_known ? "NoRoom" : "UnknownName", std::initializer_list<cl_int>{CL_INVALID_VALUE}, [=](const Call&) {
            return function(object(), is_known ? name : kUnknown, is_known ? 1 : kSize, things().host.data(), nullptr);
          });
    }
  };
  add(
      "GetMemObjectInfo", clGetMemObjectInfo, [] { return things().buffer(); }, CL_MEM_SIZE);
  add("GetImageInfo", clGetImageInfo, image<CL_MEM_READ_WRITE>, CL_IMAGE_WIDTH);
  add(
      "GetEventInfo", clGetEventInfo, [] { return things().done(); }, CL_EVENT_COMMAND_TYPE);
  add(
      "GetEventProfilingInfo", clGetEventProfilingInfo, [] { return things().done(); }, CL_PROFILING_COMMAND_END);
  add(
      "GetCommandQueueInfo", clGetCommandQueueInfo, [] { return queue()(); }, CL_QUEUE_CONTEXT);
  add("GetContextInfo", clGetContextInfo, context, CL_CONTEXT_DEVICES);
  return calls;
}

BadCalls bad_calls() {
  BadCalls all;
  for (const auto of : {of_buffers, of_images, of_shared_memory, of_events, of_queues, of_kernels, of_queries})
    std::ranges::copy(of(), std::back_inserter(all));
  return all;
}

CLGATE_CONTRACT(Invalid, CallIsRefused, "Any other call with an invalid argument gives its error, and leaks nothing",
                combine(bad_calls()), .rule = "Runtime APIs") {
  things();  // they are made while the queue still runs

  std::get<0>(GetParam()).assert_refused();
}

}  // namespace
}  // namespace clgate::suites
