#include "host/nvml.hpp"

#include <dlfcn.h>

#include <limits>

namespace clgate::host {
namespace {

/// Calls an NVML function by name; true if it exists and succeeds.
template <class... Arguments>
bool call_in(void* library, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library, name));
  return function != nullptr && function(arguments...) == 0;
}

/// Initialised once and kept until the process ends; null if there is none.
void* nvml_library() {
  static void* const library = [] {
    void* loaded = ::dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    return loaded != nullptr && call_in(loaded, "nvmlInit_v2") ? loaded : nullptr;
  }();
  return library;
}

class LoadedCard final : public NvmlCard {
 public:
  explicit LoadedCard(void* handle) : handle_(handle) {}

  std::optional<model::Link> best_link() const override {
    return link("nvmlDeviceGetMaxPcieLinkGeneration", "nvmlDeviceGetMaxPcieLinkWidth");
  }

  std::optional<model::Link> current_link() const override {
    return link("nvmlDeviceGetCurrPcieLinkGeneration", "nvmlDeviceGetCurrPcieLinkWidth");
  }

  bool has_chip_to_chip_link() const override { return ask<unsigned>("nvmlDeviceGetC2cModeInfoV").value_or(0) != 0; }

  bool is_virtual_gpu() const override {
    constexpr unsigned kGuest = 2;
    return ask<unsigned>("nvmlDeviceGetVirtualizationMode") == kGuest;
  }

  std::optional<Memory> memory() const override {
    struct Answer {
      std::uint64_t total, free, used;
    };
    const auto answer = ask<Answer>("nvmlDeviceGetMemoryInfo");
    if (!answer) return std::nullopt;
    return Memory{answer->free, answer->used};
  }

  std::uint64_t clock_limit_reasons() const override {
    const auto reasons = ask<std::uint64_t>("nvmlDeviceGetCurrentClocksEventReasons");
    return reasons ? *reasons : ask<std::uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons").value_or(0);
  }

  std::vector<Process> processes() const override {
    struct Answer {
      unsigned pid;
      std::uint64_t bytes;
      unsigned gpu_instance, compute_instance;
    };
    unsigned count = 1024;
    std::vector<Answer> answers(count);
    if (!call_in(nvml_library(), "nvmlDeviceGetComputeRunningProcesses_v3", handle_, &count, answers.data())) return {};
    answers.resize(count);

    std::vector<Process> found;
    found.reserve(count);
    for (const Answer& answer : answers) {
      const bool known = answer.bytes != std::numeric_limits<std::uint64_t>::max();
      found.push_back({static_cast<int>(answer.pid), known ? std::optional(answer.bytes) : std::nullopt});
    }
    return found;
  }

  std::optional<std::uint64_t> memory_of_users() const override {
    struct Answer {
      unsigned version = sizeof(Answer) | 2U << 24;
      std::uint64_t total = 0, reserved = 0, free = 0, used = 0;
    };
    const auto answer = ask<Answer>("nvmlDeviceGetMemoryInfo_v2");
    return answer ? std::optional(answer->used) : std::nullopt;
  }

  std::map<model::Counter, std::uint64_t> error_counts() const override {
    using enum model::Counter;
    constexpr int kCorrected = 0, kUncorrected = 1, kOverItsLife = 1;
    std::map<model::Counter, std::uint64_t> counts;
    for (const auto& [counter, type] :
         {std::pair(ecc_corrected, kCorrected), std::pair(ecc_uncorrected, kUncorrected)}) {
      if (std::uint64_t count = 0;
          call_in(nvml_library(), "nvmlDeviceGetTotalEccErrors", handle_, type, kOverItsLife, &count))
        counts[counter] = count;
    }
    unsigned correctable = 0, uncorrectable = 0, pending = 0, failed = 0;
    if (call_in(nvml_library(), "nvmlDeviceGetRemappedRows", handle_, &correctable, &uncorrectable, &pending,
                &failed)) {
      counts.insert({{rows_remapped_correctable, correctable},
                     {rows_remapped_uncorrectable, uncorrectable},
                     {remap_pending, pending},
                     {remap_failed, failed}});
    } else if (const auto retiring = ask<unsigned>("nvmlDeviceGetRetiredPagesPendingStatus")) {
      counts[remap_pending] = *retiring;  // cards before Ampere retire pages
    }
    if (const auto replays = ask<unsigned>("nvmlDeviceGetPcieReplayCounter")) counts[pcie_replays] = *replays;
    return counts;
  }

 private:
  template <class Answer>
  std::optional<Answer> ask(const char* function) const {
    Answer answer{};
    if (!call_in(nvml_library(), function, handle_, &answer)) return std::nullopt;
    return answer;
  }

  std::optional<model::Link> link(const char* generation_function, const char* width_function) const {
    const model::Link answer{ask<int>(generation_function).value_or(0), ask<int>(width_function).value_or(0)};
    if (answer.generation <= 0 || answer.width <= 0) return std::nullopt;
    return answer;
  }

  void* handle_;
};

}  // namespace

Card::Card(const std::string& pci_address, const os::Path& root_folder)
    : address(pci_address), root(root_folder), function(address, root) {
  if (address.empty() || function.number("vendor").value_or(kNvidiaVendor) != kNvidiaVendor) return;
  void* handle = nullptr;
  if (nvml_library() != nullptr &&
      call_in(nvml_library(), "nvmlDeviceGetHandleByPciBusId_v2", address.c_str(), &handle))
    nvml = std::make_shared<LoadedCard>(handle);
}

}  // namespace clgate::host
