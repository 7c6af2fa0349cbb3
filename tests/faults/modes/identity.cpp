// Drivers that describe themselves in unusual ways.
#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

void append_hostile_text(Intercepted& c, const Mode&) {
  using namespace std::string_view_literals;
  constexpr auto kText = " ../../<b>&\"'`$(x)|*]]>\\/\x01\x1b[31m\r\n\t\xff\xc3\x28  \0hidden\0\0"sv;
  on_success(c, [kText](Intercepted& done) {
    done.answer.resize(std::strlen(done.answer.c_str()));
    if (asks<CL_PLATFORM_NAME, CL_DEVICE_NAME>(done)) done.answer.insert(0, "../");
    done.answer += kText;
  });
}

cl_uint index_in_platform(cl_device_id device) {
  std::array<cl_device_id, 14> devices{};
  driver->clGetDeviceIDs(ask<cl_platform_id>(driver->clGetDeviceInfo, device, CL_DEVICE_PLATFORM), CL_DEVICE_TYPE_ALL,
                         devices.size(), devices.data(), nullptr);
  return static_cast<cl_uint>(std::ranges::find(devices, device) - devices.begin());
}

void pose_as_gpu(Intercepted& c, const Mode& mode) {
  switch (c.param) {
    case CL_DEVICE_TYPE: return answer(c, cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_NAME: return answer_text(c, mode.text("name"));
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return answer(c, cl_bool{CL_FALSE});
    case CL_DEVICE_PCI_BUS_INFO_KHR:
      return answer(c, cl_device_pci_bus_info_khr{0, 0xf1 + index_in_platform(c.device), 0, 0});
    case CL_DEVICE_UUID_KHR:
      return answer(c,
                    std::array<std::uint8_t, CL_UUID_SIZE_KHR>{static_cast<std::uint8_t>(mode.count("host")),
                                                               static_cast<std::uint8_t>(index_in_platform(c.device))});
    case CL_DEVICE_EXTENSIONS:
      return on_success(c, [](Intercepted& done) { done.answer.insert(0, "cl_khr_pci_bus_info cl_khr_device_uuid "); });
    default: return;
  }
}

void hide_images(Intercepted& c, const Mode&) {
  if (c.op == kDeviceInfo) return answer(c, cl_bool{CL_FALSE});
  refuse(c, CL_INVALID_OPERATION);
}

}  // namespace

Family identity_modes() {
  return {
      "survival",
      "identity",
      {
          {"hostile-names", "Names and versions hold NULs, control characters, invalid UTF-8, markup and paths",
           kPlatformInfo | kDeviceInfo, "",
           asks<CL_PLATFORM_NAME, CL_PLATFORM_VENDOR, CL_PLATFORM_VERSION, CL_DEVICE_NAME, CL_DEVICE_VENDOR,
                CL_DEVICE_VERSION, CL_DRIVER_VERSION>,
           append_hostile_text},
          {"no-devices", "The platform has no devices", kOther, "call=clGetDeviceIDs", always,
           fail_with<CL_DEVICE_NOT_FOUND>},
          {"no-images", "The device does not support images", kDeviceInfo | kOther, "",
           [](const Intercepted& c) {
             return c.param == CL_DEVICE_IMAGE_SUPPORT || c.name.starts_with("clCreateImage");
           },
           hide_images},
          {"no-compiler", "No program can be built", kOther, "call=clBuildProgram", always,
           fail_with<CL_COMPILER_NOT_AVAILABLE>},
          {"no-memory", "The device's largest buffer has no bytes", kDeviceInfo, "", asks<CL_DEVICE_MAX_MEM_ALLOC_SIZE>,
           [](Intercepted& c, const Mode&) { answer(c, cl_ulong{0}); }},
          {"driver-version", "The driver reports another version", kDeviceInfo, "text=99.0-test",
           asks<CL_DRIVER_VERSION>, [](Intercepted& c, const Mode& mode) { answer_text(c, mode.text("text")); }},
          {"platform-name", "The platform reports another name", kPlatformInfo, "text=NVIDIA CUDA",
           asks<CL_PLATFORM_NAME>, [](Intercepted& c, const Mode& mode) { answer_text(c, mode.text("text")); }},
          {"fake-gpu",
           "Each device poses as one model of discrete GPU, with its own PCI address and a UUID that tells the host",
           kDeviceInfo, "name=Fake GPU 1000,host=1", always, pose_as_gpu},
      }};
}

}  // namespace clgate::faults
