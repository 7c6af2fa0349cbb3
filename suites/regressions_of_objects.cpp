// Driver bugs with images, SVM and USM, each as its fewest steps. They are the probes of those bugs.

#include <future>
#include <latch>
#include <thread>

#include "memory/command_buffer.hpp"
#include "memory/image.hpp"
#include "memory/leaks.hpp"
#include "memory/sample_command.hpp"
#include "memory/shared_memory.hpp"
#include "memory/suite.hpp"
#include "os/pages.hpp"

namespace clgate::suites {
namespace {

constexpr ImageShape kRow{"", ObjectKind::image_1d_buffer, {64, 1, 1}};

enum class Pitched { creation, write, read };
constexpr auto names_of(Pitched) { return std::array{"Creation", "Write", "Read"}; }

CLGATE_CONTRACT(Regression, ArrayOfRowsTakesSlicePitch, "On the host, the images of a 1D array lie a slice pitch apart",
                combine(every<Pitched>()), .rule = rules::kImageTransfers) {
  const auto [call] = GetParam();
  const ImageShape shape{"", ObjectKind::image_1d_array, {16, 1, 3}};
  const Layout pitches{.row_pitch = 64, .slice_pitch = 192};
  Image image(shape, kRgba8, {.unused = call != Pitched::read});
  if (call == Pitched::read) {
    HostBlock host(pitches.extent(image.in_bytes(image.shape)));
    enqueue(Command::read_image, {image.at({}), {nullptr, host.lend_to(queue()), pitches}, image.shape},
            {.blocking = CL_TRUE});
    return assert_that(named("wrong pitch", "a read did not put the images a slice pitch apart",
                             holds(host.bytes(), HostBlock(image, image.whole(), {}, pitches).bytes())));
  }
  image.expect(image.whole(), next_pattern());
  HostBlock host(image, image.whole(), {}, pitches);

  if (call == Pitched::write) {
    enqueue(Command::write_image, {{nullptr, host.lend_to(queue()), pitches}, image.at({}), image.shape});
  } else {
    image.cl::Memory::operator=(
        cl::Memory(create_image(shape, kRgba8, CL_MEM_COPY_HOST_PTR, host.bytes().data(), pitches), false));
  }

  assert_that(named("wrong pitch", "the images were not taken from a slice pitch apart", is_intact(image)));
}

CLGATE_CONTRACT(Regression, BufferImageTakesCommand,
                "A command works on a 1D image over a buffer that nothing has used",
                combine(std::array{Command::fill_image, Command::copy_image, Command::image_to_buffer,
                                   Command::image_kernel}),
                .rule = rules::kImageTransfers) {
  const auto [command] = GetParam();
  const auto image = make_image(kRow, kRgba8, {.unused = true});
  const bool reads = command == Command::image_to_buffer;

  write_by(reads ? Command::write_image : command, *image, image->whole(), Sync::finish);

  assert_that(is_intact(*image, reads ? command : Command::read_image));
}

CLGATE_CONTRACT(Regression, BufferImageIsDestroyed,
                "A 1D image over a buffer, and then the buffer, are destroyed after their release", combine(),
                .rule = rules::kReleasing) {
  Destructors destructors;
  {
    const Buffer buffer(Placement::copy_host, Image::size_under(kRow, kRgba8));
    const Image image(buffer, kRow, kRgba8);
    destructors.watch(buffer);
    destructors.watch(image);
  }

  assert_that(all_destroyed(destructors));
}

CLGATE_CONTRACT(Regression, BufferImageOutlivesItsRelease,
                "A 1D image over a buffer is not destroyed while a command on it waits", combine(),
                .rule = rules::kReleasing) {
  const Buffer buffer(Placement::copy_host, Image::size_under(kRow, kRgba8));
  HostBlock host(buffer.size);
  Destructors destructors;
  UserEventBlock block;
  {
    const Image image(buffer, kRow, kRgba8);
    destructors.watch(image);
    enqueue(Command::read_image, {image.at({}), {nullptr, host.lend_to(queue())}, image.shape}, {.wait = block.list()});
  }

  std::this_thread::sleep_for(std::chrono::milliseconds(50));  // a driver may call back from a thread of its own

  const Assertion lasted = none_destroyed(destructors, 1);
  if (!block.is_open()) assert_before_commands_run(lasted);
  block.open();
}

CLGATE_CONTRACT(Regression, ImageLiesOverSubBuffer, "A 1D image can be made over a sub-buffer", combine(),
                .rule = rules::kCreatingImages) {
  const Buffer parent(Placement::copy_host, 8_KiB);
  const Buffer part = parent.sub_buffer({4_KiB, 4_KiB});

  const Image image(part, kRow, kRgba8);

  assert_that(is_intact(image));
}

CLGATE_CONTRACT(Regression, ImageOutlivesParentOfItsSubBuffer,
                "An image over a sub-buffer of user memory can be read again after the release of the parent",
                combine(), .rule = rules::kReleasing) {
  Buffer parent(Placement::use_host, 8_KiB);
  const Buffer part = parent.sub_buffer({4_KiB, 4_KiB});
  const Image image(part, kRow, kRgba8);
  for (const Object* object : std::array<const Object*, 3>{&image, &part, &parent}) assert_that(is_intact(*object));

  parent.cl::Buffer::operator=(cl::Buffer());

  assert_that(is_intact(image));
}

CLGATE_CONTRACT(Regression, ImageCopyTakesSubBuffer, "A copy works between an image and a sub-buffer",
                combine(std::array{Command::buffer_to_image, Command::image_to_buffer}),
                .rule = rules::kImageTransfers) {
  const auto [command] = GetParam();
  const Image image({"", ObjectKind::image_2d, {16, 4, 1}}, kRgba8);
  const Buffer parent(Placement::copy_host, 8_KiB);
  const Buffer part = parent.sub_buffer({4_KiB, image.size});
  const auto [source, target] = command == Command::image_to_buffer
                                    ? std::pair<const Object*, const Object*>(&image, &part)
                                    : std::pair<const Object*, const Object*>(&part, &image);
  std::ranges::copy(source->expected(), target->expected().begin());

  enqueue(command, {source->at({}), target->at({}), image.shape});

  assert_that(is_intact(image));
  assert_that(is_intact(parent));
}

// The buffer has room for a driver that takes the offset for pixels, so that its bug damages nothing.
CLGATE_CONTRACT(Regression, ImageCopyTakesOffsetInBytes,
                "A copy from an image begins at the byte that its offset names", combine(),
                .rule = rules::kImageTransfers) {
  const Image image({"", ObjectKind::image_2d, {16, 4, 1}}, kRgba8);
  const Buffer buffer(Placement::copy_host, 8 * image.size);
  std::ranges::copy(image.expected(), buffer.expected({image.size, image.size}).begin());

  enqueue(Command::image_to_buffer, {image.at({}), buffer.at({image.size, 0, 0}), image.shape});

  assert_that(is_intact(buffer));
}

// A driver is likely to keep a copy of memory that is not aligned, and of an image whose rows are short.
CLGATE_CONTRACT(Regression, WriteMapFollowsReadMap,
                "What the host writes through a map arrives, if the unmap of a read map was pending before it",
                combine(std::array{ObjectKind::buffer, ObjectKind::image_2d}), .rule = rules::kMapping) {
  // It outlives the buffer, which the driver may destroy late.
  static const os::Pages pages(4_KiB);
  const std::shared_ptr<Object> object =
      std::get<0>(GetParam()) == ObjectKind::buffer
          ? std::shared_ptr<Object>(std::make_shared<Buffer>(Placement::use_host, 128,
                                                             BufferOptions{.host = pages.bytes().subspan(128, 128)}))
          : make_image({"", ObjectKind::image_2d, {37, 3, 1}}, kRgba8, {.placement = Placement::use_host});
  const Region first_row{{}, {object->shape[0], 1, 1}};
  object->expect(first_row, next_pattern());
  Mapping reading(*object, MapMode::read, first_row);
  UserEventBlock block;
  reading.unmap({.wait = block.list()});
  Mapping writing(*object, MapMode::write, first_row, {.blocking = CL_FALSE});
  block.open();
  queue().finish();

  object->copy_expected(first_row, writing.bytes());
  writing.unmap();

  assert_that(is_intact(*object));
}

void assert_recorded_copy_shows(const Reader& copy, const Object& object) {
  Read read(copy, object, object.whole());
  CommandBuffer commands;

  read.enqueue({.recording = &commands});
  commands.finalize();
  commands.run();

  assert_that(read.is_right());
}

CLGATE_CONTRACT(Regression, RecordedCopyTakesBufferImage,
                "A command buffer can hold a copy of a 1D image over a buffer",
                combine(Readers{Command::copy_image, Command::image_to_buffer}), .rule = rules::kCommandBuffers) {
  assert_recorded_copy_shows(std::get<0>(GetParam()), *make_image(kRow, kRgba8));
}

CLGATE_CONTRACT(Regression, RecordedCopyTakesSystemSvm, "A command buffer can hold a copy of system SVM", combine(),
                .rule = rules::kCommandBuffers) {
  assert_recorded_copy_shows(Command::svm_copy, *make_object(ObjectKind::svm_system, 4_KiB));
}

CLGATE_CONTRACT(Regression, ArrayOfRowsTakesBufferCopy, "A copy works between a buffer and a later image of a 1D array",
                combine(std::array{Command::buffer_to_image, Command::image_to_buffer}),
                .rule = rules::kImageTransfers) {
  const auto [command] = GetParam();
  const Image image({"", ObjectKind::image_1d_array, {16, 1, 3}}, kRgba8);
  const Region second{{0, 0, 1}, {16, 1, 1}};

  if (command == Command::buffer_to_image) write_by(command, image, second, Sync::finish);

  assert_that(
      shows(image, command == Command::image_to_buffer ? command : Command::read_image, second, Sync::blocking));
}

CLGATE_CONTRACT(Regression, SvmUnmapGivesEvent, "The unmap after a blocking map of SVM can give an event", combine(),
                .rule = rules::kSvm) {
  const auto memory = make_object(ObjectKind::svm_coarse, 4_KiB);

  Write(Command::svm_unmap, *memory, memory->whole()).submit(Sync::event);

  assert_that(is_intact(*memory));
}

CLGATE_CONTRACT(Regression, BufferReplacesPointerArgument, "A kernel's argument can be SVM and then a buffer",
                combine(), .rule = rules::kArguments) {
  const SharedMemory memory(ObjectKind::svm_coarse, 4_KiB);
  const Buffer buffer(Placement::device, memory.size);
  const Pattern written = next_pattern();
  Launch launch = memory.pattern_kernel(memory.whole(), written);
  launch.enqueue();

  launch.kernel.setArg(0, buffer);
  launch.enqueue();

  assert_that(holds(read_back(buffer), written));
}

CLGATE_CONTRACT(Regression, UnmapFollowsRead,
                "Once the unmap of a read map is complete, so is a read ahead of it in an in-order queue",
                combine(std::array{ObjectKind::image_2d, ObjectKind::svm_coarse}), .rule = rules::kInOrder) {
  const auto [kind] = GetParam();
  for (int round = 0; round < 40; ++round) {
    const auto object =
        make_object(kind, 4_KiB, kind == ObjectKind::image_2d ? Placement::use_host : Placement::device);
    Read read(command_for(kind, Action::read), *object, object->whole());
    Mapping view(*object, MapMode::read);
    read.enqueue({});
    cl::Event unmapped;
    view.unmap({.event = &unmapped});

    unmapped.wait();

    const Assertion has_arrived = read.is_right();
    queue().finish();
    assert_that(read.is_right());
    if (!has_arrived) fail("completed early", "the unmap was complete before the read had delivered its data");
  }
}

std::vector<Cell> leaking_cells() {
  return cells_where([](const CommandInfo& row, ObjectKind kind) {
    const bool has_leaked = row.action == Action::fill || row.action == Action::map || row.action >= Action::migrate;
    return has_leaked && (kind == ObjectKind::svm_coarse || kind == ObjectKind::usm_shared);
  });
}

/// For rounds that each take new memory, of which thousands take many seconds on a GPU.
constexpr std::int64_t kFewLeakRounds = 256;

CLGATE_CONTRACT(Regression, PointerCommandLeavesNothing, "A command on SVM or USM leaves nothing on the heap",
                combine(leaking_cells())) {
  const Cell& cell = std::get<Cell>(GetParam());
  const SharedMemory keeps_pool_of_driver(cell.kind, 4_KiB);  // else each round may take and return a whole block
  std::optional<SampleCommand> command;

  assert_heap_levels_off(
      [&](Destructors&) {
        // Only the first migration of an allocation has anything to move.
        if (!command || cell.what == Command::svm_migrate) command.emplace(cell, 4_KiB);
        run_in_every_form(*command, cell);
      },
      cell.what == Command::svm_migrate ? kFewLeakRounds : kLeakRounds);
}

CLGATE_CONTRACT(Regression, MappedSubBufferLeavesNothing,
                "A sub-buffer that is made, mapped for writing and released leaves nothing on the heap", combine()) {
  const auto map_new_sub_buffer = [](Destructors& destructors) {
    const Buffer parent(Placement::device, 8_KiB, kUnused);
    destructors.watch(parent);
    Mapping(parent.sub_buffer({4_KiB, 4_KiB}), MapMode::invalidate).unmap();
    queue().finish();
  };

  assert_heap_levels_off(map_new_sub_buffer, kFewLeakRounds);
}

CLGATE_CONTRACT(Regression, UsmLeavesNothing, "USM that is allocated, written and freed leaves nothing on the heap",
                combine()) {
  assert_heap_levels_off([](Destructors&) { make_object(ObjectKind::usm_device, 4_KiB); });
}

CLGATE_CONTRACT(Regression, AllocationMeetsFree, "SVM or USM can be allocated while another thread frees some",
                combine(allocated_kinds()), .rule = rules::kThreads) {
  const auto allocate_and_free = [kind = std::get<0>(GetParam())] { SharedMemory(kind, 4_KiB).declare_idle(); };
  allocate_and_free();  // a failure here has another cause
  std::latch start(4);
  std::array<std::future<void>, 4> threads;

  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      start.arrive_and_wait();
      for (int round = 0; round < 100; ++round) allocate_and_free();
    });
  }

  for (const auto& thread : threads) thread.wait();
  for (auto& thread : threads) thread.get();
}

