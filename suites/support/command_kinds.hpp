#pragma once

// One command of each kind, for checks that care about its side effects and not about its data.

#include <vector>

#include "check/check.hpp"

namespace clgate::suites {

enum class CommandKind {
  read,
  write,
  read_rect,
  write_rect,
  map,
  unmap,
  copy,
  copy_rect,
  fill,
  kernel,
  migrate,
  read_image,
  write_image,
  map_image,
  copy_image,
  fill_image,
  image_to_buffer,
  buffer_to_image
};
constexpr auto names_of(CommandKind) {
  return std::array{"Read",       "Write",    "ReadRect",  "WriteRect", "Map",           "Unmap",
                    "Copy",       "CopyRect", "Fill",      "Kernel",    "Migrate",       "ReadImage",
                    "WriteImage", "MapImage", "CopyImage", "FillImage", "ImageToBuffer", "BufferToImage"};
}

/// Whether the call has a blocking form.
bool can_block(CommandKind kind);

/// A command with memory objects of its own, which it can be enqueued on any number of times.
class SampleCommand {
 public:
  /// `size` is a multiple of 4 KiB. Skips the check if the device cannot do this kind.
  SampleCommand(CommandKind kind, Placement placement, std::size_t size, cl::CommandQueue on);
  SampleCommand(const SampleCommand&) = delete;
  SampleCommand& operator=(const SampleCommand&) = delete;
  ~SampleCommand();

  /// A map is followed by its unmap, and an unmap preceded by its map. The event is that of the kind itself.
  void enqueue(cl_bool blocking, cl::Event* event);

  std::vector<cl::Memory> objects() const;

 private:
  void enqueue_on_image(cl_bool blocking, cl::Event* event);

  CommandKind kind_;
  cl::CommandQueue queue_;
  std::vector<std::byte> host_;
  std::array<Buffer, 2> buffers_;
  std::vector<cl::Image2D> images_;
};

}  // namespace clgate::suites
