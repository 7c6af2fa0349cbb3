#include "host/memory_counters.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/text.hpp"

namespace clgate::host {
namespace {

using Bytes = std::optional<std::int64_t>;
using Fields = std::map<std::string, std::string>;

Fields fields_of(const os::Path& file) {
  Fields fields;
  for (const std::string& line : model::split(os::read_kernel_file(file).value_or(""), "\n")) {
    const std::size_t colon = line.find(':');
    if (colon != std::string::npos) fields.emplace(line.substr(0, colon), model::trim(line.substr(colon + 1)));
  }
  return fields;
}

/// The sum of the fields whose names start with `prefix`. DRM picks the unit by the value.
Bytes sum_of(const Fields& fields, std::string_view prefix) {
  Bytes sum;
  for (const auto& [name, value] : fields) {
    const auto number = os::leading_number(value);
    if (!name.starts_with(prefix) || !number) continue;
    const std::int64_t unit = value.ends_with("MiB") ? 1 << 20 : value.ends_with("KiB") ? 1 << 10 : 1;
    sum = sum.value_or(0) + *number * unit;
  }
  return sum;
}

/// What one client has resident on the card; for a GPU with no memory of its own, in any region.
Bytes resident_bytes(const Fields& client) {
  for (const char* prefix : {"drm-resident-vram", "drm-resident-local", "drm-memory-vram", "drm-resident-"}) {
    if (const Bytes bytes = sum_of(client, prefix)) return bytes;
  }
  return std::nullopt;
}

Bytes drm_usage(const std::string& pci_address, const os::Path& root) {
  if (pci_address.empty()) return std::nullopt;
  Bytes total;
  std::set<std::string> clients;  // several descriptors can share one
  for (const os::Path& file : os::kernel_folder(root / "proc/self/fdinfo")) {
    Fields fields = fields_of(file);
    if (fields["drm-pdev"] != pci_address || !clients.insert(fields["drm-client-id"]).second) continue;
    if (const Bytes bytes = resident_bytes(fields)) total = total.value_or(0) + *bytes;
  }
  return total;
}

/// NVML's nvmlMemory_t.
struct NvmlMemory {
  std::uint64_t total, free, used;
};

Bytes memory_in(const Nvml& nvml, std::uint64_t NvmlMemory::*figure) {
  const auto memory = nvml.ask<NvmlMemory>("nvmlDeviceGetMemoryInfo");
  return memory ? Bytes(*memory.*figure) : std::nullopt;
}

}  // namespace

std::vector<MemoryCounter> memory_counters(const Card& card) {
  std::vector<MemoryCounter> counters{{"NVML", true, [card] { return memory_in(card.nvml, &NvmlMemory::used); }},
                                      {"DRM fdinfo", true, [card] { return drm_usage(card.address, card.root); }},
                                      {"amdgpu sysfs", true, [card] { return card.number("mem_info_vram_used"); }},
                                      {"process RSS", false, [] { return os::resident_memory(::getpid()); }}};
  std::erase_if(counters, [](const MemoryCounter& counter) { return !counter.used_bytes(); });
  return counters;
}

std::optional<std::uint64_t> free_device_memory(const Card& card) {
  if (const Bytes free = memory_in(card.nvml, &NvmlMemory::free)) return free;
  const Bytes total = card.number("mem_info_vram_total");
  const Bytes used = card.number("mem_info_vram_used");
  if (!total || !used) return std::nullopt;
  return std::max<std::int64_t>(*total - *used, 0);
}

}  // namespace clgate::host
