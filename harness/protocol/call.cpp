#include "protocol/call.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <vector>

#include "model/text.hpp"

namespace clgate::protocol {
namespace {

/// The names of each function's parameters. For an enqueue, those between the queue and the wait list.
const std::map<std::string_view, std::string_view> kParameters{
    {"clBuildProgram", "program devices device_list options callback user_data"},
    {"clCreateBuffer", "context flags size host_pointer status"},
    {"clCreateBufferWithProperties", "context properties flags size host_pointer status"},
    {"clCreateCommandBufferKHR", "count queues properties status"},
    {"clCreateCommandQueue", "context device properties status"},
    {"clCreateCommandQueueWithProperties", "context device properties status"},
    {"clCreateImage", "context flags format shape host_pointer status"},
    {"clCreateImage2D", "context flags format width height row_pitch host_pointer status"},
    {"clCreateImage3D", "context flags format width height depth row_pitch slice_pitch host_pointer status"},
    {"clCreateImageWithProperties", "context properties flags format shape host_pointer status"},
    {"clCreatePipe", "context flags packet_size packets properties status"},
    {"clCreateProgramWithSource", "context count sources lengths status"},
    {"clCreateSubBuffer", "parent flags type origin_and_size status"},
    {"clCreateUserEvent", "context status"},
    {"clDeviceMemAllocINTEL", "context device properties size alignment status"},
    {"clEnqueueBarrierWithWaitList", ""},
    {"clEnqueueCopyBuffer", "source target source_offset target_offset size"},
    {"clEnqueueCopyBufferRect",
     "source target source_origin target_origin region source_row_pitch source_slice_pitch target_row_pitch "
     "target_slice_pitch"},
    {"clEnqueueCopyBufferToImage", "source target source_offset target_origin region"},
    {"clEnqueueCopyImage", "source target source_origin target_origin region"},
    {"clEnqueueCopyImageToBuffer", "source target source_origin region target_offset"},
    {"clEnqueueFillBuffer", "target pattern pattern_size offset size"},
    {"clEnqueueFillImage", "target color origin region"},
    {"clEnqueueMapBuffer", "source blocking map_flags offset size"},
    {"clEnqueueMapImage", "source blocking map_flags origin region row_pitch slice_pitch"},
    {"clEnqueueMemAdviseINTEL", "pointer size advice"},
    {"clEnqueueMemFillINTEL", "target pattern pattern_size size"},
    {"clEnqueueMemcpyINTEL", "blocking target source size"},
    {"clEnqueueMigrateMemINTEL", "pointer size migration_flags"},
    {"clEnqueueMigrateMemObjects", "count first_object migration_flags"},
    {"clEnqueueNDRangeKernel", "kernel dimensions offset global_size local_size"},
    {"clEnqueueReadBuffer", "source blocking offset size pointer"},
    {"clEnqueueReadBufferRect",
     "source blocking origin host_origin region row_pitch slice_pitch host_row_pitch host_slice_pitch pointer"},
    {"clEnqueueReadImage", "source blocking origin region row_pitch slice_pitch pointer"},
    {"clEnqueueSVMFree", "count pointers callback user_data"},
    {"clEnqueueSVMMap", "blocking map_flags pointer size"},
    {"clEnqueueSVMMemFill", "target pattern pattern_size size"},
    {"clEnqueueSVMMemcpy", "blocking target source size"},
    {"clEnqueueSVMMigrateMem", "count pointers first_size migration_flags"},
    {"clEnqueueSVMUnmap", "pointer"},
    {"clEnqueueUnmapMemObject", "target pointer"},
    {"clEnqueueWriteBuffer", "target blocking offset size pointer"},
    {"clEnqueueWriteBufferRect",
     "target blocking origin host_origin region row_pitch slice_pitch host_row_pitch host_slice_pitch pointer"},
    {"clEnqueueWriteImage", "target blocking origin region row_pitch slice_pitch pointer"},
    {"clFinish", "queue"},
    {"clFlush", "queue"},
    {"clGetKernelWorkGroupInfo", "kernel device query size answer answer_size"},
    {"clGetMemAllocInfoINTEL", "context pointer query size answer answer_size"},
    {"clGetProgramBuildInfo", "program device query size answer answer_size"},
    {"clHostMemAllocINTEL", "context properties size alignment status"},
    {"clMemBlockingFreeINTEL", "context pointer"},
    {"clMemFreeINTEL", "context pointer"},
    {"clSVMAlloc", "context flags size alignment"},
    {"clSVMFree", "context pointer"},
    {"clSetEventCallback", "event state callback user_data"},
    {"clSetKernelArg", "kernel index size value"},
    {"clSetKernelArgMemPointerINTEL", "kernel index pointer"},
    {"clSetKernelArgSVMPointer", "kernel index pointer"},
    {"clSetKernelExecInfo", "kernel query size value"},
    {"clSetUserEventStatus", "event state"},
    {"clSharedMemAllocINTEL", "context device properties size alignment status"},
    {"clWaitForEvents", "count events"},
};

/// The names of the bits of a parameter, from the lowest.
const std::map<std::string_view, std::vector<std::string_view>> kBits{
    {"flags",
     {"CL_MEM_READ_WRITE", "CL_MEM_WRITE_ONLY", "CL_MEM_READ_ONLY", "CL_MEM_USE_HOST_PTR", "CL_MEM_ALLOC_HOST_PTR",
      "CL_MEM_COPY_HOST_PTR", "0x40", "CL_MEM_HOST_WRITE_ONLY", "CL_MEM_HOST_READ_ONLY", "CL_MEM_HOST_NO_ACCESS",
      "CL_MEM_SVM_FINE_GRAIN_BUFFER"}},
    {"map_flags", {"CL_MAP_READ", "CL_MAP_WRITE", "CL_MAP_WRITE_INVALIDATE_REGION"}},
    {"migration_flags", {"CL_MIGRATE_MEM_OBJECT_HOST", "CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED"}},
    {"query", {}},
};

/// Constants of cl.h that follow each other, less their "CL_".
struct Constants {
  std::uint64_t first;
  const char* names;
};
constexpr Constants kChannelOrders{
    0x10B0,
    "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH DEPTH_STENCIL sRGB sRGBx sRGBA sBGRA ABGR"};
constexpr Constants kChannelTypes{
    0x10D0,
    "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010 "
    "SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT"};

std::string name_in(const Constants& constants, std::uint64_t value) {
  const std::vector<std::string> names = model::split(constants.names, " ");
  const std::uint64_t index = value - constants.first;
  return index < names.size() ? "CL_" + names[index] : fmt::format("{:#x}", value);
}

bool is_worth_a_message(std::string_view name, const Value& value) {
  if (name == "waits" || name == "event") return value.words[0] != 0;
  return name != "status" && name != "wait_list" && value.type != Value::Type::handle;
}

}  // namespace

std::vector<std::string> parameters_of(std::string_view function, std::size_t count) {
  constexpr std::string_view kRecords = "clCommand";
  const bool records = function.starts_with(kRecords);
  const std::string command = fmt::format("clEnqueue{}", function.substr(records ? kRecords.size() : 0));
  const auto row = kParameters.find(records ? std::string_view(command).substr(0, command.rfind("KHR")) : function);
  const char* form = records ? "commands queue {} waits points point mutable" : "{}";
  if (function.starts_with("clEnqueue")) form = "queue {} waits wait_list event status";
  std::vector<std::string> names;
  if (row != kParameters.end()) {
    names = model::split(fmt::format(fmt::runtime(form), row->second), " ");
  } else if (function.ends_with("Info") || function.ends_with("InfoKHR")) {
    names = {"object", "query", "size", "answer", "answer_size"};
  }
  if (records) std::erase(names, "blocking");
  // Later versions of command buffers have this one more.
  if (records && names.size() + 1 == count) names.insert(names.begin() + 2, "properties");
  names.resize(count);
  return names;
}

std::string flags_text(std::string_view parameter, std::uint64_t flags) {
  const auto row = kBits.find(parameter);
  if (row == kBits.end()) return "";
  const std::vector<std::string_view>& bits = row->second;
  std::vector<std::string> names;
  for (std::size_t bit = 0; bit < bits.size(); ++bit) {
    if (((flags >> bit) & 1) != 0) names.emplace_back(bits[bit]);
  }
  if (const std::uint64_t rest = flags >> bits.size() << bits.size(); rest != 0)
    names.push_back(fmt::format("{:#x}", rest));
  return names.empty() ? "0" : model::join(names, " | ");
}

std::string describe(const Value& value, Detail detail) {
  const auto [first, second, third] = value.words;
  const std::string handle = detail == Detail::full ? fmt::format(" {:#x}", first) : "";
  switch (value.type) {
    case Value::Type::number: return std::to_string(static_cast<std::int64_t>(first));
    case Value::Type::pair: return fmt::format("{{{}, {}}}", first, second);
    case Value::Type::format:
      return fmt::format("{{{}, {}}}", name_in(kChannelOrders, first), name_in(kChannelTypes, second));
    case Value::Type::triple: return fmt::format("{{{}, {}, {}}}", first, second, third);
    case Value::Type::events:
      return fmt::format("{{{:#x}}}", fmt::join(value.words.begin(), std::ranges::find(value.words, 0), ", "));
    case Value::Type::buffer: return fmt::format("buffer{} of {} bytes", handle, second);
    case Value::Type::sub_buffer: return fmt::format("sub-buffer{} of {} bytes at {}", handle, second, third);
    case Value::Type::image: return "image" + handle;
    case Value::Type::content: return fmt::format("{:#x}", first);
    default:
      if (first == 0) return "NULL";
      return detail == Detail::full ? fmt::format("{:#x}", first) : fmt::format("0x...{:03x}", first % 4096);
  }
}

std::string describe(const Call& call, Detail detail) {
  const std::vector<std::string> names =
      parameters_of(call.name(), std::min<std::size_t>(call.count, call.arguments.size()));
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const std::string& name = names[index];
    const Value& value = call.arguments.at(index);
    if (detail == Detail::brief && !is_worth_a_message(name, value)) continue;
    const std::string text = kBits.contains(name) ? flags_text(name, value.words[0]) : describe(value, detail);
    parts.push_back(name.empty() ? text : fmt::format("{}: {}", name, text));
  }
  return fmt::format("{}({})", model::clean_line(call.name()), fmt::join(parts, ", "));
}

}  // namespace clgate::protocol
