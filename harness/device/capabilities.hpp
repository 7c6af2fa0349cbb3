#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "device/opencl.hpp"
#include "model/object_kind.hpp"

namespace clgate::device {

struct Capabilities {
  explicit Capabilities(const cl::Device& device);

  /// Those of the first device, with objects, queues and extensions limited to what suits all of them.
  explicit Capabilities(const std::vector<cl::Device>& devices);

  bool has_extension(const char* name) const { return extensions.contains(name); }

  cl_platform_id platform = nullptr;
  int version = 0;  ///< 120 for OpenCL 1.2
  std::set<std::string, std::less<>> extensions;
  std::uint64_t global_memory = 0;
  std::uint64_t largest_buffer = 0;
  std::size_t sub_buffer_alignment = 0;  ///< in bytes
  double timer_tick = 0;                 ///< of the profiling timer, in seconds
  bool out_of_order = false;
  std::size_t image_pitch_alignment = 0;  ///< in pixels; 0 if no 2D image can be made over a buffer
  std::set<model::ObjectKind> kinds;      ///< those that it can make
};

/// Absent if the device lacks the extension, or is too old to give its version.
std::optional<cl_version> extension_version(const cl::Device& device, std::string_view name);

/// A query that the bindings do not know or that a driver may refuse.
template <class T>
std::optional<T> query(const cl::Device& device, cl_device_info name) {
  T value{};
  if (clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) != CL_SUCCESS) return std::nullopt;
  return value;
}

/// Bytes, by AMD's free-memory query.
std::optional<std::uint64_t> amd_free_memory(const cl::Device& device, const Capabilities& capabilities);

}  // namespace clgate::device
