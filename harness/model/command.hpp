#pragma once

// The one table of commands. The checks take their writers, readers and samples from it, and the random sequences
// their calls. memory/enqueue.cpp makes the calls.

#include <array>

#include "model/names.hpp"

namespace clgate::model {

/// Where the bytes at one end of a command lie.
enum class Storage { none, host, buffer, image, svm };

enum class Action { read, write, copy, fill, map, unmap, kernel, migrate };

/// A second way to use a command, which the checks of data take as well as the plain one.
enum class Variant {
  plain,
  padded,       ///< the host's rows and slices have padding between them
  invalidating  ///< the unmap follows a map with CL_MAP_WRITE_INVALIDATE_REGION
};

enum class Command {
  read,
  write,
  read_rect,
  write_rect,
  fill,
  map,
  copy,
  copy_rect,
  unmap,
  kernel,
  migrate,
  read_image,
  write_image,
  fill_image,
  copy_image,
  image_to_buffer,
  buffer_to_image,
  map_image,
  unmap_image,
  image_kernel,
  svm_map,
  svm_unmap,
  svm_read,
  svm_write,
  svm_copy,
  svm_fill,
  svm_kernel
};

struct CommandInfo {
  /// Whether the call has a blocking form.
  constexpr bool can_block() const {
    return action == Action::read || action == Action::write || action == Action::map || value == Command::svm_copy;
  }

  Command value;
  const char* word;        ///< in an id
  const char* route_word;  ///< in an id that names the kind of object elsewhere, as a way to write or read it
  const char* function;
  Storage object;  ///< the kind of object whose checks take this command
  Action action;
  Storage source;
  Storage target;
  Variant variant = Variant::plain;
  bool rectangular = false;  ///< it takes a box of a buffer
};

/// The order decides which cases are in the standard profile, so a new row goes last among those of its object.
inline constexpr auto kCommands = [] {
  using C = Command;
  using A = Action;
  using enum Storage;
  using enum Variant;
  // clang-format off
  return std::to_array<CommandInfo>({
      {C::read,            "Read",          "Read",         "clEnqueueReadBuffer",        buffer, A::read,    buffer, host},
      {C::write,           "Write",         "Write",        "clEnqueueWriteBuffer",       buffer, A::write,   host,   buffer},
      {C::read_rect,       "ReadRect",      "ReadRect",     "clEnqueueReadBufferRect",    buffer, A::read,    buffer, host,   plain, true},
      {C::write_rect,      "WriteRect",     "WriteRect",    "clEnqueueWriteBufferRect",   buffer, A::write,   host,   buffer, plain, true},
      {C::fill,            "Fill",          "Fill",         "clEnqueueFillBuffer",        buffer, A::fill,    none,   buffer},
      {C::map,             "Map",           "Map",          "clEnqueueMapBuffer",         buffer, A::map,     buffer, host},
      {C::copy,            "Copy",          "Copy",         "clEnqueueCopyBuffer",        buffer, A::copy,    buffer, buffer},
      {C::copy_rect,       "CopyRect",      "CopyRect",     "clEnqueueCopyBufferRect",    buffer, A::copy,    buffer, buffer, plain, true},
      {C::unmap,           "Unmap",         "Map",          "clEnqueueUnmapMemObject",    buffer, A::unmap,   host,   buffer, invalidating},
      {C::kernel,          "Kernel",        "Kernel",       "clEnqueueNDRangeKernel",     buffer, A::kernel,  buffer, buffer},
      {C::migrate,         "Migrate",       "",             "clEnqueueMigrateMemObjects", buffer, A::migrate, none,   none},

      {C::read_image,      "ReadImage",     "Read",         "clEnqueueReadImage",         image,  A::read,    image,  host,   padded},
      {C::write_image,     "WriteImage",    "Write",        "clEnqueueWriteImage",        image,  A::write,   host,   image,  padded},
      {C::fill_image,      "FillImage",     "Fill",         "clEnqueueFillImage",         image,  A::fill,    none,   image},
      {C::copy_image,      "CopyImage",     "Copy",         "clEnqueueCopyImage",         image,  A::copy,    image,  image},
      {C::image_to_buffer, "ImageToBuffer", "ToBuffer",     "clEnqueueCopyImageToBuffer", image,  A::copy,    image,  buffer},
      {C::buffer_to_image, "BufferToImage", "FromBuffer",   "clEnqueueCopyBufferToImage", image,  A::copy,    buffer, image},
      {C::map_image,       "MapImage",      "Map",          "clEnqueueMapImage",          image,  A::map,     image,  host},
      {C::unmap_image,     "UnmapImage",    "Map",          "clEnqueueUnmapMemObject",    image,  A::unmap,   host,   image,  invalidating},
      {C::image_kernel,    "ImageKernel",   "Kernel",       "clEnqueueNDRangeKernel",     image,  A::kernel,  image,  image},

      {C::svm_map,         "SvmMap",        "Host",         "clEnqueueSVMMap",            svm,    A::map,     svm,    host},
      {C::svm_unmap,       "SvmUnmap",      "Host",         "clEnqueueSVMUnmap",          svm,    A::unmap,   host,   svm},
      {C::svm_read,        "SvmToHost",     "CopyToHost",   "clEnqueueSVMMemcpy",         svm,    A::read,    svm,    host},
      {C::svm_write,       "SvmFromHost",   "CopyFromHost", "clEnqueueSVMMemcpy",         svm,    A::write,   host,   svm},
      {C::svm_copy,        "SvmCopy",       "Copy",         "clEnqueueSVMMemcpy",         svm,    A::copy,    svm,    svm},
      {C::svm_fill,        "SvmFill",       "Fill",         "clEnqueueSVMMemFill",        svm,    A::fill,    none,   svm},
      {C::svm_kernel,      "SvmKernel",     "Kernel",       "clEnqueueNDRangeKernel",     svm,    A::kernel,  svm,    svm},
  });
  // clang-format on
}();

constexpr const auto& rows_of(Command) { return kCommands; }

/// The plainest command that does this to a kind of object.
constexpr Command command_for(Storage object, Action action) {
  for (const CommandInfo& row : kCommands) {
    if (row.object == object && row.action == action) return row.value;
  }
  throw std::logic_error("the table has no such command");
}

}  // namespace clgate::model
