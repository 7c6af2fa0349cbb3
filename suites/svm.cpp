// Shared virtual memory of each grain that the device has: copies, fills, maps and kernels.

#include "memory/svm.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

constexpr const char* kSvmRule = "Shared Virtual Memory";

CLGATE_CONTRACT(Svm, ReaderSeesWriter, "What any command writes to shared memory, any other reads, and no more changes",
                combine(every<Grain>(), Writer::all(Storage::svm), Reader::all(Storage::svm), kBlockingOrEvent,
                        std::array{12_KiB, 1_MiB})
                    .profiles([](Grain grain, const Writer& writer, const Reader& reader, Sync sync, std::size_t size) {
                      const bool all_pairs = grain == Grain::coarse && size == 12_KiB;
                      if (grain != Grain::coarse && size > 12_KiB) return Profile::deep;
                      return std::max(one_in(2, writer, reader.rank() / 2, sync),
                                      one_in(all_pairs ? 1 : 4, writer, reader));
                    }),
                .rule = kSvmRule) {
  const auto [grain, writer, reader, sync, size] = GetParam();
  const Svm memory(grain, size);
  for (const Range range : {Range{0, size}, Range{1021, size / 2 + 3}, Range{4_KiB, 4_KiB}, Range{size - 3, 3}}) {
    const HostPlace place{.misalignment = range.size % 4};

    write_by(writer, memory, range, sync, place);

    assert_that(shows(memory, reader, range, sync, place), describe(range));
    assert_that(is_intact(memory, Command::svm_map, range), describe(range));
  }
}

CLGATE_CONTRACT(Svm, FillRepeatsPattern, "A fill of shared memory repeats a pattern of any size",
                combine(every<Grain>(), numbered("Pattern", {1, 2, 4, 8, 16, 32, 64, 128}))
                    .profiles([](Grain grain, const Numbered&) {
                      return grain == Grain::coarse ? Profile::standard : Profile::deep;
                    }),
                .rule = kSvmRule) {
  const auto [grain, width] = GetParam();
  const Svm memory(grain, 8_KiB);
  write_by(Command::svm_unmap, memory, memory.whole());
  const Range range{3 * width.value, 37 * width.value};
  std::vector<std::byte> unit(width.value);
  next_pattern().write(unit);

  Write(memory, range, unit).submit(Sync::blocking);

  assert_that(is_intact(memory, Command::svm_map, range));
}

}  // namespace
}  // namespace clgate::suites
