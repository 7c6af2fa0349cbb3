#include "device/capabilities.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>

#include "model/text.hpp"

namespace clgate::device {
namespace {

bool can_make(const cl::Device& device, const Capabilities& has, const model::ObjectKindInfo& kind) {
  using model::ObjectKind;
  const auto has_bit = [&](cl_device_info name, cl_bitfield bit) {
    return (query<cl_bitfield>(device, name).value_or(0) & bit) != 0;
  };
  switch (kind.storage) {
    case model::Storage::image:
      return device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE &&
             (kind.value != ObjectKind::image_2d_buffer || has.image_pitch_alignment > 0);
    case model::Storage::svm: return has.version >= 200 && has_bit(CL_DEVICE_SVM_CAPABILITIES, kind.type);
    case model::Storage::usm:
      return has.has_extension("cl_intel_unified_shared_memory") &&
             has_bit(kind.value == ObjectKind::usm_host     ? CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL
                     : kind.value == ObjectKind::usm_device ? CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL
                                                            : CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
                     CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL);
    default: return true;
  }
}

}  // namespace

Capabilities::Capabilities(const cl::Device& device)
    : platform(query<cl_platform_id>(device, CL_DEVICE_PLATFORM).value_or(nullptr)),
      global_memory(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
      largest_buffer(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
      sub_buffer_alignment(std::max(device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8, 1U)),
      timer_tick(static_cast<double>(device.getInfo<CL_DEVICE_PROFILING_TIMER_RESOLUTION>()) * 1e-9),
      out_of_order((device.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
  for (const std::string& name : model::split(model::clean_line(device.getInfo<CL_DEVICE_EXTENSIONS>()), " "))
    extensions.insert(name);
  int major = 1;
  int minor = 2;
  std::sscanf(device.getInfo<CL_DEVICE_VERSION>().c_str(), "OpenCL %2d.%1d", &major, &minor);
  version = 100 * major + 10 * minor;
  if (version >= 200 || has_extension("cl_khr_image2d_from_buffer"))
    image_pitch_alignment = query<cl_uint>(device, CL_DEVICE_IMAGE_PITCH_ALIGNMENT).value_or(0);
  for (const model::ObjectKindInfo& row : model::kObjectKinds) {
    if (can_make(device, *this, row)) kinds.insert(row.value);
  }
}

Capabilities::Capabilities(const std::vector<cl::Device>& devices) : Capabilities(devices.front()) {
  for (const cl::Device& device : std::span(devices).subspan(1)) {
    const Capabilities other(device);
    largest_buffer = std::min(largest_buffer, other.largest_buffer);
    sub_buffer_alignment = std::max(sub_buffer_alignment, other.sub_buffer_alignment);
    image_pitch_alignment = std::max(image_pitch_alignment, other.image_pitch_alignment);
    out_of_order = out_of_order && other.out_of_order;
    std::erase_if(kinds, [&](model::ObjectKind kind) { return !other.kinds.contains(kind); });
    std::erase_if(extensions, [&](const std::string& name) { return !other.extensions.contains(name); });
  }
}

std::optional<cl_version> extension_version(const cl::Device& device, std::string_view name) {
  std::array<cl_name_version, 256> all{};
  clGetDeviceInfo(device(), CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof all, all.data(), nullptr);
  const auto* found =
      std::ranges::find(all, name, [](const cl_name_version& one) { return std::string_view(one.name); });
  return found == all.end() ? std::nullopt : std::optional(found->version);
}

std::optional<std::uint64_t> amd_free_memory(const cl::Device& device, const Capabilities& capabilities) {
  constexpr cl_device_info kGlobalFreeMemoryAmd = 0x4039;
  if (!capabilities.has_extension("cl_amd_device_attribute_query")) return std::nullopt;
  const auto kibibytes = query<std::array<std::size_t, 2>>(device, kGlobalFreeMemoryAmd);
  return kibibytes ? std::optional<std::uint64_t>(kibibytes->front() * 1024) : std::nullopt;
}

}  // namespace clgate::device
