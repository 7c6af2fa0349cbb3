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
constexpr cl_device_info kCapabilities = 0x12A9;
constexpr cl_device_info kWhatMayChange = 0x12B0;

/// The flags of a command buffer for this use. Skips the check if the device has none.
cl_bitfield flags_for(Use use) {
  constexpr cl_bitfield kCanBeSimultaneous = 1 << 2, kSizeMayChange = 1 << 1, kArgumentsMayChange = 1 << 3;
  const cl::Device& device = session().device();
  if (use == Use::plain) return 0;
  if (use == Use::simultaneous) {
    require((query<cl_bitfield>(device, kCapabilities).value_or(0) & kCanBeSimultaneous) != 0,
            "the device's command buffers take no simultaneous use");
    return 1 << 0;
  }
  // Before 0.9.2, the changes were passed as a linked list.
  require(extension_version(device, "cl_khr_command_buffer_mutable_dispatch") >= cl_version{CL_MAKE_VERSION(0, 9, 2)} &&
              (query<cl_bitfield>(device, kWhatMayChange).value_or(0) &
               (use == Use::new_size ? kSizeMayChange : kArgumentsMayChange)) != 0,
          "the device's recorded kernels take no such change");
  return 1 << 1;
}

}  // namespace

CommandBuffer::CommandBuffer(Use use) : use_(use) {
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
  version_ = *version;
  const std::array<cl_properties, 3> properties{kCommandBufferFlags, flags_for(use), 0};
  release_ = session().extension("clReleaseCommandBufferKHR");
  cl_int status = CL_SUCCESS;
  handle_ = session().extension<void*>("clCreateCommandBufferKHR")(
      cl_uint{1}, &queue()(), use == Use::plain ? nullptr : properties.data(), &status);
  succeed("clCreateCommandBufferKHR", status);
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

cl_int CommandBuffer::barrier(cl_uint waits, const cl_uint* points, void* on, void* handle) const {
  const auto record = session().extension("clCommandBarrierWithWaitListKHR");
  return has_properties() ? record(handle_, on, kNothing, waits, points, kNothing, handle)
                          : record(handle_, on, waits, points, kNothing, handle);
}

void CommandBuffer::record_barrier() {
  succeed("clCommandBarrierWithWaitListKHR", barrier(0, nullptr));
  last_point_.reset();
}

cl_int CommandBuffer::change(const cl::Buffer* argument, const std::size_t* items, cl_uint kind_of_change) const {
  struct NewArgument {
    cl_uint index;
    std::size_t size;
    const void* value;
  };
  // cl_mutable_dispatch_config_khr, whose type is 0.
  struct Change {
    void* command;
    std::array<cl_uint, 4> counts;
    const NewArgument* arguments;
    std::array<const void*, 3> others;
    const std::size_t* global_size;
    const std::size_t* local_size = nullptr;
  };
  const NewArgument first{0, sizeof(cl_mem), argument == nullptr ? nullptr : &(*argument)()};
  const Change change{
      last_command_, {argument == nullptr ? 0U : 1U}, argument == nullptr ? nullptr : &first, {}, items};
  const void* const changes = &change;
  return session().extension("clUpdateMutableCommandsKHR")(handle_, cl_uint{1}, &kind_of_change, &changes);
}

void CommandBuffer::finalize() const { session().call("clFinalizeCommandBufferKHR", handle_); }

void CommandBuffer::enqueue(const Events* wait, cl::Event* event, const cl::CommandQueue* on) const {
  const auto waits = static_cast<cl_uint>(wait == nullptr ? 0 : wait->size());
  cl_event made = nullptr;
  session().call("clEnqueueCommandBufferKHR", on == nullptr ? 0U : 1U, on == nullptr ? nullptr : &(*on)(), handle_,
                 waits, waits == 0 ? nullptr : &wait->front()(), event == nullptr ? nullptr : &made);
  if (event != nullptr) *event = made;
}

void CommandBuffer::run() const {
  cl::Event done;
  enqueue(nullptr, &done);
  done.wait();
  queue().finish();  // some drivers count it as pending for a moment longer
}

}  // namespace clgate::memory
