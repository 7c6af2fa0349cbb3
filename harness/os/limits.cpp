#include "os/limits.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "os/system.hpp"

namespace clgate::os {
namespace {

constexpr std::uint64_t kMiB = 1 << 20;

std::uint64_t limit_on(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(resource, &limit);
  return limit.rlim_cur;
}

struct Cache {
  Path folder;
  Path existing;  ///< the folder itself, or the nearest above it
  std::string variable;
};

Cache cache_of_drivers() {
  for (const std::string variable : {"POCL_CACHE_DIR", "XDG_CACHE_HOME", "HOME"}) {
    const std::optional<std::string> value = environment(variable);
    if (!value) continue;
    const Path folder = std::filesystem::absolute(variable == "HOME" ? Path(*value) / ".cache" : Path(*value));
    std::error_code unreachable;
    Path existing = folder;
    while (existing.has_relative_path() && !exists(existing, unreachable)) existing = existing.parent_path();
    return {folder, existing, variable};
  }
  return {};
}

std::string full_disk() {
  for (const Path& folder : {cache_of_drivers().existing, Path(environment("TMPDIR").value_or("/tmp"))}) {
    // Some file systems report no free space and take files all the same, so it is tried.
    constexpr off_t kCompiledKernel = 256 << 10;
    const Descriptor file(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
    const int error = file.is_open() ? ::posix_fallocate(file.number(), 0, kCompiledKernel) : errno;
    if (error == ENOSPC || error == EDQUOT) return fmt::format("the disk that holds {} is full", folder.string());
  }
  return "";
}

}  // namespace

std::uint64_t address_space(int pid) {
  return kernel_number(fmt::format("/proc/{}/statm", pid)).value_or(0) * ::sysconf(_SC_PAGESIZE);
}

std::optional<std::uint64_t> address_space_left() {
  const std::uint64_t limit = std::min(limit_on(RLIMIT_AS), limit_on(RLIMIT_DATA));
  if (limit == RLIM_INFINITY) return std::nullopt;
  return limit - std::min(limit, address_space(::getpid()));
}

std::string tight_limit(std::uint64_t address_space) {
  struct Need {
    int resource;
    const char* name;
    std::uint64_t least;
    bool in_bytes;
  };
  // A compiler and a thread for each core can map this much between two looks at a process.
  const std::uint64_t space = address_space + 1024 * kMiB;
  for (const Need& need : std::array<Need, 6>{{{RLIMIT_AS, "address space (ulimit -v)", space, true},
                                               {RLIMIT_DATA, "data (ulimit -d)", space, true},
                                               {RLIMIT_STACK, "the stack (ulimit -s)", kMiB, true},
                                               {RLIMIT_FSIZE, "the size of files (ulimit -f)", 16 * kMiB, true},
                                               {RLIMIT_NOFILE, "open files (ulimit -n)", 256, false},
                                               {RLIMIT_NPROC, "processes (ulimit -u)", 256, false}}}) {
    const std::uint64_t limit = limit_on(need.resource);
    if (limit >= need.least) continue;
    return fmt::format("the limit on {} is only {}{}", need.name, need.in_bytes ? limit >> 10 : limit,
                       need.in_bytes ? " KiB" : "");
  }
  return full_disk();
}

std::string unwritable_cache() {
  const auto [cache, existing, variable] = cache_of_drivers();
  std::error_code unreachable;
  if (cache.empty() || (is_directory(existing, unreachable) && ::access(existing.c_str(), W_OK | X_OK) == 0)) return "";
  return fmt::format("drivers cannot write their cache in {}; set {} to a folder that can be written", cache.string(),
                     variable);
}

}  // namespace clgate::os
