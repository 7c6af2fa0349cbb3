#include "runner/drivers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/options.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "os/system.hpp"

namespace clgate::runner {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSystemVendors = "/etc/OpenCL/vendors";
constexpr const char* kVendorsOfPrefix = "etc/OpenCL/vendors";

std::vector<std::string> libraries_at(os::Path location, std::vector<std::string>& notes) {
  if (std::error_code absent; fs::is_directory(location / kVendorsOfPrefix, absent)) location /= kVendorsOfPrefix;
  if (location.extension() == ".icd" && !location.has_parent_path() && !fs::exists(location)) {
    location = kSystemVendors / location;
  }
  if (!fs::is_directory(location) && location.extension() != ".icd") {
    if (fs::exists(location)) return {fs::absolute(location).lexically_normal()};
    if (location.has_parent_path()) return {};
    return {location};  // a name for the dynamic linker to look up
  }
  std::vector<std::string> libraries;
  for (const os::Path& file : fs::is_directory(location) ? os::files_in(location, ".icd") : std::vector{location}) {
    try {
      const std::vector<std::string> lines = model::split(os::read_file(file), "\r\n");
      if (!lines.empty()) libraries.emplace_back(model::trim(lines.front()));
    } catch (const Error& error) {
      notes.push_back(model::clean_line(error.what()));  // such as a link that a removed driver left behind
    }
  }
  return libraries;
}

}  // namespace

std::string vendors_location() {
  return os::environment("OCL_ICD_VENDORS").value_or(os::environment("OPENCL_VENDOR_PATH").value_or(kSystemVendors));
}

os::Path prefix_of(const os::Path& path) {
  std::error_code absent;
  if (!fs::exists(path, absent)) return {};
  for (os::Path folder = os::identity_of(path); folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::is_directory(folder / kVendorsOfPrefix, absent)) return folder;
  }
  return {};
}

std::map<std::string, std::string> driver_variables() {
  std::map<std::string, std::string> variables;
  for (const std::string& name : os::environment_names("")) {
    const std::optional<std::string> value = os::environment(name);
    for (const char* filter :
         {model::kChoosingVariables, model::kLocatingVariables, model::kHidingVariables, model::kSteeringVariables}) {
      if (value && model::matches_filter(filter, name)) variables[name] = *value;
    }
  }
  return variables;
}

std::string with_variables(std::string fingerprint, std::map<std::string, std::string> given) {
  given.merge(driver_variables());
  for (const auto& [name, value] : given) {
    if (!model::matches_filter(model::kChoosingVariables, name) &&
        !model::matches_filter(model::kLocatingVariables, name) &&
        !model::matches_filter(model::kHidingVariables, name))
      fingerprint += fmt::format("\n{}={}", name, value);
  }
  return os::hash_of(fingerprint);
}

bool is_outside_prefix(const os::Path& library, const os::Path& icd) {
  if (std::error_code absent; icd.empty() || !fs::is_directory(icd / kVendorsOfPrefix, absent)) return false;
  // The library itself may be a link that leads out of the prefix, as in a Spack view.
  return std::ranges::all_of(std::array{library, library.parent_path()}, [&](const os::Path& path) {
    return *os::identity_of(path).lexically_relative(os::identity_of(icd)).begin() == "..";
  });
}

std::vector<std::string> driver_libraries(const std::string& icd, std::vector<std::string>& notes) {
  std::vector<std::string> listed = libraries_at(icd.empty() ? vendors_location() : icd, notes);
  // Loaders differ on OCL_ICD_FILENAMES, and images set it for everyone, so an explicit choice of vendors outranks it.
  if (const auto more = os::environment("OCL_ICD_FILENAMES"); more && icd.empty()) {
    if (os::environment("OCL_ICD_VENDORS")) {
      notes.push_back(
          model::clean_line(fmt::format("OCL_ICD_VENDORS is set, so OCL_ICD_FILENAMES ({}) is not used", *more)));
    } else {
      std::ranges::copy(model::split(*more, ":"), std::back_inserter(listed));
    }
  }

  std::vector<std::string> libraries;
  for (const std::string& library : listed) {
    if (!library.empty() && std::ranges::count(libraries, library) == 0) libraries.push_back(library);
  }
  return libraries;
}

}  // namespace clgate::runner
