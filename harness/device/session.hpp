#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "device/capabilities.hpp"
#include "device/opencl.hpp"

namespace clgate::device {

using Events = std::vector<cl::Event>;

/// The version of the language in which the kernels are written.
inline constexpr const char* kOpenClC12 = "-cl-std=CL1.2";

/// A null pointer, for a function whose prototype is taken from its arguments.
inline constexpr const void* kNothing = nullptr;

/// A function of an extension. Each argument must have the very type of its parameter, or else be any pointer.
template <class Result>
struct ExtensionFunction {
  template <class... Arguments>
  Result operator()(Arguments... arguments) const {
    return traced(name, reinterpret_cast<Result (*)(Arguments...)>(address))(arguments...);
  }

  const char* name = nullptr;
  void* address = nullptr;
};

/// A context, a queue on its first device, and the kernels built in it so far.
class Session {
 public:
  explicit Session(const std::vector<cl::Device>& devices);

  const cl::Device& device() const { return devices_.front(); }
  const std::vector<cl::Device>& devices() const { return devices_; }
  const Capabilities& capabilities() const { return capabilities_; }
  const cl::Context& context() const { return context_; }

  /// In order, with profiling.
  const cl::CommandQueue& queue() const { return queue_; }
  cl::CommandQueue make_queue(cl_command_queue_properties properties = CL_QUEUE_PROFILING_ENABLE,
                              std::size_t device_index = 0) const;

  /// A new object for a kernel of kernels/<file>.cl, which is built once for each set of options.
  cl::Kernel kernel(const std::string& file, const char* name, const std::string& options = kOpenClC12);

  /// A function of an extension. Throws cl::Error if the driver lacks it.
  template <class Result = cl_int>
  ExtensionFunction<Result> extension(const char* name) const {
    return {name, address_of(name)};
  }

  /// Calls such a function that returns its status, and throws cl::Error if it fails.
  void call(const char* name, auto... arguments) const {
    if (const cl_int status = extension(name)(arguments...); status != CL_SUCCESS) throw cl::Error(status, name);
  }

 private:
  void* address_of(const char* name) const;

  std::vector<cl::Device> devices_;
  Capabilities capabilities_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::map<std::pair<std::string, std::string>, cl::Program> programs_;
};

/// Writes and reads a small buffer. Throws cl::Error.
void probe(const Session& session);

/// Whether probe() still succeeds.
bool responds(const Session& session);

}  // namespace clgate::device
