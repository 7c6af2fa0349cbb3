// Turns each enqueue into a Intercepted, and the Intercepted back into a call.
#include "layer/describe.hpp"

namespace clgate::layer {
namespace {

template <typename... Pointers>
bool any_null(Pointers... pointers) {
  return ((pointers == nullptr) || ...);
}

// The arguments that the three rectangular calls share.
#define RECT(first, second)                                                                               \
  (first).origin.data(), (second).origin.data(), c.region.data(), (first).row_pitch, (first).slice_pitch, \
      (second).row_pitch, (second).slice_pitch

void intercept_linear(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = [](auto queue, auto buffer, auto blocking, auto offset, auto size, auto host,
                                 auto... events) {
    return DESCRIBE(kRead, ReadBuffer, READ_BUFFER, queue, buffer)
        .range(offset, size)
        .host(host, blocking)
        .submit(CALL(ReadBuffer, c.buffer.handle, c.blocking, c.offset, c.size, c.host), events...);
  };
  table.clEnqueueWriteBuffer = [](auto queue, auto buffer, auto blocking, auto offset, auto size, auto host,
                                  auto... events) {
    return DESCRIBE(kWrite, WriteBuffer, WRITE_BUFFER, queue, buffer)
        .range(offset, size)
        .host(host, blocking)
        .submit(CALL(WriteBuffer, c.buffer.handle, c.blocking, c.offset, c.size, c.host), events...);
  };
  table.clEnqueueCopyBuffer = [](auto queue, auto source, auto target, auto source_offset, auto offset, auto size,
                                 auto... events) {
    return DESCRIBE(kCopy, CopyBuffer, COPY_BUFFER, queue, target)
        .range(offset, size)
        .from(source, source_offset)
        .submit(CALL(CopyBuffer, c.source.handle, c.buffer.handle, c.source_offset, c.offset, c.size), events...);
  };
  table.clEnqueueFillBuffer = [](auto queue, auto buffer, auto pattern, auto width, auto offset, auto size,
                                 auto... events) {
    return DESCRIBE(kFill, FillBuffer, FILL_BUFFER, queue, buffer)
        .range(offset, size)
        .pattern(pattern, width)
        .submit(CALL(FillBuffer, c.buffer.handle, c.pattern.data(), c.pattern.size(), c.offset, c.size), events...);
  };
}

void intercept_rectangular(cl_icd_dispatch& table) {
  table.clEnqueueReadBufferRect = [](auto queue, auto buffer, auto blocking, auto origin, auto host_origin, auto region,
                                     auto row, auto slice, auto host_row, auto host_slice, auto host, auto... events) {
    if (any_null(origin, host_origin, region)) return CL_INVALID_VALUE;
    return DESCRIBE(kReadRect, ReadBufferRect, READ_BUFFER_RECT, queue, buffer)
        .box(origin, region, row, slice)
        .far(host_origin, host_row, host_slice)
        .host(host, blocking)
        .submit(CALL(ReadBufferRect, c.buffer.handle, c.blocking, RECT(c.corner, c.far_corner), c.host), events...);
  };
  table.clEnqueueWriteBufferRect = [](auto queue, auto buffer, auto blocking, auto origin, auto host_origin,
                                      auto region, auto row, auto slice, auto host_row, auto host_slice, auto host,
                                      auto... events) {
    if (any_null(origin, host_origin, region)) return CL_INVALID_VALUE;
    return DESCRIBE(kWriteRect, WriteBufferRect, WRITE_BUFFER_RECT, queue, buffer)
        .box(origin, region, row, slice)
        .far(host_origin, host_row, host_slice)
        .host(host, blocking)
        .submit(CALL(WriteBufferRect, c.buffer.handle, c.blocking, RECT(c.corner, c.far_corner), c.host), events...);
  };
  table.clEnqueueCopyBufferRect = [](auto queue, auto source, auto target, auto source_origin, auto origin, auto region,
                                     auto source_row, auto source_slice, auto row, auto slice, auto... events) {
    if (any_null(origin, source_origin, region)) return CL_INVALID_VALUE;
    return DESCRIBE(kCopyRect, CopyBufferRect, COPY_BUFFER_RECT, queue, target)
        .box(origin, region, row, slice)
        .far(source_origin, source_row, source_slice)
        .from(source)
        .submit(CALL(CopyBufferRect, c.source.handle, c.buffer.handle, RECT(c.far_corner, c.corner)), events...);
  };
}

void intercept_maps(cl_icd_dispatch& table) {
  table.clEnqueueMapBuffer = [](auto queue, auto buffer, auto blocking, auto flags, auto offset, auto size, auto count,
                                auto waits, auto event, auto error) {
    Describe map =
        DESCRIBE(kMap, MapBuffer, MAP_BUFFER, queue, buffer).range(offset, size).host(nullptr, blocking).flags(flags);
    const auto call = [](Intercepted& c) {
      c.host = driver->clEnqueueMapBuffer(c.queue, c.buffer.handle, c.blocking, c.flags, c.offset, c.size,
                                          LAYER_EVENTS(c), &c.status);
      return c.status;
    };
    return result_of(map.submit(call, count, waits, event), map.c.host, error);
  };
  table.clEnqueueMapImage = [](auto queue, auto image, auto blocking, auto flags, auto origin, auto region, auto row,
                               auto slice, auto count, auto waits, auto event, auto error) {
    if (any_null(origin, region)) return result_of<void*>(CL_INVALID_VALUE, nullptr, error);
    Describe map =
        DESCRIBE(kMapImage, MapImage, MAP_IMAGE, queue, image).box(origin, region).host(nullptr, blocking).flags(flags);
    map.c.row_pitch_out = row;
    map.c.slice_pitch_out = slice;
    const auto call = [&](Intercepted& c) {
      c.host = driver->clEnqueueMapImage(c.queue, image, c.blocking, c.flags, c.corner.origin.data(), c.region.data(),
                                         row, slice, LAYER_EVENTS(c), &c.status);
      return c.status;
    };
    return result_of(map.submit(call, count, waits, event), map.c.host, error);
  };
  table.clEnqueueUnmapMemObject = [](auto queue, auto object, auto pointer, auto... events) {
    const Mapping mapping = mapping_of(object, pointer).value_or(Mapping{});
    return DESCRIBE(kUnmap, UnmapMemObject, UNMAP_MEM_OBJECT, queue, object)
        .range(mapping.offset, mapping.size)
        .host(pointer)
        .flags(mapping.flags)
        .submit(CALL(UnmapMemObject, c.buffer.handle, c.host), events...);
  };
}

void intercept_kernels_and_order(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = [](auto queue, auto kernel, auto dimensions, auto offset, auto global, auto local,
                                    auto... events) {
    Describe launch = DESCRIBE(kKernel, NDRangeKernel, NDRANGE_KERNEL, queue).among(arguments_of(kernel));
    launch.c.kernel = kernel;
    if (global != nullptr) std::copy_n(global, std::min(dimensions, 3U), launch.c.region.begin());
    launch.c.group_size = local == nullptr ? 1 : local[0];
    return launch.submit(
        CALL(NDRangeKernel, kernel, dimensions, offset, global == nullptr ? nullptr : c.region.data(), local),
        events...);
  };
  table.clEnqueueMigrateMemObjects = [](auto queue, auto count, auto handles, auto flags, auto... events) {
    std::vector<Memory> objects(handles == nullptr ? 0 : count);
    std::transform(handles, handles + objects.size(), objects.begin(), memory_of);
    return DESCRIBE(kMigrate, MigrateMemObjects, MIGRATE_MEM_OBJECTS, queue)
        .among(objects)
        .array(handles)
        .flags(flags)
        .submit(CALL(MigrateMemObjects, count, handles, c.flags), events...);
  };
  table.clEnqueueMarkerWithWaitList = [](auto queue, auto... events) {
    return DESCRIBE(kMarker, MarkerWithWaitList, MARKER, queue)
        .submit([](Intercepted& c) { return driver->clEnqueueMarkerWithWaitList(c.queue, LAYER_EVENTS(c)); },
                events...);
  };
  table.clEnqueueBarrierWithWaitList = [](auto queue, auto... events) {
    return DESCRIBE(kBarrier, BarrierWithWaitList, BARRIER, queue)
        .submit([](Intercepted& c) { return driver->clEnqueueBarrierWithWaitList(c.queue, LAYER_EVENTS(c)); },
                events...);
  };
}

void intercept_images(cl_icd_dispatch& table) {
  table.clEnqueueReadImage = [](auto queue, auto image, auto blocking, auto origin, auto region, auto row, auto slice,
                                auto host, auto... events) {
    if (any_null(origin, region)) return CL_INVALID_VALUE;
    return DESCRIBE(kReadImage, ReadImage, READ_IMAGE, queue, image)
        .box(origin, region)
        .far(nullptr, row, slice)
        .host(host, blocking)
        .submit(CALL(ReadImage, image, c.blocking, c.corner.origin.data(), c.region.data(), c.far_corner.row_pitch,
                     c.far_corner.slice_pitch, c.host),
                events...);
  };
  table.clEnqueueWriteImage = [](auto queue, auto image, auto blocking, auto origin, auto region, auto row, auto slice,
                                 auto host, auto... events) {
    if (any_null(origin, region)) return CL_INVALID_VALUE;
    return DESCRIBE(kWriteImage, WriteImage, WRITE_IMAGE, queue, image)
        .box(origin, region)
        .far(nullptr, row, slice)
        .host(host, blocking)
        .submit(CALL(WriteImage, image, c.blocking, c.corner.origin.data(), c.region.data(), c.far_corner.row_pitch,
                     c.far_corner.slice_pitch, c.host),
                events...);
  };
  table.clEnqueueCopyImage = [](auto queue, auto source, auto target, auto source_origin, auto origin, auto region,
                                auto... events) {
    if (any_null(source_origin, origin, region)) return CL_INVALID_VALUE;
    return DESCRIBE(kCopyImage, CopyImage, COPY_IMAGE, queue, target)
        .box(origin, region)
        .far(source_origin)
        .from(source)
        .submit(CALL(CopyImage, source, target, c.far_corner.origin.data(), c.corner.origin.data(), c.region.data()),
                events...);
  };
  table.clEnqueueFillImage = [](auto queue, auto image, auto colour, auto origin, auto region, auto... events) {
    if (any_null(origin, region)) return CL_INVALID_VALUE;
    return DESCRIBE(kFillImage, FillImage, FILL_IMAGE, queue, image)
        .box(origin, region)
        .pattern(colour, sizeof(cl_uint4))
        .submit(CALL(FillImage, image, colour == nullptr ? nullptr : c.pattern.data(), c.corner.origin.data(),
                     c.region.data()),
                events...);
  };
  table.clEnqueueCopyImageToBuffer = [](auto queue, auto image, auto buffer, auto origin, auto region, auto offset,
                                        auto... events) {
    if (any_null(origin, region)) return CL_INVALID_VALUE;
    Describe copy = DESCRIBE(kImageToBuffer, CopyImageToBuffer, COPY_IMAGE_TO_BUFFER, queue, buffer)
                        .box(origin, region)
                        .from(image);
    copy.c.offset = offset;
    return copy.submit(CALL(CopyImageToBuffer, image, buffer, c.corner.origin.data(), c.region.data(), c.offset),
                       events...);
  };
  table.clEnqueueCopyBufferToImage = [](auto queue, auto buffer, auto image, auto offset, auto origin, auto region,
                                        auto... events) {
    if (any_null(origin, region)) return CL_INVALID_VALUE;
    return DESCRIBE(kBufferToImage, CopyBufferToImage, COPY_BUFFER_TO_IMAGE, queue, image)
        .box(origin, region)
        .from(buffer, offset)
        .submit(CALL(CopyBufferToImage, buffer, image, c.source_offset, c.corner.origin.data(), c.region.data()),
                events...);
  };
}

}  // namespace

void intercept_deprecated_enqueues(cl_icd_dispatch& table) {
  table.clEnqueueTask = [](auto queue, auto kernel, auto... events) {
    Describe launch = DESCRIBE(kKernel, Task, TASK, queue).among(arguments_of(kernel));
    launch.c.kernel = kernel;
    return launch.submit(CALL(Task, kernel), events...);
  };
  table.clEnqueueMarker = [](auto queue, auto event) {
    if (event == nullptr) return driver->clEnqueueMarker(queue, event);
    return DESCRIBE(kMarker, Marker, MARKER, queue)
        .submit([](Intercepted& c) { return driver->clEnqueueMarker(c.queue, &c.event); }, 0, nullptr, event);
  };
  table.clEnqueueBarrier = [](auto queue) {
    return DESCRIBE(kBarrier, Barrier, BARRIER, queue)
        .submit([](Intercepted& c) { return driver->clEnqueueBarrier(c.queue); }, 0, nullptr, nullptr);
  };
  table.clEnqueueWaitForEvents = [](auto queue, auto count, auto events) {
    if (count == 0 || events == nullptr) return driver->clEnqueueWaitForEvents(queue, count, events);
    return DESCRIBE(kBarrier, WaitForEvents, BARRIER, queue)
        .submit([](Intercepted& c) { return driver->clEnqueueWaitForEvents(c.queue, c.wait_count(), c.wait_list()); },
                count, events, nullptr);
  };
}

void intercept_enqueues(cl_icd_dispatch& table) {
  intercept_linear(table);
  intercept_rectangular(table);
  intercept_maps(table);
  intercept_kernels_and_order(table);
  intercept_images(table);
}

}  // namespace clgate::layer
