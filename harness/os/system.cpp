#include "os/system.hpp"

#include <fmt/chrono.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "os/error.hpp"

namespace clgate::os {
namespace {

utsname system_names() {
  utsname names{};
  ::uname(&names);
  return names;
}

/// Word `index` after `label`, on the first line that starts with the label.
std::string field(const Path& file, std::string_view label, int index = 0) {
  std::istringstream lines(read_kernel_file(file).value_or(""));
  std::string word;
  for (std::string line; index >= 0 && std::getline(lines, line);) {
    if (!line.starts_with(label)) continue;
    std::istringstream words(line.erase(0, line.find_first_not_of(" \t:", label.size())));
    while (index-- >= 0) words >> word;
  }
  return word;
}

/// This process's cgroup and each one above it, in version 2 and in version 1's tree for `controller`.
std::vector<Path> cgroups(const Path& root, const std::string& controller) {
  std::vector<Path> folders;
  std::istringstream lines(read_kernel_file(root / "proc/self/cgroup").value_or(""));
  for (std::string id, controllers, group;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
    if (!controllers.empty() &&
        fmt::format(",{},", controllers).find(fmt::format(",{},", controller)) == std::string::npos)
      continue;
    Path folder = root / "sys/fs/cgroup" / controllers;
    folders.push_back(folder);
    for (const Path& part : Path(group).relative_path()) folders.push_back(folder /= part);
  }
  return folders;
}

}  // namespace

std::optional<std::string> environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void set_environment(const std::string& name, const std::string& value) { ::setenv(name.c_str(), value.c_str(), 1); }

void unset_environment(const std::string& name) { ::unsetenv(name.c_str()); }

std::vector<std::string> environment_names(std::string_view prefix) {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with(prefix)) names.emplace_back(text.substr(0, text.find('=')));
  }
  return names;
}

std::optional<std::string> read_kernel_file(const Path& path) {
  try {
    return read_file(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::vector<Path> kernel_folder(const Path& folder) {
  std::vector<Path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    entries.push_back(entry->path());
  return entries;
}

std::optional<std::uint64_t> leading_number(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x");
  if (is_hexadecimal) text.remove_prefix(2);
  std::uint64_t number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number, is_hexadecimal ? 16 : 10);
  return parsed.ec == std::errc{} ? std::optional(number) : std::nullopt;
}

std::optional<std::uint64_t> kernel_number(const Path& file, std::string_view label, int index) {
  return leading_number(field(file, label, index));
}

std::string host_name() { return system_names().nodename; }

std::string kernel_release() { return system_names().release; }

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

double seconds_of(const std::string& utc) {
  std::tm parts{};
  return ::strptime(utc.c_str(), "%FT%TZ", &parts) == nullptr ? 0 : static_cast<double>(::timegm(&parts));
}

int thread_id() { return static_cast<int>(::syscall(SYS_gettid)); }

Path own_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string cpu_model(const Path& root) {
  std::string model;
  // The first three are x86's, the last two Arm's.
  for (const char* label : {"vendor_id", "cpu family", "model\t", "CPU implementer", "CPU part"}) {
    const std::string value = field(root / "proc/cpuinfo", label);
    if (!value.empty()) model += (model.empty() ? "" : "-") + value;
  }
  return model.empty() ? system_names().machine : model;
}

int usable_cores(const Path& root) {
  cpu_set_t mask;
  std::uint64_t cores = ::sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : CPU_SETSIZE;
  const auto limit = [&](std::optional<std::uint64_t> quota, std::optional<std::uint64_t> period) {
    if (quota && period.value_or(0) > 0) cores = std::min(cores, (*quota + *period - 1) / *period);
  };
  for (const Path& group : cgroups(root, "cpu")) {
    limit(kernel_number(group / "cpu.max"), kernel_number(group / "cpu.max", "", 1));
    limit(kernel_number(group / "cpu.cfs_quota_us"), kernel_number(group / "cpu.cfs_period_us"));
  }
  return static_cast<int>(std::max<std::uint64_t>(cores, 1));
}

std::uint64_t available_memory(const Path& root) {
  std::uint64_t available = kernel_number(root / "proc/meminfo", "MemAvailable").value_or(0) * 1024;
  for (const Path& group : cgroups(root, "memory")) {
    // A cgroup's usage counts the file cache, which the kernel gives back on demand.
    const auto limit = [&](const char* limit_file, const char* usage_file, const std::string& prefix) {
      const auto most = kernel_number(group / limit_file);
      if (!most) return;
      std::uint64_t used = kernel_number(group / usage_file).value_or(0);
      for (const char* cache : {"inactive_file ", "active_file "}) {
        used -= std::min(used, kernel_number(group / "memory.stat", prefix + cache).value_or(0));
      }
      available = std::min(available, *most - std::min(*most, used));
    };
    limit("memory.max", "memory.current", "");
    limit("memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
  }
  return available;
}

std::uint64_t resident_memory(int pid) {
  return kernel_number(fmt::format("/proc/{}/statm", pid), "", 1).value_or(0) * ::sysconf(_SC_PAGESIZE);
}

}  // namespace clgate::os
