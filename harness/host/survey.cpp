#include "host/survey.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "host/card.hpp"
#include "model/text.hpp"

namespace clgate::host {
namespace {

/// Intel's integrated graphics have a fixed address. AMD's share a slot with the processor's other functions.
bool is_integrated(const os::Path& function, std::uint64_t vendor) {
  constexpr std::uint64_t kAmdProcessorVendor = 0x1022;
  if (vendor == kIntelVendor) return function.filename() == "0000:00:02.0";
  return os::kernel_number(os::Path(function).replace_extension(".2") / "vendor") == kAmdProcessorVendor;
}

/// A server's management display is of another vendor, or else is one of two chips that ATI made.
std::optional<model::BusCard> card_in(const os::Path& function) {
  using model::Role;
  constexpr std::uint64_t kVga = 0x0300, kOtherBridge = 0x0680, kDisplayClass = 0x03, kAcceleratorClass = 0x12;
  const std::uint64_t vendor = os::kernel_number(function / "vendor").value_or(0);
  if (vendor != kNvidiaVendor && vendor != kAmdGraphicsVendor && vendor != kIntelVendor) return std::nullopt;
  const std::uint64_t kind = os::kernel_number(function / "class").value_or(0) >> 8;
  const bool is_graphics = kind >> 8 == kDisplayClass;
  const bool is_switch = vendor == kNvidiaVendor && kind == kOtherBridge;
  // Intel's accelerators have no OpenCL.
  if (!is_graphics && !is_switch && (kind >> 8 != kAcceleratorClass || vendor == kIntelVendor)) return std::nullopt;

  std::error_code absent;
  model::BusCard card{function.filename(),
                      fmt::format("{:04x}:{:04x}", vendor, os::kernel_number(function / "device").value_or(0)),
                      canonical(function / "driver", absent).filename(), kind == kVga ? Role::display : Role::compute};
  const bool is_virtual_function = exists(function / "physfn", absent);
  if (is_virtual_function || card.model == "1002:515e" || card.model == "1002:4752" ||
      (is_graphics && is_integrated(function, vendor)))
    card.role = Role::part;
  if (is_switch) card.role = Role::fabric;
  if (model::matches_filter("*vfio*:pci-stub:pciback:gim", card.driver)) card.role = Role::passed_on;
  return card;
}

/// A privileged container has a device file for each of NVIDIA's cards.
bool has_every_card_of_nvidia(const std::vector<model::BusCard>& cards, const os::Path& root) {
  const auto count = std::ranges::count_if(cards, [](const model::BusCard& card) { return card.driver == "nvidia"; });
  const auto is_of_card = [](const os::Path& file) { return model::matches_glob("nvidia[0-9]*", file.filename()); };
  return count > 0 && std::ranges::count_if(os::kernel_folder(root / "dev"), is_of_card) >= count;
}

std::optional<std::string> kernel_log(const os::Path& root) {
  const os::Descriptor log(::open((root / "dev/kmsg").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!log.is_open()) return std::nullopt;
  std::string text;
  std::array<char, 8192> record{};
  // EPIPE says that records were overwritten meanwhile.
  for (ssize_t size = 0;
       (size = ::read(log.number(), record.data(), record.size())) > 0 || (size < 0 && errno == EPIPE);)
    text.append(record.data(), std::max<ssize_t>(size, 0));
  return text;
}

/// A record is "priority,number,microseconds,flags;text". amdgpu tells of a failed reset at a level below a warning.
void add_log(const std::string& log, model::Survey& survey) {
  constexpr std::uint64_t kWarning = 4;
  constexpr std::uint64_t kLevels = 8;
  survey.next_record = 0;
  for (const std::string& record : model::split(log, "\n")) {
    const std::size_t start = record.find(';');
    const std::vector<std::string> head = model::split(record.substr(0, start), ",");
    if (start == std::string::npos || head.size() < 3 || !os::leading_number(record)) continue;
    const auto field = [&](std::size_t index) { return os::leading_number(head[index]).value_or(0); };
    survey.next_record = field(1) + 1;
    const std::string_view text = std::string_view(record).substr(start + 1);
    const bool is_warning = field(0) % kLevels <= kWarning || text.starts_with("NVRM: Xid");
    if (is_warning || text.starts_with("amdgpu ") || text.find("wedged") != std::string::npos)
      survey.log.push_back({static_cast<double>(field(2)) / 1e6, model::clean_line(text), field(1), is_warning});
  }
}

}  // namespace

// A container has a /dev of its own making, with only the cards that it was given.
bool is_confined(const os::Path& root) {
  const std::string mounts = os::read_kernel_file(root / "proc/self/mounts").value_or("");
  return mounts.find(" /dev devtmpfs ") == std::string::npos ||
         os::environment("NVIDIA_VISIBLE_DEVICES").value_or("all") != "all";
}

model::Survey survey(const os::Path& root) {
  model::Survey survey{
      .boot = model::clean_line(os::read_kernel_file(root / "proc/sys/kernel/random/boot_id").value_or("unknown"))};
  for (const os::Path& function : os::kernel_folder(root / "sys/bus/pci/devices")) {
    if (const auto card = card_in(function)) survey.cards.push_back(*card);
  }
  std::ranges::sort(survey.cards, {}, &model::BusCard::address);
  survey.is_confined = is_confined(root) && !has_every_card_of_nvidia(survey.cards, root);
  if (const auto log = kernel_log(root)) add_log(*log, survey);
  return survey;
}

}  // namespace clgate::host
