// Memory that is named by an address: SVM of each grain, and Intel's unified shared memory (USM) of each kind.

#include "memory/shared_memory.hpp"

#include "memory/memory_use.hpp"
#include "memory/query.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

using namespace std::chrono_literals;

constexpr const char* kEitherRule = "Shared Virtual Memory, or cl_intel_unified_shared_memory";

/// A kind, by its word in the ids of its own suite.
struct Grain {
  std::size_t rank() const { return rank_of(kind); }

  const char* name;
  ObjectKind kind;
};
constexpr std::array kGrains{Grain{"Coarse", ObjectKind::svm_coarse}, Grain{"Fine", ObjectKind::svm_fine},
                             Grain{"System", ObjectKind::svm_system}};
constexpr std::array kAllocatedGrains{kGrains[0], kGrains[1]};
constexpr std::array kUsmKinds{Grain{"Device", ObjectKind::usm_device}, Grain{"Host", ObjectKind::usm_host},
                               Grain{"Shared", ObjectKind::usm_shared}};

/// The host looks for itself wherever it may.
Reader plain_reader(ObjectKind kind) {
  return command_for(storage_of(kind), kind == ObjectKind::usm_device ? Action::read : Action::map);
}

auto route_cases(const auto& grains) {
  const Storage storage = storage_of(grains.front().kind);
  return combine(grains, Writer::all(storage), Reader::all(storage), kBlockingOrEvent, std::array{12_KiB, 1_MiB})
      .where([](Grain grain, const Writer& writer, const Reader& reader, auto...) {
        return takes(grain.kind, writer.command) && takes(grain.kind, reader.command);
      })
      .profiles([](Grain grain, const Writer& writer, const Reader& reader, Sync sync, std::size_t size) {
        const bool all_pairs = is_usual(grain.kind) && size == 12_KiB;
        if (!is_usual(grain.kind) && size > 12_KiB) return Profile::deep;
        return std::max(one_in(2, writer, reader.rank() / 2, sync), one_in(all_pairs ? 1 : 4, writer, reader));
      });
}

void reader_sees_writer(Grain grain, const Writer& writer, const Reader& reader, Sync sync, std::size_t size) {
  const SharedMemory memory(grain.kind, size);
  for (const Range range : {Range{0, size}, Range{1021, size / 2 + 3}, Range{4_KiB, 4_KiB}, Range{size - 3, 3}}) {
    const HostPlace place{.misalignment = range.size % 4};

    write_by(writer, memory, range, sync, place);

    assert_that(shows(memory, reader, range, sync, place), describe(range));
    assert_that(is_intact(memory, plain_reader(memory.kind), range), describe(range));
  }
}

CLGATE_CONTRACT(Svm, ReaderSeesWriter, "What any command writes to shared memory, any other reads, and no more changes",
                route_cases(kGrains), .rule = rules::kSvm) {
  std::apply(reader_sees_writer, GetParam());
}

CLGATE_CONTRACT(Usm, ReaderSeesWriter, "What any command writes to USM, any other reads, and no more changes",
                route_cases(kUsmKinds), .rule = rules::kUsm) {
  std::apply(reader_sees_writer, GetParam());
}

auto fill_cases(const auto& grains) {
  return combine(grains, numbered("Pattern", {1, 2, 4, 8, 16, 32, 64, 128})).profiles([](Grain grain, const Numbered&) {
    return is_usual(grain.kind) ? Profile::standard : Profile::deep;
  });
}

void fill_repeats_pattern(Grain grain, const Numbered& width) {
  const SharedMemory memory(grain.kind, 8_KiB);
  write_by(grain.kind == ObjectKind::usm_device ? Command::usm_write : command_for(memory.storage(), Action::unmap),
           memory, memory.whole());
  const Range range{3 * width.value, 37 * width.value};
  std::vector<std::byte> unit(width.value);
  next_pattern().write(unit);

  Write(memory, range, unit).submit(Sync::blocking);

  assert_that(is_intact(memory, plain_reader(memory.kind), range));
}

CLGATE_CONTRACT(Svm, FillRepeatsPattern, "A fill of shared memory repeats a pattern of any size", fill_cases(kGrains),
                .rule = rules::kSvm) {
  std::apply(fill_repeats_pattern, GetParam());
}

CLGATE_CONTRACT(Usm, FillRepeatsPattern, "A fill of USM repeats a pattern of any size", fill_cases(kUsmKinds),
                .rule = rules::kUsm) {
  std::apply(fill_repeats_pattern, GetParam());
}

SharedMemory written_memory(ObjectKind kind, std::size_t size) {
  SharedMemory memory(kind, size);
  write_by(command_for(memory.storage(), Action::write), memory, memory.whole());
  return memory;
}

std::vector<ObjectKind> pointer_kinds() { return kinds_in({Storage::svm, Storage::usm}); }

