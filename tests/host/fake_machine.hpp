#pragma once

#include <gmock/gmock.h>

#include <array>
#include <fstream>
#include <map>

#include "host/card.hpp"
#include "model/device.hpp"

namespace clgate::host {

inline const std::string kGpu = "0000:17:00.0";

/// What a fake NVML tells of a card. The address of this is the card's handle.
struct FakeCard {
  struct Memory {
    std::uint64_t free = 0;
    std::uint64_t used = 0;
  };
  struct Process {
    unsigned pid = 0;
    std::uint64_t bytes = UINT64_MAX;  ///< which stands for unknown
    std::array<unsigned, 2> instances{};
  };

  model::Link best{0, 0}, current{0, 0};
  bool chip_to_chip = false;
  bool virtual_gpu = false;
  Memory bytes;
  std::uint64_t reasons = 0;
  std::vector<Process> users;
  std::optional<std::uint64_t> bytes_of_users;
  std::optional<std::uint64_t> uncorrected_errors;
  std::optional<unsigned> recovery;
  unsigned compute_mode = 0;
  unsigned mps_clients = 0;
};

/// NVML's functions, with its prototypes.
inline void* find_in_fake_nvml(const char* name) {
  using Wide = std::uint64_t;
  using It = const FakeCard*;
  static constexpr auto kGive = [](auto* answer, auto value) {
    *answer = value;
    return 0;
  };
  static constexpr int kNotSupported = 3;
  const auto address = [](auto function) { return reinterpret_cast<void*>(+function); };
  static std::map<std::string, void*> functions{
      {"nvmlDeviceGetMaxPcieLinkGeneration", address([](It it, int* out) { return kGive(out, it->best.generation); })},
      {"nvmlDeviceGetMaxPcieLinkWidth", address([](It it, int* out) { return kGive(out, it->best.width); })},
      {"nvmlDeviceGetCurrPcieLinkGeneration",
       address([](It it, int* out) { return kGive(out, it->current.generation); })},
      {"nvmlDeviceGetCurrPcieLinkWidth", address([](It it, int* out) { return kGive(out, it->current.width); })},
      {"nvmlDeviceGetC2cModeInfoV", address([](It it, unsigned* out) { return kGive(out, it->chip_to_chip); })},
      {"nvmlDeviceGetVirtualizationMode",
       address([](It it, unsigned* out) { return kGive(out, it->virtual_gpu ? 2U : 0U); })},
      {"nvmlDeviceGetCurrentClocksThrottleReasons", address([](It it, Wide* out) { return kGive(out, it->reasons); })},
      {"nvmlDeviceGetMemoryInfo", address([](It it, std::array<Wide, 3>* out) {
         return kGive(out, std::array{it->bytes.free + it->bytes.used, it->bytes.free, it->bytes.used});
       })},
      {"nvmlDeviceGetMemoryInfo_v2", address([](It it, Wide* out) {
         return it->bytes_of_users ? kGive(out + 4, *it->bytes_of_users) : kNotSupported;
       })},
      {"nvmlDeviceGetTotalEccErrors", address([](It it, int type, int, Wide* out) {
         return type == 1 && it->uncorrected_errors ? kGive(out, *it->uncorrected_errors) : kNotSupported;
       })},
      {"nvmlDeviceGetComputeMode", address([](It it, unsigned* out) { return kGive(out, it->compute_mode); })},
      {"nvmlDeviceGetFieldValues", address([](It it, int, unsigned* words) {
         words[7] = words[0] == 230 && it->recovery ? 0 : kNotSupported;
         return kGive(words + 8, it->recovery.value_or(0));
       })},
      {"nvmlDeviceGetMPSComputeRunningProcesses_v3",
       address([](It it, unsigned* count, FakeCard::Process*) { return kGive(count, it->mps_clients); })},
      {"nvmlDeviceGetComputeRunningProcesses_v3", address([](It it, unsigned* count, FakeCard::Process* out) {
         std::ranges::copy(it->users, out);
         return kGive(count, static_cast<unsigned>(it->users.size()));
       })}};
  return functions[name];
}

/// An empty /proc and /sys for a test to fill.
class FakeMachine : public testing::Test {
 protected:
  const os::Path& root() const { return folder_.path(); }

  /// The machine's GPU, of which NVML knows only if `nvml` is given.
  Card gpu(FakeCard* nvml = nullptr) const {
    Card card(kGpu, root());
    card.nvml = {nvml, find_in_fake_nvml};
    return card;
  }

  void put(const os::Path& file, const std::string& text) const {
    std::filesystem::create_directories((root() / file).parent_path());
    std::ofstream(root() / file) << text << '\n';
  }

  void put_pci(const std::string& file, const std::string& text, const std::string& address = kGpu) const {
    put(os::Path("sys/bus/pci/devices") / address / file, text);
  }

 private:
  os::TemporaryFolder folder_;
};

}  // namespace clgate::host
