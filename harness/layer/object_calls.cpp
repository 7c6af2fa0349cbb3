// Calls that create, release, query and wait for objects.
#include "layer/describe.hpp"

namespace clgate::layer {
namespace {

// `make` creates the object from the command's fields.
template <typename Make>
cl_mem create(Intercepted c, Memory memory, cl_int* error, Make make) {
  c.call = [&](Intercepted& x) {
    cl_int status = CL_SUCCESS;
    x.buffer.handle = make(x, &status);
    return status;
  };
  if (run(c) == CL_SUCCESS) {
    memory.handle = c.buffer.handle;
    remember_memory(memory);
  }
  return result_of(c.status, c.buffer.handle, error);
}

template <typename Make>
cl_mem create_buffer(const char* name, cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* error,
                     Make make) {
  const Memory memory{
      .size = size, .flags = flags, .host = (flags & CL_MEM_USE_HOST_PTR) != 0 ? static_cast<char*>(host) : nullptr};
  return create(
      {.op = kCreate, .name = name, .buffer = memory, .size = size, .host = host, .flags = flags, .context = context},
      memory, error, make);
}

cl_mem create_sub_buffer(cl_mem parent_handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* error) {
  if (info == nullptr || type != CL_BUFFER_CREATE_TYPE_REGION) {
    return driver->clCreateSubBuffer(parent_handle, flags, type, info, error);
  }
  const auto [origin, size] = *static_cast<const cl_buffer_region*>(info);
  const Memory parent = memory_of(parent_handle);
  const cl_mem_flags inherited = kPlacement | ((flags & kHostAccess) == 0 ? kHostAccess : 0);
  const Memory memory{.root = parent_handle,
                      .origin = origin,
                      .size = size,
                      .flags = flags | (parent.flags & inherited),
                      .host = parent.host == nullptr ? nullptr : parent.host + origin};
  return create({.op = kCreateSub,
                 .name = "clCreateSubBuffer",
                 .buffer = memory,
                 .offset = origin,
                 .size = size,
                 .flags = flags,
                 .source = parent},
                memory, error, [&](Intercepted& c, cl_int* status) {
                  const cl_buffer_region region{c.offset, c.size};
                  return driver->clCreateSubBuffer(c.source.handle, c.flags, type, &region, status);
                });
}

Intercepted about_memory(Ops op, const char* name, cl_mem handle, cl_uint param = 0) {
  const Memory memory = memory_of(handle);
  return {.op = op, .name = name, .buffer = memory, .size = memory.size, .param = param};
}

// Where another command stands in for the application's, the event still has the type that was asked for.
cl_int event_info(cl_event event, cl_event_info param, size_t size, void* value, size_t* size_out) {
  const cl_int status = driver->clGetEventInfo(event, param, size, value, size_out);
  if (status != CL_SUCCESS || param != CL_EVENT_COMMAND_TYPE || value == nullptr) return status;
  auto* type = static_cast<cl_command_type*>(value);
  const bool may_stand_in =
      *type == CL_COMMAND_READ_BUFFER || *type == CL_COMMAND_WRITE_BUFFER || *type == CL_COMMAND_MARKER;
  if (may_stand_in && origin_of(event).type != 0) *type = origin_of(event).type;
  return status;
}

void intercept_creation(cl_icd_dispatch& table) {
  table.clCreateBuffer = [](auto context, auto flags, auto size, auto host, auto error) {
    return create_buffer("clCreateBuffer", context, flags, size, host, error, [](Intercepted& c, cl_int* status) {
      return driver->clCreateBuffer(c.context, c.flags, c.size, c.host, status);
    });
  };
  table.clCreateBufferWithProperties = [](auto context, auto properties, auto flags, auto size, auto host, auto error) {
    return create_buffer(
        "clCreateBufferWithProperties", context, flags, size, host, error, [&](Intercepted& c, cl_int* status) {
          return driver->clCreateBufferWithProperties(c.context, properties, c.flags, c.size, c.host, status);
        });
  };
  table.clCreateSubBuffer = create_sub_buffer;
  // An image is remembered with size 0, which tells it from a buffer.
  table.clCreateImage = [](auto context, auto flags, auto format, auto shape, auto host, auto error) {
    if (format == nullptr || shape == nullptr) return driver->clCreateImage(context, flags, format, shape, host, error);
    cl_image_desc description = *shape;
    const Intercepted image{.op = kCreateImage,
                            .name = "clCreateImage",
                            .host = host,
                            .flags = flags,
                            .source = memory_of(shape->buffer),
                            .format = *format,
                            .shape = *shape,
                            .context = context};
    return create(image, {}, error, [&](Intercepted& c, cl_int* status) {
      description.buffer = c.source.handle;
      return driver->clCreateImage(context, c.flags, &c.format, &description, c.host, status);
    });
  };
  table.clCreateImage2D = [](auto context, auto flags, auto format, auto width, auto height, auto row, auto host,
                             auto error) {
    const Intercepted image{.name = "clCreateImage2D",
                            .host = host,
                            .flags = flags,
                            .far_corner = {.row_pitch = row},
                            .shape = {CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, row},
                            .context = context};
    return create(image, {}, error, [&](Intercepted& c, cl_int* status) {
      return driver->clCreateImage2D(context, c.flags, format, width, height, c.far_corner.row_pitch, c.host, status);
    });
  };
  table.clCreateImage3D = [](auto context, auto flags, auto format, auto width, auto height, auto depth, auto row,
                             auto slice, auto host, auto error) {
    const Intercepted image{.name = "clCreateImage3D",
                            .host = host,
                            .flags = flags,
                            .shape = {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, row, slice},
                            .context = context};
    return create(image, {}, error, [&](Intercepted& c, cl_int* status) {
      return driver->clCreateImage3D(context, c.flags, format, width, height, depth, row, slice, c.host, status);
    });
  };
  // A layer that gives it a size makes it a buffer.
  table.clCreatePipe = [](auto context, auto flags, auto bytes, auto packets, auto properties, auto error) {
    return create({.name = "clCreatePipe", .context = context}, {}, error, [&](Intercepted& c, cl_int* status) {
      return c.size > 0 ? driver->clCreateBuffer(context, flags, c.size, nullptr, status)
                        : driver->clCreatePipe(context, flags, bytes, packets, properties, status);
    });
  };
  table.clCreateImageWithProperties = [](auto context, auto properties, auto flags, auto format, auto shape, auto host,
                                         auto error) {
    const Intercepted image{.name = "clCreateImageWithProperties",
                            .host = host,
                            .flags = flags,
                            .shape = shape == nullptr ? cl_image_desc{} : *shape,
                            .context = context};
    return create(image, {}, error, [&](Intercepted& c, cl_int* status) {
      return driver->clCreateImageWithProperties(context, properties, c.flags, format, shape, c.host, status);
    });
  };
}

}  // namespace

void intercept_queries(cl_icd_dispatch& table) {
  table.clGetPlatformInfo = [](auto platform, auto param, auto... out) {
    return query({.op = kPlatformInfo, .name = "clGetPlatformInfo", .platform = platform, .param = param},
                 driver->clGetPlatformInfo, platform, out...);
  };
  table.clGetDeviceInfo = [](auto device, auto param, auto... out) {
    return query({.op = kDeviceInfo, .name = "clGetDeviceInfo", .device = device, .param = param},
                 driver->clGetDeviceInfo, device, out...);
  };
  table.clGetMemObjectInfo = [](auto handle, auto param, auto... out) {
    return query(about_memory(kMemInfo, "clGetMemObjectInfo", handle, param), driver->clGetMemObjectInfo, handle,
                 out...);
  };
  table.clGetImageInfo = [](auto handle, auto param, auto... out) {
    return query(about_memory(kImageInfo, "clGetImageInfo", handle, param), driver->clGetImageInfo, handle, out...);
  };
  table.clGetCommandQueueInfo = [](auto queue, auto param, auto... out) {
    return query({.name = "clGetCommandQueueInfo", .param = param}, driver->clGetCommandQueueInfo, queue, out...);
  };
  table.clGetEventInfo = [](auto event, auto param, auto... out) {
    return query(about_event(kEventInfo, "clGetEventInfo", event, param), event_info, event, out...);
  };
}

void intercept_objects(cl_icd_dispatch& table) {
  intercept_creation(table);
  table.clRetainMemObject = [](auto handle) {
    count_reference(handle, 1);
    return driver->clRetainMemObject(handle);
  };
  table.clReleaseMemObject = [](auto handle) {
    // It is counted first, since another thread may get the same handle as soon as the driver has the call.
    count_reference(handle, -1);
    return run_as(about_memory(kRelease, "clReleaseMemObject", handle),
                  [&](Intercepted&) { return driver->clReleaseMemObject(handle); });
  };
  table.clSetMemObjectDestructorCallback = [](auto handle, auto callback, auto data) {
    return run_as(about_memory(kOnDestroy, "clSetMemObjectDestructorCallback", handle),
                  [=](Intercepted&) { return driver->clSetMemObjectDestructorCallback(handle, callback, data); });
  };
  table.clSetKernelArg = [](auto kernel, auto index, auto size, auto value) {
    std::array<cl_mem, 1> candidate{};
    if (size == sizeof candidate && value != nullptr) std::memcpy(candidate.data(), value, size);
    remember_argument(kernel, index, candidate[0]);
    return run_as(
        {.op = kSetArgument, .name = "clSetKernelArg", .buffer = known_memory(candidate[0]), .kernel = kernel},
        [&](Intercepted&) { return driver->clSetKernelArg(kernel, index, size, value); });
  };
  table.clSetEventCallback = [](auto event, auto status, auto callback, auto data) {
    return run_as({.op = kOnEvent,
                   .name = "clSetEventCallback",
                   .callback = [=] { callback(event, status, data); },
                   .event = event},
                  [=](Intercepted&) { return driver->clSetEventCallback(event, status, callback, data); });
  };
  table.clSetUserEventStatus = [](auto event, auto status) {
    return run_as({.name = "clSetUserEventStatus", .event = event, .outcome = status},
                  [](Intercepted& c) { return driver->clSetUserEventStatus(c.event, c.outcome); });
  };
  table.clFinish = [](auto queue) {
    return run_as({.op = kFinish, .name = "clFinish", .queue = queue},
                  [](Intercepted& c) { return driver->clFinish(c.queue); });
  };
  table.clWaitForEvents = [](auto count, auto events) {
    if (events == nullptr) return CL_INVALID_VALUE;
    return run_as({.op = kWait, .name = "clWaitForEvents", .waits = std::vector<cl_event>(events, events + count)},
                  [](Intercepted& c) { return driver->clWaitForEvents(c.wait_count(), c.wait_list()); });
  };
}

}  // namespace clgate::layer
