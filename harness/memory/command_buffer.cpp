#include "memory/command_buffer.hpp"

#include <algorithm>

#include "memory/enqueue.hpp"

namespace clgate::memory {
namespace {

/// The versions of the extension whose prototypes are known. In another, a wrong one would shift the arguments.
constexpr std::array<cl_version, 7> kKnownVersions{
    CL_MAKE_VERSION(0, 9, 0), CL_MAKE_VERSION(0, 9, 4), CL_MAKE_VERSION(0, 9, 5), CL_MAKE_VERSION(0, 9, 6),
    CL_MAKE_VERSION(0, 9, 7), CL_MAKE_VERSION(0, 9, 8), CL_MAKE_VERSION(1, 0, 0)};
constexpr cl_device_info kRequiredQueueProperties = 0x12AA;
constexpr cl_version kFirstWithSvm = CL_MAKE_VERSION(0, 9, 4);
constexpr cl_version kFirstWithProperties = CL_MAKE_VERSION(0, 9, 5);

}  // namespace

CommandBuffer::CommandBuffer() {
  const std::optional<cl_version> version = extension_version(session().device(), "cl_khr_command_buffer");
  require(version.has_value(), "the device has no command buffers");
  // An unknown version is a lack of clgate, so the skip must not count as a feature that the driver lost.
  require_of_host(std::ranges::count(kKnownVersions, *version) > 0,
                  fmt::format("clgate does not know version {}.{}.{} of cl_khr_command_buffer",
                              CL_VERSION_MAJOR(*version), CL_VERSION_MINOR(*version), CL_VERSION_PATCH(*version)));
  const auto required = query<cl_command_queue_properties>(session().device(), kRequiredQueueProperties).value_or(0);
  require((required & ~queue().getInfo<CL_QUEUE_PROPERTIES>()) == 0,
          "the device's command buffers need another kind of queue");
  meet({sequence::kRecorded});
  has_properties_ = *version >= kFirstWithProperties;
  has_svm_ = *version >= kFirstWithSvm;
  release_ = session().extension("clReleaseCommandBufferKHR");
  cl_int status = CL_SUCCESS;
  handle_ = session().extension<void*>("clCreateCommandBufferKHR")(cl_uint{1}, &queue()(), kNothing, &status);
  if (status != CL_SUCCESS) throw cl::Error(status, "clCreateCommandBufferKHR");
}

CommandBuffer::~CommandBuffer() {
  drain(queue());
  release_(handle_);
}

const char* CommandBuffer::recorder_of(Command command) {
  const CommandInfo row = row_of(command);
  const bool is_copy_or_fill = row.action == Action::copy || row.action == Action::fill;
  if (row.action != Action::kernel && (!is_copy_or_fill || row.object == Storage::usm)) return nullptr;
  static std::set<std::string> names;  // the trace keeps a pointer to each
  const std::string_view verb = std::string_view(row.function).substr(std::strlen("clEnqueue"));
  return names.insert(fmt::format("clCommand{}KHR", verb)).first->c_str();
}

void CommandBuffer::finalize() const { session().call("clFinalizeCommandBufferKHR", handle_); }

void CommandBuffer::enqueue(const Events* wait, cl::Event* event) const {
  const auto waits = static_cast<cl_uint>(wait == nullptr ? 0 : wait->size());
  cl_event made = nullptr;
  session().call("clEnqueueCommandBufferKHR", cl_uint{0}, kNothing, handle_, waits,
                 waits == 0 ? nullptr : &wait->front()(), event == nullptr ? nullptr : &made);
  if (event != nullptr) *event = made;
}

void CommandBuffer::run() const {
  cl::Event done;
  enqueue(nullptr, &done);
  done.wait();
  queue().finish();  // some drivers count it as pending for a moment longer
}

}  // namespace clgate::memory
