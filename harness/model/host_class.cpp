#include "model/host_class.hpp"

#include <array>
#include <string_view>
#include <utility>

namespace clgate::model {

std::string with_cpu_named(const std::string& host_class) {
  constexpr auto kNames = std::to_array<std::pair<std::string_view, const char*>>({
      {"0x41-0xd03-", "arm-cortex-a53-"},
      {"0x41-0xd05-", "arm-cortex-a55-"},
      {"0x41-0xd07-", "arm-cortex-a57-"},
      {"0x41-0xd08-", "arm-cortex-a72-"},
      {"0x41-0xd0b-", "arm-cortex-a76-"},
      {"0x41-0xd0c-", "arm-neoverse-n1-"},
      {"0x41-0xd40-", "arm-neoverse-v1-"},
      {"0x41-0xd41-", "arm-cortex-a78-"},
      {"0x41-0xd42-", "arm-cortex-a78ae-"},
      {"0x41-0xd49-", "arm-neoverse-n2-"},
      {"0x41-0xd4f-", "arm-neoverse-v2-"},
      {"0x41-0xd83-", "arm-neoverse-v3ae-"},
      {"0x41-0xd84-", "arm-neoverse-v3-"},
      {"0x46-0x001-", "fujitsu-a64fx-"},
      {"0x48-0xd01-", "hisilicon-tsv110-"},
      {"0x4e-0x004-", "nvidia-carmel-"},
      {"0xc0-0xac3-", "ampere-1-"},
  });
  for (const auto& [numbers, name] : kNames) {
    if (host_class.starts_with(numbers)) return name + host_class.substr(numbers.size());
  }
  return host_class;
}

}  // namespace clgate::model
