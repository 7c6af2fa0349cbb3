#include "memory/sample_command.hpp"

#include "memory/image.hpp"
#include "memory/mapping.hpp"

namespace clgate::memory {
namespace {

constexpr std::size_t kRowBytes = 1_KiB;

std::unique_ptr<Object> sample_object(Storage kind, Placement placement, std::size_t size) {
  if (kind == Storage::buffer) return std::make_unique<Buffer>(placement, size, kUnused);
  const ImageShape shape{"", CL_MEM_OBJECT_IMAGE2D, {kRowBytes / kRgba8.size(), size / kRowBytes, 1}};
  return std::make_unique<Image>(shape, kRgba8, Placement::device, true);
}

}  // namespace

std::vector<Command> sampled_commands() {
  std::vector<Command> commands = every<Command>();
  std::erase_if(commands, [](Command command) {
    const bool can_make = row_of(command).object == Storage::buffer || row_of(command).object == Storage::image;
    return !can_make || command == Command::unmap_image || command == Command::image_kernel;
  });
  return commands;
}

SampleCommand::SampleCommand(Command command, Placement placement, std::size_t size, cl::CommandQueue on)
    : info_(row_of(command)), queue_(std::move(on)), host_(size, std::byte{1}) {
  for (const Storage kind : {Storage::buffer, info_.object}) {
    while (pairs_[kind].size() < 2)
      handles_.push_back(pairs_[kind].emplace_back(sample_object(kind, placement, size))->at({}).object);
  }
}

SampleCommand::~SampleCommand() { clFinish(queue_()); }

Operand SampleCommand::end_in(Storage storage, std::size_t which) {
  Operand end = pairs_.contains(storage) ? pairs_[storage][which]->at({}) : Operand{.pointer = host_.data()};
  if (info_.rectangular) end.at = {.row_pitch = kRowBytes, .slice_pitch = host_.size()};
  return end;
}

void SampleCommand::enqueue(cl_bool blocking, cl::Event* event) {
  const Object& object = *pairs_[info_.object].front();
  const Call call{queue_, blocking, nullptr, event};
  if (info_.action == Action::unmap) return Mapping(object, MapMode::write, {}, {queue_, CL_TRUE}).unmap(call);
  if (info_.action == Action::map) {
    Mapping view(object, MapMode::read, {}, call);
    queue_.finish();  // the pointer is of no use, even to an unmap, until the map is complete
    return view.unmap();
  }
  const std::vector<std::byte> fill = object.fill_pattern(std::array<std::byte, 4>{std::byte{1}});
  Operands operands{.source = end_in(info_.source, info_.source == info_.target ? 1 : 0),
                    .target = end_in(info_.target, 0),
                    .size = info_.rectangular ? Triple{kRowBytes, object.size / kRowBytes, 1} : object.shape,
                    .pattern = fill,
                    .migrated = handles_};
  if (info_.action == Action::kernel)
    operands.launch = page_marker(cl::Buffer(operands.target.object, true), object.size);
  memory::enqueue(info_.value, operands, call);
}

}  // namespace clgate::memory
