#include "program/launch.hpp"

#include <fmt/format.h>

#include "os/error.hpp"
#include "os/guest.hpp"
#include "os/system.hpp"

namespace clgate::program {

os::Launch launch_with_layer(const std::vector<std::string>& command) {
  const std::string layer = os::own_executable().parent_path().parent_path() / "lib/clgate/libclgate-layer.so";
  if (!std::filesystem::exists(layer)) throw Error(layer + " is missing; install clgate again");
  if (layer.find(':') != std::string::npos)
    throw Error(layer + " has a colon, which a loader cannot take; move clgate");
  // The last in the list is the first to get a call.
  const auto theirs = os::environment("OPENCL_LAYERS");
  return {.program = os::find_program(command.front()),
          .arguments = {command.begin() + 1, command.end()},
          .environment = {{"OPENCL_LAYERS", theirs ? fmt::format("{}:{}", *theirs, layer) : layer}},
          .called_as = command.front()};
}

}  // namespace clgate::program
