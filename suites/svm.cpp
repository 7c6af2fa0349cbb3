// Shared virtual memory of each grain that the device has: copies, fills, maps and kernels.

#include <algorithm>

#include "support/box.hpp"
#include "support/calls.hpp"
#include "support/host_block.hpp"
#include "support/subsets.hpp"
#include "support/tracked.hpp"

namespace clgate::suites {
namespace {

constexpr const char* kSvmRule = "Shared Virtual Memory";

enum class Grain { coarse, fine, system };
constexpr auto names_of(Grain) { return std::array{"Coarse", "Fine", "System"}; }

/// `host` is a map of coarse memory, and plain access to the rest. `copy` is between two allocations.
enum class SvmWriter { host, from_host, copy, fill, kernel };
constexpr auto names_of(SvmWriter) { return std::array{"Host", "CopyFromHost", "Copy", "Fill", "Kernel"}; }

enum class SvmReader { host, to_host, copy, kernel };
constexpr auto names_of(SvmReader) { return std::array{"Host", "CopyToHost", "Copy", "Kernel"}; }

void require_grain(Grain grain) {
  constexpr std::array<cl_device_svm_capabilities, 3> kBits{
      CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM};
  require((session().capabilities().svm & kBits.at(static_cast<std::size_t>(grain))) != 0,
          "the device has no shared virtual memory of this grain");
}

void enqueue_copy(void* target, const void* source, std::size_t size, Sync sync) {
  submit(sync, [&](const Call& call) {
    call.make("clEnqueueSVMMemcpy", clEnqueueSVMMemcpy, call.blocking, target, source, size);
  });
}

/// One allocation, freed once the queue is idle: clSVMFree does not wait.
class Shared {
 public:
  Shared(Grain grain, std::size_t size, cl_uint alignment = 0) : grain_(grain) {
    require_grain(grain);
    const cl_svm_mem_flags flags = CL_MEM_READ_WRITE | (grain == Grain::fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0);
    start_ = grain == Grain::system
                 ? system_.emplace(size).bytes().data()
                 : static_cast<std::byte*>(clSVMAlloc(session().context()(), flags, size, alignment));
    if (start_ == nullptr) fail("clSVMAlloc returned null", fmt::format("clSVMAlloc refused {} bytes", size));
  }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared() {
    drain(queue());
    if (!system_) clSVMFree(session().context()(), start_);
  }

  std::byte* at(std::size_t offset) const { return start_ + offset; }

  /// Lets the host use a range.
  void visit(Range range, cl_map_flags flags, Sync sync, const std::function<void(Bytes)>& use) const {
    void* const start = at(range.offset);
    if (grain_ == Grain::coarse) {
      submit(sync, [&](const Call& call) {
        call.make("clEnqueueSVMMap", clEnqueueSVMMap, call.blocking, flags, start, range.size);
      });
    } else {
      queue().finish();
    }
    use({at(range.offset), range.size});
    if (grain_ != Grain::coarse) return;
    submit(sync, [&](const Call& call) { call.make("clEnqueueSVMUnmap", clEnqueueSVMUnmap, start); });
  }

  void put(Range range, ConstBytes data, Sync sync) const {
    visit(range, CL_MAP_WRITE, sync, [&](Bytes bytes) { std::ranges::copy(data, bytes.begin()); });
  }

  std::vector<std::byte> get(Range range, Sync sync) const {
    std::vector<std::byte> data;
    visit(range, CL_MAP_READ, sync, [&](Bytes bytes) { data.assign(bytes.begin(), bytes.end()); });
    return data;
  }

  Grain grain() const { return grain_; }

