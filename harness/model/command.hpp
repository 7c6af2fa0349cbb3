#pragma once

// The one table of commands. The checks take their writers, readers and samples from it, and the random sequences
// their calls. memory/enqueue.cpp makes the calls.

#include <array>
#include <string>

#include "model/memory.hpp"
#include "model/object_kind.hpp"

namespace clgate::model {

enum class Action { read, write, copy, fill, map, unmap, kernel, migrate, free };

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
  migrate_image,
  svm_map,
  svm_unmap,
  svm_read,
  svm_write,
  svm_copy,
  svm_fill,
  svm_kernel,
  svm_migrate,
  svm_free,
  usm_map,
  usm_unmap,
  usm_read,
  usm_write,
  usm_copy,
  usm_fill,
  usm_kernel,
  usm_migrate
};

struct CommandInfo {
  /// Whether the call has a blocking form.
  constexpr bool can_block() const {
    return action == Action::read || action == Action::write || action == Action::map ||
           (action == Action::copy && is_pointer(object));
  }

  /// Memory that needs no map is used by the host between two markers, which stand in for a map and its unmap.
  constexpr bool is_marker() const { return value == Command::usm_map || value == Command::usm_unmap; }

  Command value;
  const char* word;        ///< in an id
  const char* route_word;  ///< in an id that names the kind of object elsewhere, as a way to write or read it
  const char* function;
  std::uint32_t event_type;  ///< its cl_command_type
  Storage object;            ///< the kind of object whose checks take this command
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
      {C::read,            "Read",          "Read",         "clEnqueueReadBuffer",         0x11F3, buffer, A::read,    buffer, host},
      {C::write,           "Write",         "Write",        "clEnqueueWriteBuffer",        0x11F4, buffer, A::write,   host,   buffer},
      {C::read_rect,       "ReadRect",      "ReadRect",     "clEnqueueReadBufferRect",     0x1201, buffer, A::read,    buffer, host,   plain, true},
      {C::write_rect,      "WriteRect",     "WriteRect",    "clEnqueueWriteBufferRect",    0x1202, buffer, A::write,   host,   buffer, plain, true},
      {C::fill,            "Fill",          "Fill",         "clEnqueueFillBuffer",         0x1207, buffer, A::fill,    none,   buffer},
      {C::map,             "Map",           "Map",          "clEnqueueMapBuffer",          0x11FB, buffer, A::map,     buffer, host},
      {C::copy,            "Copy",          "Copy",         "clEnqueueCopyBuffer",         0x11F5, buffer, A::copy,    buffer, buffer},
      {C::copy_rect,       "CopyRect",      "CopyRect",     "clEnqueueCopyBufferRect",     0x1203, buffer, A::copy,    buffer, buffer, plain, true},
      {C::unmap,           "Unmap",         "Map",          "clEnqueueUnmapMemObject",     0x11FD, buffer, A::unmap,   host,   buffer, invalidating},
      {C::kernel,          "Kernel",        "Kernel",       "clEnqueueNDRangeKernel",      0x11F0, buffer, A::kernel,  buffer, buffer},
      {C::migrate,         "Migrate",       "",             "clEnqueueMigrateMemObjects",  0x1206, buffer, A::migrate, none,   none},

      {C::read_image,      "ReadImage",     "Read",         "clEnqueueReadImage",          0x11F6, image,  A::read,    image,  host,   padded},
      {C::write_image,     "WriteImage",    "Write",        "clEnqueueWriteImage",         0x11F7, image,  A::write,   host,   image,  padded},
      {C::fill_image,      "FillImage",     "Fill",         "clEnqueueFillImage",          0x1208, image,  A::fill,    none,   image},
      {C::copy_image,      "CopyImage",     "Copy",         "clEnqueueCopyImage",          0x11F8, image,  A::copy,    image,  image},
      {C::image_to_buffer, "ImageToBuffer", "ToBuffer",     "clEnqueueCopyImageToBuffer",  0x11F9, image,  A::copy,    image,  buffer},
      {C::buffer_to_image, "BufferToImage", "FromBuffer",   "clEnqueueCopyBufferToImage",  0x11FA, image,  A::copy,    buffer, image},
      {C::map_image,       "MapImage",      "Map",          "clEnqueueMapImage",           0x11FC, image,  A::map,     image,  host},
      {C::unmap_image,     "UnmapImage",    "Map",          "clEnqueueUnmapMemObject",     0x11FD, image,  A::unmap,   host,   image,  invalidating},
      {C::image_kernel,    "ImageKernel",   "Kernel",       "clEnqueueNDRangeKernel",      0x11F0, image,  A::kernel,  image,  image},
      {C::migrate_image,   "MigrateImage",  "",             "clEnqueueMigrateMemObjects",  0x1206, image,  A::migrate, none,   none},

