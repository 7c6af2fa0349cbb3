#include "host/card.hpp"

#include <dlfcn.h>

#include "model/text.hpp"

namespace clgate::host {
namespace {

/// The library is loaded at the first call, and kept until the process ends.
void* find_in_nvml(const char* name) {
  static void* const library = ::dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  return library == nullptr ? nullptr : ::dlsym(library, name);
}

Nvml open_in_nvml(const std::string& address) {
  const auto initialise = reinterpret_cast<int (*)()>(find_in_nvml("nvmlInit_v2"));
  const auto open = reinterpret_cast<int (*)(const char*, void**)>(find_in_nvml("nvmlDeviceGetHandleByPciBusId_v2"));
  if (initialise == nullptr || open == nullptr) return {};
  static const int of_start = initialise();
  void* handle = nullptr;
  const int status = of_start == 0 ? open(address.c_str(), &handle) : of_start;
  return {status == 0 ? handle : nullptr, find_in_nvml, {status}};
}

}  // namespace

std::vector<os::Path> path_to_host(const std::string& pci_address, const os::Path& root) {
  const os::Path link = root / "sys/bus/pci/devices" / pci_address;
  std::error_code absent;
  std::vector<os::Path> path{canonical(link, absent)};
  if (absent) return {link};
  while (model::matches_glob("*:??:??.?", path.back().parent_path().filename()))
    path.push_back(path.back().parent_path());
  return path;
}

Card::Card(const std::string& pci_address, const os::Path& root_folder)
    : address(pci_address), root(root_folder), path(path_to_host(address, root)) {
  if (!address.empty() && number("vendor").value_or(kNvidiaVendor) == kNvidiaVendor) nvml = open_in_nvml(address);
}

}  // namespace clgate::host
