#include "baseline/key.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/host_class.hpp"
#include "model/text.hpp"
#include "os/system.hpp"

namespace clgate::baseline {
namespace {

constexpr std::size_t kLongestPart = 80;

std::string slug(std::string_view text) {
  std::string plain = model::lower_case(text);
  for (const std::string_view mark : {"(r)", "(tm)"}) {
    for (std::size_t at = 0; (at = plain.find(mark, at)) != std::string::npos;) plain.replace(at, mark.size(), " ");
  }
  std::ranges::replace_if(
      plain, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
  const std::string words = model::join(model::split(plain, " "), "-").substr(0, kLongestPart);
  return words.empty() ? "unnamed" : words;
}

/// Mesa adds "(navi21, LLVM 15.0.6, DRM 3.49, 6.1.0)" to a name, and ROCm adds switches such as ":xnack-".
std::string without_versions(std::string name) {
  for (const char* word : {"LLVM", "DRM ", "ACO,"}) {
    const std::size_t at = name.find(word);
    if (at != std::string::npos) name.resize(std::min(name.rfind('(', at), at));
  }
  return name.starts_with("gfx") ? name.substr(0, name.find(':')) : name;
}

/// A CPU device's name is mostly the host's CPU model. What is kept tells the CPU devices of one platform apart.
std::string kind_of_cpu(const std::string& name) {
  for (const char* single_threaded : {"basic", "cpu-minimal"}) {
    if (name.starts_with(single_threaded)) return "basic";
  }
  for (const char* kind : {"llvmpipe", "cpu-tbb"}) {
    if (name.starts_with(kind)) return kind;
  }
  return "cpu";
}

}  // namespace

std::string device_key(const model::DeviceInfo& device) {
  const bool is_cpu = device.type == model::DeviceType::cpu;
  return fmt::format("{}_{}", slug(device.platform),
                     is_cpu ? kind_of_cpu(device.name) : slug(without_versions(device.name)));
}

std::string default_host_class() {
  return model::with_cpu_named(fmt::format("{}-{}cores", slug(os::cpu_model()), os::usable_cores()));
}

}  // namespace clgate::baseline
