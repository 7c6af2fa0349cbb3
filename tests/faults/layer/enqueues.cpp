// Turns each enqueue into a Command, and the Command back into a call.
#include <algorithm>

#include "faults/layer/objects.hpp"

namespace clgate::faults {
namespace {

template <typename... Pointers>
bool any_null(Pointers... pointers) {
  return ((pointers == nullptr) || ...);
}

Triple triple(const size_t* values) { return {values[0], values[1], values[2]}; }

// Builds a command step by step.
struct Describe {
  Describe(Ops op, const char* name, cl_command_type type, cl_command_queue queue, cl_mem target = nullptr)
      : c{.op = op, .name = name, .type = type, .queue = queue, .buffer = memory_of(target)} {}

  Describe& range(size_t offset, size_t size) {
    c.offset = offset;
    c.size = size;
    return *this;
  }
  Describe& box(const size_t* origin, const size_t* region, size_t row_pitch = 0, size_t slice_pitch = 0) {
    c.corner = {triple(origin), row_pitch, slice_pitch};
    c.region = triple(region);
    return range(origin[0], region[0] * region[1] * region[2]);
  }
  Describe& far(const size_t* origin, size_t row_pitch = 0, size_t slice_pitch = 0) {
    c.far_corner = {origin == nullptr ? Triple{} : triple(origin), row_pitch, slice_pitch};
    return *this;
  }
  Describe& host(const void* pointer, cl_bool blocking = CL_FALSE) {
    c.host = const_cast<void*>(pointer);
    c.blocking = blocking != CL_FALSE;
    return *this;
  }
  Describe& from(cl_mem source, size_t offset = 0) {
    c.source = memory_of(source);
    c.source_offset = offset;
    return *this;
  }
  Describe& flags(cl_bitfield value) {
    c.flags = value;
    return *this;
  }
  Describe& pattern(const void* bytes, size_t size) {
    if (bytes != nullptr) c.pattern.assign(static_cast<const char*>(bytes), size);
    return *this;
  }
  Describe& among(std::vector<Memory> objects, const cl_mem* list = nullptr) {
    c.list = list;
    c.others = std::move(objects);
    if (!c.others.empty()) c.buffer = *std::ranges::max_element(c.others, {}, &Memory::size);
    return range(0, c.buffer.size);
  }
  cl_int submit(std::function<cl_int(Command&)> call, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    c.call = std::move(call);
    return enqueue(c, wait_count, waits, event);
  }

  Command c;
};

#define DESCRIBE(op, function, type, ...) Describe(op, "clEnqueue" #function, CL_COMMAND_##type, __VA_ARGS__)
// The driver's function, with arguments taken from the command `c`.
#define CALL(function, ...) \
  [&](Command& c) { return driver->clEnqueue##function(c.queue, __VA_ARGS__, FAULT_EVENTS(c)); }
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
    const auto call = [](Command& c) {
      c.host = driver->clEnqueueMapBuffer(c.queue, c.buffer.handle, c.blocking, c.flags, c.offset, c.size,
                                          FAULT_EVENTS(c), &c.status);
      return c.status;
    };
    return result_of(map.submit(call, count, waits, event), map.c.host, error);
  };
  table.clEnqueueMapImage = [](auto queue, auto image, auto blocking, auto flags, auto origin, auto region, auto row,
                               auto slice, auto count, auto waits, auto event, auto error) {
    if (any_null(origin, region)) return result_of<void*>(CL_INVALID_VALUE, nullptr, error);
    Describe map =
        DESCRIBE(kMapImage, MapImage, MAP_IMAGE, queue, image).box(origin, region).host(nullptr, blocking).flags(flags);
    const auto call = [&](Command& c) {
      c.host = driver->clEnqueueMapImage(c.queue, image, c.blocking, c.flags, c.corner.origin.data(), c.region.data(),
                                         row, slice, FAULT_EVENTS(c), &c.status);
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
        .among(objects, handles)
        .flags(flags)
        .submit(CALL(MigrateMemObjects, count, handles, c.flags), events...);
  };
  table.clEnqueueMarkerWithWaitList = [](auto queue, auto... events) {
    return DESCRIBE(kMarker, MarkerWithWaitList, MARKER, queue)
        .submit([](Command& c) { return driver->clEnqueueMarkerWithWaitList(c.queue, FAULT_EVENTS(c)); }, events...);
  };
  table.clEnqueueBarrierWithWaitList = [](auto queue, auto... events) {
    return DESCRIBE(kBarrier, BarrierWithWaitList, BARRIER, queue)
        .submit([](Command& c) { return driver->clEnqueueBarrierWithWaitList(c.queue, FAULT_EVENTS(c)); }, events...);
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
        .submit(CALL(FillImage, image, colour, c.corner.origin.data(), c.region.data()), events...);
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

void intercept_svm(cl_icd_dispatch& table) {
  table.clEnqueueSVMMemcpy = [](auto queue, auto blocking, auto target, auto source, auto size, auto... events) {
    return DESCRIBE(kSvmCopy, SVMMemcpy, SVM_MEMCPY, queue)
        .range(0, size)
        .host(target, blocking)
        .submit(CALL(SVMMemcpy, c.blocking, c.host, source, c.size), events...);
  };
  table.clEnqueueSVMMemFill = [](auto queue, auto target, auto pattern, auto width, auto size, auto... events) {
    return DESCRIBE(kSvmFill, SVMMemFill, SVM_MEMFILL, queue)
        .range(0, size)
        .host(target)
        .pattern(pattern, width)
        .submit(CALL(SVMMemFill, c.host, c.pattern.data(), c.pattern.size(), c.size), events...);
  };
  table.clEnqueueSVMMap = [](auto queue, auto blocking, auto flags, auto pointer, auto size, auto... events) {
    return DESCRIBE(kSvmMap, SVMMap, SVM_MAP, queue)
        .range(0, size)
        .host(pointer, blocking)
        .flags(flags)
        .submit(CALL(SVMMap, c.blocking, c.flags, c.host, c.size), events...);
  };
  table.clEnqueueSVMUnmap = [](auto queue, auto pointer, auto... events) {
    return DESCRIBE(kSvmUnmap, SVMUnmap, SVM_UNMAP, queue).host(pointer).submit(CALL(SVMUnmap, c.host), events...);
  };
}

}  // namespace

void intercept_enqueues(cl_icd_dispatch& table) {
  intercept_linear(table);
  intercept_rectangular(table);
  intercept_maps(table);
  intercept_kernels_and_order(table);
  intercept_images(table);
  intercept_svm(table);
}

}  // namespace clgate::faults
