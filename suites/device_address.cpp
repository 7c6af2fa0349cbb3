// Buffers whose address on the device is fixed, and known to the application: cl_ext_buffer_device_address.

#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr const char* kAddressRule = "cl_ext_buffer_device_address";

// Older headers lack these.
constexpr cl_mem_properties kPrivateAddress = 0x5000;
constexpr cl_mem_info kDeviceAddress = 0x5001;
constexpr cl_kernel_exec_info kDevicePointers = 0x5002;

void require_addresses() {
  // Before 1.0.2 the constants and the prototypes were others.
  require(extension_version(session().device(), kAddressRule) >= CL_MAKE_VERSION(1, 0, 2),
          "the device has no buffer device addresses of version 1.0.2 or later");
}

Buffer addressed_buffer(Placement placement) {
  require_addresses();
  return {placement, 16_KiB, {.properties = {kPrivateAddress, CL_TRUE, 0}}};
}

cl_ulong address_of(const Buffer& buffer) {
  cl_ulong address = 0;
  buffer.getInfo(kDeviceAddress, &address);
  return address;
}

Range second_quarter() { return {std::max(4_KiB, session().capabilities().sub_buffer_alignment), 4_KiB}; }

CLGATE_CONTRACT(DeviceAddress, IsFixed, "A buffer keeps its address whatever writes it", combine(kMainPlacements),
                .rule = kAddressRule) {
  const Buffer buffer = addressed_buffer(std::get<0>(GetParam()));
  const cl_ulong address = address_of(buffer);
  if (address == 0) fail("no address", "CL_MEM_DEVICE_ADDRESS_EXT is 0");

  for (const Writer& writer : Writer::all()) {
    write_by(writer, buffer, buffer.whole(), Sync::finish);

    if (address_of(buffer) != address) fail("the address moved", "the address changed after: " + writer.name);
  }
}

CLGATE_CONTRACT(DeviceAddress, SubBufferAddsOrigin,
                "If a sub-buffer gives an address, it is that of its parent plus its origin", combine(),
                .rule = kAddressRule) {
  const Buffer buffer = addressed_buffer(Placement::device);

  cl_ulong address = 0;
  const cl_int status =
      clGetMemObjectInfo(buffer.sub_buffer(second_quarter())(), kDeviceAddress, sizeof address, &address, nullptr);

  // The query may be refused, since the sub-buffer itself was not made with the property.
  if (status == CL_INVALID_OPERATION) return remark("only the parent gives its address");
  succeed("clGetMemObjectInfo", status);
  if (address != address_of(buffer) + second_quarter().offset)
    fail("wrong address of a sub-buffer", "a sub-buffer's address is not that of its parent plus its origin");
}

enum class Passed { as_argument, in_memory };
constexpr auto names_of(Passed) { return std::array{"AsArgument", "InMemory"}; }

CLGATE_CONTRACT(DeviceAddress, KernelReachesBuffer, "A kernel reads and writes a buffer through an address inside it",
                combine(every<Passed>(), kMainPlacements), .rule = kAddressRule) {
  const auto [passed, placement] = GetParam();
  const Buffer buffer = addressed_buffer(placement);
  const Buffer part = buffer.sub_buffer(second_quarter());
  const cl_ulong address = address_of(buffer) + second_quarter().offset;

  assert_that(passed == Passed::in_memory
                  ? kernel_swaps_through(part, address, kDevicePointers)
                  : kernel_swaps(part, "swap_bytes", [&](const cl::Kernel& kernel) {
                      session().call("clSetKernelArgDevicePointerEXT", kernel(), cl_uint{0}, address);
                    }));

  assert_that(is_intact(buffer, Command::read, second_quarter()));
}

CLGATE_CONTRACT(DeviceAddress, NeedsProperty, "A buffer that was made without the property has no address to give",
                combine(), .rule = kAddressRule) {
  require_addresses();
  const Buffer buffer(Placement::device, 4_KiB);

  assert_that(fails_with({"the address of an ordinary buffer", CL_INVALID_OPERATION}, [&] { address_of(buffer); }));
}

}  // namespace
}  // namespace clgate::suites
