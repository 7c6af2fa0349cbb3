#include "host/card.hpp"

#include <dlfcn.h>

#include "model/text.hpp"

namespace clgate::host {
namespace {

/// The library is initialised at the first call, and kept until the process ends.
void* find_in_nvml(const char* name) {
  static void* const library = [] {
    void* loaded = ::dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    const auto initialise = reinterpret_cast<int (*)()>(loaded == nullptr ? nullptr : ::dlsym(loaded, "nvmlInit_v2"));
    return initialise != nullptr && initialise() == 0 ? loaded : nullptr;
  }();
  return library == nullptr ? nullptr : ::dlsym(library, name);
}

}  // namespace

std::vector<os::Path> path_to_host(const std::string& pci_address, const os::Path& root) {
  std::vector<os::Path> path{os::identity_of(root / "sys/bus/pci/devices" / pci_address)};
  while (model::matches_glob("*:??:??.?", path.back().parent_path().filename()))
    path.push_back(path.back().parent_path());
  return path;
}

Card::Card(const std::string& pci_address, const os::Path& root_folder)
    : address(pci_address), root(root_folder), path(path_to_host(address, root)) {
  if (address.empty() || number("vendor").value_or(kNvidiaVendor) != kNvidiaVendor) return;
  const auto open = reinterpret_cast<int (*)(const char*, void**)>(find_in_nvml("nvmlDeviceGetHandleByPciBusId_v2"));
  if (void* handle = nullptr; open != nullptr && open(address.c_str(), &handle) == 0) nvml = {handle, find_in_nvml};
}

}  // namespace clgate::host
