#include "device/capabilities.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "model/text.hpp"

namespace clgate::device {

Capabilities::Capabilities(const cl::Device& device)
    : extensions(model::clean_line(device.getInfo<CL_DEVICE_EXTENSIONS>())),
      global_memory(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
      largest_buffer(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
      sub_buffer_alignment(std::max(device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8, 1U)),
      timer_tick(static_cast<double>(device.getInfo<CL_DEVICE_PROFILING_TIMER_RESOLUTION>()) * 1e-9),
      out_of_order((device.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0),
      images(device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE) {
  int major = 1;
  int minor = 2;
  std::sscanf(device.getInfo<CL_DEVICE_VERSION>().c_str(), "OpenCL %2d.%1d", &major, &minor);
  version = 100 * major + 10 * minor;
  if (version >= 200) svm = query<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES).value_or(0);
}

bool Capabilities::has_extension(std::string_view name) const {
  return std::ranges::count(model::split(extensions, " "), name) > 0;
}

std::optional<std::uint64_t> amd_free_memory(const cl::Device& device, const Capabilities& capabilities) {
  constexpr cl_device_info kGlobalFreeMemoryAmd = 0x4039;
  if (!capabilities.has_extension("cl_amd_device_attribute_query")) return std::nullopt;
  const auto kibibytes = query<std::array<std::size_t, 2>>(device, kGlobalFreeMemoryAmd);
  return kibibytes ? std::optional<std::uint64_t>(kibibytes->front() * 1024) : std::nullopt;
}

}  // namespace clgate::device