      {C::svm_map,         "SvmMap",        "Host",         "clEnqueueSVMMap",             0x120C, svm,    A::map,     svm,    host},
      {C::svm_unmap,       "SvmUnmap",      "Host",         "clEnqueueSVMUnmap",           0x120D, svm,    A::unmap,   host,   svm},
      {C::svm_read,        "SvmToHost",     "CopyToHost",   "clEnqueueSVMMemcpy",          0x120A, svm,    A::read,    svm,    host},
      {C::svm_write,       "SvmFromHost",   "CopyFromHost", "clEnqueueSVMMemcpy",          0x120A, svm,    A::write,   host,   svm},
      {C::svm_copy,        "SvmCopy",       "Copy",         "clEnqueueSVMMemcpy",          0x120A, svm,    A::copy,    svm,    svm},
      {C::svm_fill,        "SvmFill",       "Fill",         "clEnqueueSVMMemFill",         0x120B, svm,    A::fill,    none,   svm},
      {C::svm_kernel,      "SvmKernel",     "Kernel",       "clEnqueueNDRangeKernel",      0x11F0, svm,    A::kernel,  svm,    svm},
      {C::svm_migrate,     "SvmMigrate",    "",             "clEnqueueSVMMigrateMem",      0x120E, svm,    A::migrate, none,   none},
      {C::svm_free,        "SvmFree",       "",             "clEnqueueSVMFree",            0x1209, svm,    A::free,    none,   none},

      {C::usm_map,         "UsmMap",        "Host",         "clEnqueueMarkerWithWaitList", 0x11FE, usm,    A::map,     usm,    host},
      {C::usm_unmap,       "UsmUnmap",      "Host",         "clEnqueueMarkerWithWaitList", 0x11FE, usm,    A::unmap,   host,   usm},
      {C::usm_read,        "UsmToHost",     "CopyToHost",   "clEnqueueMemcpyINTEL",        0x4205, usm,    A::read,    usm,    host},
      {C::usm_write,       "UsmFromHost",   "CopyFromHost", "clEnqueueMemcpyINTEL",        0x4205, usm,    A::write,   host,   usm},
      {C::usm_copy,        "UsmCopy",       "Copy",         "clEnqueueMemcpyINTEL",        0x4205, usm,    A::copy,    usm,    usm},
      {C::usm_fill,        "UsmFill",       "Fill",         "clEnqueueMemFillINTEL",       0x4204, usm,    A::fill,    none,   usm},
      {C::usm_kernel,      "UsmKernel",     "Kernel",       "clEnqueueNDRangeKernel",      0x11F0, usm,    A::kernel,  usm,    usm},
      {C::usm_migrate,     "UsmMigrate",    "",             "clEnqueueMigrateMemINTEL",    0x4206, usm,    A::migrate, none,   none},
  });
  // clang-format on
}();

constexpr const auto& rows_of(Command) { return kCommands; }

/// "Image2D_FillImage": a command on a kind of object, as results name it.
inline std::string cell_name(ObjectKind kind, Command command) {
  return std::string(row_of(kind).word) + '_' + row_of(command).word;
}

/// The plainest command that does this to a kind of object.
constexpr Command command_for(Storage object, Action action) {
  for (const CommandInfo& row : kCommands) {
    if (row.object == object && row.action == action) return row.value;
  }
  throw std::logic_error("the table has no such command");
}

/// The same for one kind, with markers in place of a map that it does not need.
constexpr Command command_for(ObjectKind kind, Action action) {
  const bool is_map = action == Action::map || action == Action::unmap;
  return command_for(is_map && !needs_map(kind) ? Storage::usm : storage_of(kind), action);
}

/// A migration of USM needs a flag, and which others than the host's it takes is the driver's choice.
constexpr bool takes(ObjectKind kind, Migration migration) {
  return storage_of(kind) != Storage::usm || migration == Migration::to_host;
}

/// Whether the command is valid on an object of this kind.
constexpr bool takes(ObjectKind kind, Command command) {
  const CommandInfo row = row_of(command);
  if (kind == ObjectKind::usm_device && row.is_marker()) return false;
  if (command == Command::usm_migrate) return kind == ObjectKind::usm_shared;
  // These two need memory from clSVMAlloc.
  if (kind == ObjectKind::svm_system && (row.action == Action::migrate || row.action == Action::free)) return false;
  return row.object == storage_of(kind);
}

}  // namespace clgate::model
