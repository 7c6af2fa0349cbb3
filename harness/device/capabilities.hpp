#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "device/opencl.hpp"

namespace clgate::device {

struct Capabilities {
  explicit Capabilities(const cl::Device& device);

  bool has_extension(std::string_view name) const;

  int version = 0;  ///< 120 for OpenCL 1.2
  std::string extensions;
  std::uint64_t global_memory = 0;
  std::uint64_t largest_buffer = 0;
  std::size_t sub_buffer_alignment = 0;  ///< in bytes
  double timer_tick = 0;                 ///< of the profiling timer, in seconds
  bool out_of_order = false;
  bool images = false;
  cl_device_svm_capabilities svm = 0;
};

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
