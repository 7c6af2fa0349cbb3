#include "host/pci.hpp"

#include <charconv>

#include "model/text.hpp"
#include "os/system.hpp"

namespace clgate::host {

std::optional<std::int64_t> leading_number(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x");
  if (hexadecimal) text.remove_prefix(2);
  std::int64_t number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number, hexadecimal ? 16 : 10);
  if (parsed.ec != std::errc{}) return std::nullopt;
  return number;
}

std::vector<os::Path> kernel_folder(const os::Path& folder) {
  std::vector<os::Path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    entries.push_back(entry->path());
  }
  return entries;
}

PciFunction::PciFunction(const std::string& address, const os::Path& root) {
  std::error_code absent;
  if (!address.empty()) folder_ = std::filesystem::canonical(root / "sys/bus/pci/devices" / address, absent);
}

bool PciFunction::exists() const { return !folder_.empty(); }

std::string PciFunction::text(std::string_view file) const {
  if (!exists()) return "";
  return std::string(model::trim(os::read_kernel_file(folder_ / file).value_or("")));
}

std::vector<PciFunction> PciFunction::path_to_host() const {
  std::vector<PciFunction> path{*this};
  for (os::Path above = folder_.parent_path(); model::matches_glob("*:??:??.?", above.filename());
       above = above.parent_path()) {
    path.push_back(PciFunction(above));
  }
  return path;
}

}  // namespace clgate::host
