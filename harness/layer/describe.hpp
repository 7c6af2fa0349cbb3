// What the files that intercept calls share.
#pragma once

#include <algorithm>
#include <cstring>

#include "layer/objects.hpp"

namespace clgate::layer {

inline Triple triple(const size_t* values) { return {values[0], values[1], values[2]}; }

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
    return array(origin).range(origin[0], region[0] * region[1] * region[2]);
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
  Describe& array(const void* callers) {
    c.array = callers;
    return *this;
  }
  Describe& flags(cl_bitfield value) {
    c.flags = value;
    return *this;
  }
  Describe& pattern(const void* bytes, size_t size) {
    if (bytes != nullptr) c.pattern.assign(static_cast<const char*>(bytes), size);
    return array(bytes);
  }
  Describe& among(std::vector<Memory> objects) {
    c.others = std::move(objects);
    if (!c.others.empty()) c.buffer = *std::ranges::max_element(c.others, {}, &Memory::size);
    return range(0, c.buffer.size);
  }
  cl_int submit(std::function<cl_int(Intercepted&)> call, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    c.call = std::move(call);
    return enqueue(c, wait_count, waits, event);
  }

  Intercepted c;
};

#define DESCRIBE(op, function, type, ...) Describe(op, "clEnqueue" #function, CL_COMMAND_##type, __VA_ARGS__)
// The driver's function, with arguments taken from the command `c`.
#define CALL(function, ...) \
  [&](Intercepted& c) { return driver->clEnqueue##function(c.queue, __VA_ARGS__, LAYER_EVENTS(c)); }

// Fetches the whole answer, lets the layer alter it, and hands it out as the specification says.
template <typename Getter, typename Object>
cl_int query(Intercepted c, Getter getter, Object object, size_t size, void* value, size_t* size_out) {
  c.call = [&](Intercepted& x) {
    size_t length = sizeof(cl_ulong);
    const cl_int status = x.op == kStamp ? CL_SUCCESS : getter(object, x.param, 0, nullptr, &length);
    if (status != CL_SUCCESS) return status;
    x.answer.resize(length);
    return length == 0 ? CL_SUCCESS : getter(object, x.param, length, x.answer.data(), nullptr);
  };
  if (run(c) != CL_SUCCESS) return c.status;
  if (value != nullptr && size < c.answer.size()) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, c.answer.data(), c.answer.size());
  if (size_out != nullptr) *size_out = c.answer.size();
  return CL_SUCCESS;
}

inline Intercepted about_event(Ops op, const char* name, cl_event event, cl_uint param) {
  const EventOrigin origin = origin_of(event);
  return {.op = op, .name = name, .size = origin.size, .event = event, .event_op = origin.op, .param = param};
}

inline cl_int run_as(Intercepted c, std::function<cl_int(Intercepted&)> call) {
  c.call = std::move(call);
  return run(c);
}

}  // namespace clgate::layer
