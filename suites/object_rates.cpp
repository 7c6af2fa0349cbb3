// How fast rectangles, images, SVM and USM move. Drivers often take other paths for these than for buffers.

#include "memory/sample_command.hpp"
#include "memory/suite.hpp"
#include "memory/sweep.hpp"
#include "memory/timed_object.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kRowBytes = 256;

struct Pitch {
  const char* name;
  std::size_t bytes;
};
constexpr std::array kPitches{Pitch{"Tight", kRowBytes}, Pitch{"Padded", 2 * kRowBytes}, Pitch{"Odd", kRowBytes + 3}};

CLGATE_RATE(Rectangle, RateHolds, "The rate of a rectangular transfer with rows of 256 bytes is what it was",
            combine(std::array{Command::read, Command::write}, kPitches,
                    numbered("Rows", {16, 256, 4096, 16384, 65536}))
                .profiles([](Command, const Pitch& pitch, const Numbered& rows) {
                  const bool is_usual = rows.value == 4096 || (rows.value == 16384 && pitch.bytes > kRowBytes);
                  return is_usual || (rows.value == 256 && pitch.bytes % 2 == 1) ? Profile::standard : Profile::deep;
                })) {
  const auto& [command, pitch, rows] = GetParam();
  TimedObject(kRowBytes, rows.value, pitch.bytes)
      .record_rate(row_of(command).action, "rectangles",
                   fmt::format("rectangles, {} pitch", model::lower_case(pitch.name)));
}

auto rate_cases(Storage storage) {
  return combine(timed_transfers_of_objects(), std::array{4_KiB, 64_KiB, 1_MiB, 4_MiB, 16_MiB, 64_MiB})
      .where([=](const Cell& cell, std::size_t) { return storage_of(cell.kind) == storage; })
      .profiles([](const Cell& cell, std::size_t size) {
        const bool is_usual_size = size >= 64_KiB && size <= 4_MiB;
        return (is_usual(cell.kind) ? is_usual_size : size == 1_MiB && cell.kind != ObjectKind::svm_system)
                   ? Profile::standard
                   : Profile::deep;
      });
}

void record_rate(const char* curve, const Cell& cell, std::size_t size) {
  TimedObject(cell.kind, size).record_rate(row_of(cell.what).action, curve, word_for(cell.kind));
}

CLGATE_RATE(Image, RateHolds, "The rate of a read or a write of an image is what it was", rate_cases(Storage::image)) {
  record_rate("images", std::get<0>(GetParam()), std::get<1>(GetParam()));
}

CLGATE_RATE(Svm, RateHolds, "The rate of a copy between SVM and the host is what it was", rate_cases(Storage::svm)) {
  record_rate("SVM", std::get<0>(GetParam()), std::get<1>(GetParam()));
}

CLGATE_RATE(Usm, RateHolds, "The rate of a copy between USM and the host is what it was", rate_cases(Storage::usm)) {
  record_rate("USM", std::get<0>(GetParam()), std::get<1>(GetParam()));
}

/// 4,096 small objects, or only 128 on a driver that gives each a large block of memory.
std::vector<std::shared_ptr<Object>> crowd_of(ObjectKind kind) {
  constexpr std::size_t kFew = 128;
  constexpr std::size_t kMany = 4096;
  constexpr std::size_t kMostEach = 128_KiB;
  require_memory(4_KiB, kMany * kMostEach, 0);
  std::vector<std::shared_ptr<Object>> crowd;
  const auto grow_to = [&](std::size_t count) {
    while (crowd.size() < count) crowd.push_back(make_object(kind, 4_KiB, Placement::device, true));
  };
  grow_to(1);
  std::vector<Gauge> gauges = usage_gauges();
  for (Gauge& gauge : gauges) gauge.restart();
  grow_to(kFew);
  const auto grew_little = [](const Gauge& gauge) { return std::cmp_less(gauge.growth(), kFew * kMostEach); };
  if (std::ranges::all_of(gauges, grew_little)) grow_to(kMany);
  return crowd;
}

CLGATE_RATE(Crowd, LatencyHolds, "A short command takes no longer than it did while many other objects are alive",
            combine(cells_where([](const CommandInfo& row, ObjectKind kind) {
              const bool is_short = row.action == Action::write || row.action == Action::kernel;
              return is_usual(kind) && is_short && !row.rectangular;
            })).profiles([](const Cell& cell) {
              const bool is_write = row_of(cell.what).action == Action::write;
              return (is_write && cell.kind != ObjectKind::image_2d) || cell.what == Command::svm_kernel
                         ? Profile::standard
                         : Profile::deep;
            })) {
  const Cell& cell = std::get<Cell>(GetParam());
  require_hardware_speed();
  const auto crowd = crowd_of(cell.kind);
  SampleCommand command(cell, 4_KiB);
  const bool is_kernel = row_of(cell.what).action == Action::kernel;

  record_short_command({is_kernel ? Operation::kernel_write : Operation::write, {}, "one object among many"}, 4_KiB,
                       [&] { return time_command([&](cl::Event* event) { command.enqueue(CL_FALSE, event); }); });
}

}  // namespace
}  // namespace clgate::suites
