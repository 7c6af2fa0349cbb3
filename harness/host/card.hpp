#pragma once

// The two sources of facts about a card: sysfs, and NVIDIA's management library (NVML).

#include <optional>
#include <set>
#include <string>

#include "os/system.hpp"

namespace clgate::host {

inline constexpr std::uint64_t kNvidiaVendor = 0x10de;
inline constexpr std::uint64_t kAmdGraphicsVendor = 0x1002;
inline constexpr std::uint64_t kIntelVendor = 0x8086;

/// The folder of a PCI function in sysfs, and then that of each bridge above it. The first need not exist.
/// `root` stands for "/", so that tests can supply their own /proc and /sys.
std::vector<os::Path> path_to_host(const std::string& pci_address, const os::Path& root);

/// NVML's functions for one card. They are called by name, since NVML's header is not at hand.
struct Nvml {
  /// Whether the function exists and succeeds. The card's handle goes before the arguments.
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(void*, Arguments...)>(handle == nullptr ? nullptr : find(name));
    return function != nullptr && *statuses.insert(function(handle, arguments...)).first == 0;
  }

  /// Calls a function whose last parameter points to its answer.
  template <class Answer>
  std::optional<Answer> ask(const char* name, auto... arguments) const {
    Answer answer{};
    return call(name, arguments..., &answer) ? std::optional(answer) : std::nullopt;
  }

  void* handle = nullptr;  ///< null if NVML is absent or does not know the card
  void* (*find)(const char* name) = nullptr;
  mutable std::set<int> statuses;  ///< each nvmlReturn_t that opening the card and asking about it has given
};

struct Card {
  /// NVML is not even loaded for another vendor's device.
  Card(const std::string& pci_address, const os::Path& root_folder = "/");

  /// Reads one of the card's files in sysfs.
  auto number(const char* file) const { return os::kernel_number(path.front() / file); }

  std::string address;
  os::Path root;
  std::vector<os::Path> path;  ///< from path_to_host()
  Nvml nvml;
};

}  // namespace clgate::host