CLGATE_CONTRACT(Regression, UsmMigratesTwice, "Shared USM that was migrated to the host can be migrated there again",
                combine(), .rule = rules::kUsm) {
  const auto memory = make_object(ObjectKind::usm_shared, 4_KiB);
  const Operands to_host{.target = memory->at({}), .size = memory->shape, .flags = flags_of(Migration::to_host)};

  for (int round = 0; round < 2; ++round) enqueue(Command::usm_migrate, to_host);

  assert_that(is_intact(*memory));
}

CLGATE_CONTRACT(Regression, SystemFillCopiesItsPattern, "The pattern of a fill of system SVM may be reused on return",
                combine(), .rule = rules::kSvm) {
  SampleCommand fill({ObjectKind::svm_system, Command::svm_fill}, 4_KiB);

  if (is_used_late([&](const Call& call) { fill.issue(call); }, Argument::pattern))
    fail("used after the call", "the driver used the caller's pattern after the call had returned",
         device::claim_page_untouched());
}

CLGATE_CONTRACT(Regression, LongBufferImageIsCopied,
                "A 1D image over a buffer can be copied beyond the width of other images", combine(),
                .rule = rules::kImageTransfers) {
  const auto image = make_object(ObjectKind::image_1d_buffer, 128_KiB);

  assert_that(is_intact(*image, Command::copy_image));
}

CLGATE_CONTRACT(Regression, ImageFillDoesNotBlock,
                "The call that fills a 3D image returns while its wait list has not fired", combine(),
                .rule = rules::kFillingImages) {
  SampleCommand fill({ObjectKind::image_3d, Command::fill_image}, 4_KiB);
  fill.enqueue(CL_FALSE, nullptr);  // the first may build a kernel
  drain(queue());
  UserEventBlock block(std::chrono::seconds(1));

  fill.issue({.wait = block.list()});

  if (block.is_open()) fail("blocked", "the call returned only when a user event in its wait list was set");
}

}  // namespace
}  // namespace clgate::suites
