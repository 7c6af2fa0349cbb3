#include "device/session.hpp"

#include <array>

namespace clgate::device {
namespace {

/// The bindings would report a failure to get the log, as from a driver with no compiler, in place of the build's.
void build(const cl::Program& program, const cl::Device& device, const std::string& options) {
  const cl_int status = clBuildProgram(program(), 0, nullptr, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return;
  std::string log(std::size_t{1} << 20, '\0');
  clGetProgramBuildInfo(program(), device(), CL_PROGRAM_BUILD_LOG, log.size() - 1, log.data(), nullptr);
  throw cl::BuildError(status, "clBuildProgram", {{device, log.substr(0, log.find('\0'))}});
}

const char* kernel_source(const std::string& file) {
  static const std::map<std::string, const char*> sources{
#include "kernel_sources.inc"
  };
  return sources.at(file);
}

}  // namespace

Session::Session(const std::vector<cl::Device>& devices)
    : devices_(devices), capabilities_(devices), context_(devices), queue_(make_queue()) {}

cl::CommandQueue Session::make_queue(cl_command_queue_properties properties, std::size_t device_index) const {
  return {context_, devices_.at(device_index), properties};
}

cl::Kernel Session::kernel(const std::string& file, const char* name, const std::string& options) {
  cl::Program& program = programs_[{file, options}];
  if (program() == nullptr) {
    const cl::Program built(context_, kernel_source(file));
    build(built, devices_.front(), options);
    program = built;
  }
  return {program, name};
}

void* Session::address_of(const char* name) const {
  void* const address = clGetExtensionFunctionAddressForPlatform(capabilities_.platform, name);
  if (address == nullptr) throw cl::Error(CL_INVALID_OPERATION, name);
  return address;
}

void probe(const Session& session) {
  std::array<std::byte, 256> data{};
  const cl::Buffer buffer(session.context(), CL_MEM_READ_WRITE, data.size());
  session.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, data.size(), data.data());
  session.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, data.size(), data.data());
  session.queue().finish();
}

bool responds(const Session& session) {
  try {
    probe(session);
    return true;
  } catch (const cl::Error&) {
    return false;
  }
}

}  // namespace clgate::device