 private:
  Grain grain_;
  std::optional<os::Pages> system_;
  std::byte* start_ = nullptr;
};

/// Runs a pattern kernel on the allocation, in place of the buffer that is its first argument.
void run_on(const Shared& memory, Launch launch, Sync sync) {
  launch.kernel.setArg(0, memory.at(0));
  submit(sync, [&](const Call& call) { launch.enqueue(queue(), nullptr, call.event); });
}

/// Repeats a new pattern of `width` bytes. `expected` is the range's.
void fill(const Shared& memory, Range range, std::size_t width, Bytes expected, Sync sync) {
  alignas(128) std::array<std::byte, 128> pattern{};
  next_pattern().write(pattern);
  tile(expected, ConstBytes(pattern).first(width));
  submit(sync, [&](const Call& call) {
    call.make("clEnqueueSVMMemFill", clEnqueueSVMMemFill, memory.at(range.offset), pattern.data(), width, range.size);
    pattern.fill(std::byte{0});
  });
}

void write(SvmWriter writer, const Shared& memory, Range range, Bytes expected, Sync sync) {
  const Pattern pattern = next_pattern();
  pattern.write(expected, range.offset);
  switch (writer) {
    case SvmWriter::host: return memory.put(range, expected, sync);
    case SvmWriter::from_host: {
      HostBlock source(expected, {.misalignment = range.size % 4});
      enqueue_copy(memory.at(range.offset), source.lend_to(queue()), range.size, sync);
      return source.reuse();
    }
    case SvmWriter::copy: {
      const Shared other(memory.grain(), range.size + 16);
      other.put({16, range.size}, expected, Sync::blocking);
      return enqueue_copy(memory.at(range.offset), other.at(16), range.size, sync);
    }
    case SvmWriter::fill: return fill(memory, range, (range.offset | range.size) % 4 == 0 ? 4 : 1, expected, sync);
    case SvmWriter::kernel: return run_on(memory, pattern_writer(session(), {}, range, pattern), sync);
  }
}

std::vector<std::byte> read(SvmReader reader, const Shared& memory, Range range, Sync sync) {
  if (reader == SvmReader::host) return memory.get(range, sync);
  if (reader == SvmReader::to_host) {
    HostBlock target(range.size, {.misalignment = range.size % 4});
    enqueue_copy(target.lend_to(queue()), memory.at(range.offset), range.size, sync);
    std::vector<std::byte> data(target.bytes().begin(), target.bytes().end());
    insist(target.guards_hold(), "a copy to the host");
    return data;
  }
  if (reader == SvmReader::copy) {
    const Shared other(memory.grain(), range.size + 16);
    enqueue_copy(other.at(16), memory.at(range.offset), range.size, sync);
    return other.get({16, range.size}, Sync::blocking);
  }
  const Buffer copy = make_buffer(Placement::device, range.end());
  run_on(memory, range_copier(session(), {}, copy, range), sync);
  return read_back(copy, range);
}

CLGATE_CONTRACT(Svm, ReaderSeesWriter, "What any command writes to shared memory, any other reads, and no more changes",
                combine(every<Grain>(), every<SvmWriter>(), every<SvmReader>(), std::array{Sync::blocking, Sync::event},
                        std::array{12_KiB, 1_MiB})
                    .profiles([](Grain grain, SvmWriter writer, SvmReader reader, Sync sync, std::size_t size) {
                      const bool all_pairs = grain == Grain::coarse && size == 12_KiB;
                      if (grain != Grain::coarse && size > 12_KiB) return Profile::deep;
                      return std::max(one_in(2, writer, static_cast<int>(reader) / 2, sync),
                                      one_in(all_pairs ? 1 : 4, writer, reader));
                    }),
                .rule = kSvmRule) {
  const auto [grain, writer, reader, sync, size] = GetParam();
  const Shared memory(grain, size);
  std::vector<std::byte> all(size);
  const Range whole{0, size};
  for (const Range range : {whole, Range{1021, size / 2 + 3}, Range{4_KiB, 4_KiB}, Range{size - 3, 3}}) {
    const Bytes expected = Bytes(all).subspan(range.offset, range.size);

    write(writer, memory, range, expected, sync);

    ASSERT_TRUE(holds(read(reader, memory, range, sync), expected)) << describe(range);
    ASSERT_TRUE(holds(memory.get(whole, Sync::blocking), all, range)) << describe(range);
  }
}

CLGATE_CONTRACT(Svm, FillRepeatsPattern, "A fill of shared memory repeats a pattern of any size",
                combine(every<Grain>(), numbered("Pattern", {1, 2, 4, 8, 16, 32, 64, 128}))
                    .profiles([](Grain grain, const Numbered&) {
                      return grain == Grain::coarse ? Profile::standard : Profile::deep;
                    }),
                .rule = kSvmRule) {
  const auto [grain, width] = GetParam();
  std::vector<std::byte> all(8_KiB);
  const Shared memory(grain, all.size());
  write(SvmWriter::host, memory, {0, all.size()}, all, Sync::blocking);
  const Range range{3 * width.value, 37 * width.value};

  fill(memory, range, width.value, Bytes(all).subspan(range.offset, range.size), Sync::blocking);

  ASSERT_TRUE(holds(memory.get({0, all.size()}, Sync::blocking), all, range));
}

}  // namespace
}  // namespace clgate::suites