CLGATE_CONTRACT(SharedMemory, CopyCrossesKinds, "A copy works between any two grains of SVM, and any two kinds of USM",
                combine(pointer_kinds(), pointer_kinds()).where([](ObjectKind from, ObjectKind to) {
                  return from != to && storage_of(from) == storage_of(to);
                }),
                .rule = kEitherRule) {
  const auto [from, to] = GetParam();
  const SharedMemory source = written_memory(from, 12_KiB);
  const SharedMemory target = written_memory(to, source.size);
  const Range range{1021, 6147};
  source.copy_expected({7, range.size}, target.expected(range));

  enqueue(command_for(to, Action::copy), {source.at({7}), target.at({range.offset}), {range.size, 1, 1}});

  assert_that(is_intact(target, plain_reader(to), range));
}

CLGATE_CONTRACT(SharedMemory, AllocationIsAligned,
                "An allocation has the alignment asked for, or that of the largest type",
                combine(allocated_kinds(), numbered("Alignment", {0, 16, 64})), .rule = kEitherRule) {
  const auto [kind, asked] = GetParam();
  const std::size_t largest_type = std::min(sizeof(cl_long16), session().capabilities().sub_buffer_alignment);
  const std::size_t alignment = asked.value == 0 ? largest_type : asked.value;
  std::vector<SharedMemory> held;
  for (const std::size_t size : {1, 24, 72, 1000, 4097, 1, 24}) {
    const SharedMemory& memory = held.emplace_back(kind, size, static_cast<cl_uint>(asked.value));

    if (reinterpret_cast<std::uintptr_t>(memory.data()) % alignment != 0)
      fail("misaligned", fmt::format("an allocation of {} bytes is not aligned to {}", size, alignment),
           device::claim_aligned(memory.data(), alignment));
  }
}

CLGATE_CONTRACT(SharedMemory, KernelTakesInnerPointer, "A kernel's argument may point into the middle of an allocation",
                combine(pointer_kinds()), .rule = rules::kArguments) {
  const SharedMemory memory = written_memory(std::get<0>(GetParam()), 16_KiB);
  const Range range{4_KiB + 256, 5000};
  const SharedMemory part = memory.inner(range);

  write_by(command_for(memory.kind, Action::kernel), part, part.whole());

  assert_that(is_intact(memory, plain_reader(memory.kind), range));
  assert_that(is_intact(part, command_for(memory.kind, Action::kernel)));
}

CLGATE_CONTRACT(SharedMemory, KernelFollowsStoredPointer,
                "A kernel reaches an allocation through a pointer in memory, once that is declared",
                combine(pointer_kinds()), .rule = rules::kArguments) {
  const SharedMemory memory = written_memory(std::get<0>(GetParam()), 12_KiB);
  require(session().capabilities().version >= 200, "clSetKernelExecInfo needs OpenCL 2.0");
  const bool is_usm = memory.storage() == Storage::usm;

  assert_that(kernel_swaps_through(memory, reinterpret_cast<std::uintptr_t>(memory.data()),
                                   memory.kind == ObjectKind::svm_system ? 0
                                   : is_usm                              ? CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL
                                                                         : CL_KERNEL_EXEC_INFO_SVM_PTRS));

  assert_that(is_intact(memory));
}

enum class BadUse { overlapping_copy, misaligned_fill, fill_pattern_of_3, empty_allocation };
constexpr auto names_of(BadUse) {
  return std::array{"OverlappingCopy", "MisalignedFill", "FillPatternOf3", "EmptyAllocation"};
}

CLGATE_CONTRACT(SharedMemory, InvalidCallIsRefused, "A call on SVM or USM that the specification forbids is refused",
                combine(std::array{ObjectKind::svm_coarse, ObjectKind::usm_device}, every<BadUse>()),
                .rule = kEitherRule) {
  const auto [kind, bad] = GetParam();
  const SharedMemory memory(kind, 4_KiB);
  if (bad == BadUse::empty_allocation) {
    if (kind == ObjectKind::usm_device) {
      return assert_that(
          fails_with({"an empty allocation", CL_INVALID_BUFFER_SIZE}, [&] { allocate_shared(memory.kind, 0); }));
    }
    if (allocate_shared(kind, 0) != nullptr)
      fail("not refused", "clSVMAlloc of 0 bytes did not return null", device::claim_allocation("clSVMAlloc", false));
    return;
  }
  const bool is_copy = bad == BadUse::overlapping_copy;
  const std::array<std::byte, 16> unit{};
  const Operands operands{memory.at({0}),
                          memory.at({bad == BadUse::misaligned_fill ? 4U : 384U}),
                          {768, 1, 1},
                          std::span(unit).first(bad == BadUse::fill_pattern_of_3 ? 3 : unit.size())};
  const Invalid invalid = is_copy ? Invalid{"an overlapping copy of shared memory", CL_MEM_COPY_OVERLAP}
                                  : Invalid{"a fill of shared memory that does not suit its pattern", CL_INVALID_VALUE};
  cl::Event never_made;

  assert_that(is_refused_unrun(invalid, [&](Call held) {
    held.event = &never_made;
    enqueue(command_for(memory.kind, is_copy ? Action::copy : Action::fill), operands, held);
  }));
}

