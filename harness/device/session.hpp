#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "device/capabilities.hpp"
#include "device/opencl.hpp"

namespace clgate::device {

using Events = std::vector<cl::Event>;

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
  cl::Kernel kernel(const std::string& file, const char* name, const std::string& options = "");

 private:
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