CLGATE_CONTRACT(Svm, BufferSharesMemory, "A USE_HOST_PTR buffer over SVM has the same bytes, and says that it uses SVM",
                combine(kAllocatedGrains), .rule = rules::kCreating) {
  const SharedMemory memory = written_memory(std::get<0>(GetParam()).kind, 16_KiB);
  const Range range{0, 8_KiB};
  const cl::Buffer buffer(session().context(), CL_MEM_USE_HOST_PTR, range.size, memory.data());
  assert_that(answers(buffer, CLGATE_QUERY(CL_MEM_USES_SVM_POINTER, cl_bool), CL_TRUE));
  const Pattern by_buffer = next_pattern();
  by_buffer.write(memory.expected(range));

  pattern_writer(buffer, {0, range.size}, by_buffer).enqueue();

  assert_that(is_intact(memory, Command::svm_kernel, range), "through the pointer");
  write_by(Command::svm_kernel, memory, memory.whole());
  HostBlock seen(range.size);
  queue().enqueueReadBuffer(buffer, CL_TRUE, 0, range.size, seen.lend_to(queue()));
  assert_that(holds(seen.bytes(), memory.expected(range)), "through the buffer");
}

/// What the callback of a queued free was given. It is static, since a faulty driver may call back after the check.
struct Freed {
  std::array<void*, 3> list{};  ///< the caller's array
  std::vector<void*> given;
  std::atomic<int> calls = 0;
};

CLGATE_CONTRACT(Svm, QueuedFreeGetsItsPointers,
                "The callback of a queued free runs once, in its turn, with the pointers that were given at the call",
                combine(kAllocatedGrains), .rule = rules::kSvm) {
  const ObjectKind kind = std::get<0>(GetParam()).kind;
  const std::array memories{written_memory(kind, 4_KiB), written_memory(kind, 8_KiB), written_memory(kind, 100)};
  static Freed freed;
  freed.calls = 0;
  std::ranges::transform(memories, freed.list.begin(), &SharedMemory::data);
  const std::vector<void*> pointers(freed.list.begin(), freed.list.end());
  const auto note = [](cl_command_queue, cl_uint count, void** given, void*) {
    freed.given.assign(given, given + count);
    ++freed.calls;
  };
  UserEventBlock block;
  queue().enqueueMarkerWithWaitList(block.list());

  const cl_int status = clEnqueueSVMFree(queue()(), 3, freed.list.data(), note, nullptr, 0, nullptr, nullptr);
  succeed("clEnqueueSVMFree", status);
  freed.list = {};
  let_commands_run(queue());

  if (freed.calls > 0 && !block.is_open()) fail("ran early", "the callback ran before the command ahead of it");
  block.open();
  if (!comes_true([] { return freed.calls > 0; }, 2)) fail("no callback", "the callback of the free did not run");
  queue().finish();
  if (freed.calls > 1) fail("called twice", fmt::format("the callback ran {} times", freed.calls.load()));
  if (freed.given != pointers) fail("other pointers", "the callback did not get the pointers of the call");
  for (const SharedMemory& memory : memories) assert_that(is_intact(memory), "only the callback may free them");
}

CLGATE_CONTRACT(Svm, QueuedFreeFollowsReader, "A queued free leaves the memory to the commands ahead of it",
                combine(kAllocatedGrains, Readers{Command::svm_read, Command::svm_copy, Command::svm_kernel}),
                .rule = rules::kSvm) {
  const auto [grain, reader] = GetParam();
  const SharedMemory memory = written_memory(grain.kind, 1_MiB);
  Read read(reader, memory, memory.whole());
  {
    const Drained before_bytes_are_seen;
    UserEventBlock block;
    read.enqueue({.wait = block.list()});

    enqueue(Command::svm_free, {.target = memory.at({})});
    memory.disown();

    // Memory that was freed too soon is likely to be given out again.
    const SharedMemory next(grain.kind, memory.size);
    if (next.data() == memory.data()) {
      next.disown();
      if (!block.is_open()) fail("freed early", "the memory was given out again while a command still needed it");
    }
    block.open();
  }

  assert_that(read.is_right());
}

CLGATE_CONTRACT(Usm, BlockingFreeWaits, "A blocking free returns only when the commands that use the memory are done",
                combine(kUsmKinds, Readers{Command::usm_read, Command::usm_kernel}), .rule = rules::kUsm) {
  const auto [grain, reader] = GetParam();
  const SharedMemory memory = written_memory(grain.kind, 12_KiB);
  Read read(reader, memory, memory.whole());
  UserEventBlock block(2s);
  read.enqueue({.wait = block.list()});
  queue().flush();

  // A GPU must never run the command on freed memory, so it is let go only once the free has clearly stayed to wait.
  block.open_in(job().device.type == model::DeviceType::cpu ? 5ms : 500ms);
  session().call("clMemBlockingFreeINTEL", session().context()(), memory.data());
  block.keep_shut();
  memory.disown();

  assert_before_commands_run(waited_for(block));
  queue().finish();
  assert_that(read.is_right());
}

}  // namespace
}  // namespace clgate::suites
